/** Makes the files that tests read. */
import { deflateSync } from "node:zlib";
import { zipSync } from "fflate";
import type { Picture } from "../ocr/tesseract.ts";
import { withPdfium } from "../pdf/pdfium.ts";
import { pictureOf } from "../pdf/scans.ts";

/** `H` is Helvetica, `B` its bold, `C` Courier, `J` a Japanese font that is not embedded, and `R` has Hebrew for a to z. */
type FontName = "H" | "B" | "C" | "J" | "R";

export interface PageOfTest {
  /** A content stream. */
  content: string | Buffer;
  /** Drawn where the content says `/Scan Do`. */
  scan?: Picture;
  annotations?: string[];
  /** More entries of the page's dictionary. */
  entries?: string;
}

export const WHOLE_SCAN = "q 600 0 0 800 0 0 cm /Scan Do Q\n";

/** Draws text with its baseline at `y` from the top of a page of 600 by 800 points. */
export function put(x: number, y: number, text: string, size = 10, font: FontName = "H"): string {
  const shown =
    font === "J"
      ? `<${Buffer.from(text, "utf16le").swap16().toString("hex")}>`
      : `(${text.replace(/[()\\]/g, "\\$&")})`;
  return `BT /${font} ${size} Tf ${x} ${800 - y} Td ${shown} Tj ET\n`;
}

/** One drawing for each line, 12 points apart. */
export function column(x: number, y: number, lines: string[], font: FontName = "H"): string[] {
  return lines.map((line, index) => put(x, y + 12 * index, line, 10, font));
}

export function pdfOf(...pages: (string | PageOfTest)[]): Buffer {
  const objects = ["", ""];
  const add = (object: string) => `${objects.push(object)} 0 R`;
  const stream = (bytes: Buffer, entries = "") =>
    add(`<< /Length ${bytes.length} ${entries} >>\nstream\n${bytes.toString("latin1")}\nendstream`);
  const font = (name: string, more = "") =>
    add(`<< /Type /Font /Subtype /Type1 /BaseFont /${name} /Encoding /WinAnsiEncoding ${more} >>`);
  const hebrew = stream(
    Buffer.from("1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <61> <7a> <05d0> endbfrange"),
  );
  const japanese =
    add(`<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font
    /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>`);
  const fonts = `/H ${font("Helvetica")} /B ${font("Helvetica-Bold")} /C ${font("Courier")} /J ${japanese} /R ${font("Helvetica", `/ToUnicode ${hebrew}`)}`;
  const fields: string[] = [];
  const kids = pages.map((page) => {
    const {
      content,
      scan,
      annotations = [],
      entries = "",
    }: PageOfTest = typeof page === "string" ? { content: page } : page;
    const image =
      scan &&
      stream(
        deflateSync(pixelsOf(scan)),
        `/Subtype /Image /Width ${scan.width} /Height ${scan.height} /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /FlateDecode`,
      );
    const notes = annotations.map((annotation) => add(`<< /Type /Annot ${annotation} >>`));
    fields.push(...notes.filter((_, index) => annotations[index]?.includes("/Widget")));
    const contents =
      typeof content === "string" ? stream(Buffer.from(content, "latin1")) : stream(content, "/Filter /FlateDecode");
    return add(`<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents ${contents} /Annots [${notes.join(" ")}] ${entries}
      /Resources << /Font << ${fonts} >> /XObject << ${image ? `/Scan ${image}` : ""} >> >> >>`);
  });
  objects[0] = `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${fields.join(" ")}] >> >>`;
  objects[1] = `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`;
  let file = "%PDF-1.7\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(
    `${file}${table}trailer << /Root 1 0 R /Size ${objects.length + 1} >>\nstartxref\n${file.length}\n%%EOF\n`,
    "latin1",
  );
}

function pixelsOf({ file, width, height }: Picture): Uint8Array {
  return file.subarray(-width * height);
}

/** What a scanner would make of a page with this content. */
export function scanOf(content: string): Promise<Picture> {
  const bytes = pdfOf(content);
  return withPdfium(async (pdfium) => {
    const pointer = pdfium.allocate(bytes.length);
    pdfium.memory.set(bytes, pointer);
    return pictureOf(
      pdfium,
      pdfium.api.FPDF_LoadPage(pdfium.api.FPDF_LoadMemDocument(pointer, bytes.length, ""), 0),
      true,
    );
  });
}

export function tiffOf(...pages: Picture[]): Buffer {
  const parts = [Buffer.from("II*\0\x08\0\0\0", "latin1")];
  let at = 8;
  for (const [index, page] of pages.entries()) {
    const strip = Buffer.from(pixelsOf(page));
    const directory = Buffer.alloc(2 + 8 * 12 + 4);
    const tags = {
      256: page.width,
      257: page.height,
      258: 8,
      259: 1,
      262: 1,
      273: at + directory.length,
      278: page.height,
      279: strip.length,
    };
    directory.writeUInt16LE(8);
    for (const [place, [tag, value]] of Object.entries(tags).entries()) {
      for (const [word, number] of [Number(tag) + (4 << 16), 1, value].entries())
        directory.writeUInt32LE(number, 2 + 12 * place + 4 * word);
    }
    at += directory.length + strip.length;
    if (index < pages.length - 1) directory.writeUInt32LE(at, directory.length - 4);
    parts.push(directory, strip);
  }
  return Buffer.concat(parts);
}

export function zipOf(parts: Record<string, string>): Buffer {
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)]))),
  );
}

const SCHEMAS = "http://schemas.openxmlformats.org";
export const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;

export function relationships(...targets: [type: string, target: string][]): string {
  const entries = targets.map(
    ([type, target], index) =>
      `<Relationship Id="r${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"${type === "hyperlink" ? ' TargetMode="External"' : ""}/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${entries.join("")}</Relationships>`;
}

/** An Office Open XML file, whose first part is its main one. */
export function packageOf(parts: Record<string, string>): Buffer {
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types"/>`,
    "_rels/.rels": relationships(["officeDocument", Object.keys(parts)[0] ?? ""]),
    ...parts,
  });
}

export function docxOf(body: string, parts: Record<string, string> = {}): Buffer {
  const document = `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}"><w:body>${body}</w:body></w:document>`;
  return packageOf({ "word/document.xml": document, ...parts });
}
