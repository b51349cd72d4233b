import { expect, test } from "vitest";
import { documentKindOf, readDocument } from "./read-document.ts";
import { docxOf, packageOf, RELATIONSHIPS, relationships, zipOf } from "./testing/files.ts";

const read = (bytes: Buffer) => readDocument(documentKindOf(bytes), bytes, "http://x.test/files/it");
const run = (text: string, properties = "") =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const SCHEMAS = "http://schemas.openxmlformats.org";

test("a Word file gives what its reader sees, and its facts", async () => {
  const body = [
    `<w:pPr><w:outlineLvl w:val="0"/></w:pPr>${run("Dues")}`,
    run("10") +
      run("6", '<w:vertAlign w:val="superscript"/>') +
      run(" tons", "<w:b/>") +
      run("1", '<w:rStyle w:val="Note"/>') +
      run(" O") +
      run("2", '<w:position w:val="-6"/>') +
      run(" unseen", "<w:vanish/>"),
    `<w:r><w:t>e</w:t><w:noBreakHyphen/><w:t>mail 5</w:t><w:sym w:font="Symbol" w:char="F06D"/></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del>`,
    `<w:r><w:ruby><w:rt>${run("みなと")}</w:rt><w:rubyBase>${run("港")}</w:rubyBase></w:ruby></w:r>`,
    `<w:hyperlink r:id="r1">${run("rates")}</w:hyperlink><w:hyperlink r:id="r2">${run(" &lt;b&gt;")}</w:hyperlink>`,
  ];
  const content = await read(
    docxOf(body.map((paragraph) => `<w:p>${paragraph}</w:p>`).join(""), {
      "word/_rels/document.xml.rels": relationships(["hyperlink", "rates.html"], ["hyperlink", "javascript:alert(1)"]),
      "word/styles.xml": `<w:styles xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:style w:styleId="Note"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style></w:styles>`,
      "docProps/core.xml":
        '<c><dc:creator>Dock &amp; Co</dc:creator><dcterms:created a="b">2026-03-04T10:00:00Z</dcterms:created></c>',
    }),
  );
  expect(content).toMatchObject({
    markdown: "# Dues\n\n10⁶ **tons**¹ O₂\n\ne-mail 5μ\n\n港\n\n[rates](http://x.test/files/rates.html) &lt;b>",
    ...{ title: "Dues", author: "Dock & Co", date: "2026-03-04T10:00:00.000Z", language: null },
  });
});

function workbookOf(rows: string): Buffer {
  const namespaces = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONSHIPS}"`;
  return packageOf({
    "xl/workbook.xml": `<workbook ${namespaces}><sheets><sheet name="Calls" sheetId="1" r:id="r1"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
    "xl/styles.xml": `<styleSheet ${namespaces}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/></cellXfs></styleSheet>`,
    "xl/worksheets/sheet1.xml": `<worksheet ${namespaces}><sheetData>${rows}</sheetData></worksheet>`,
  });
}

test("a sheet is a table of values as they are shown, without its empty rows and columns", async () => {
  const text = (at: string, value: string) => `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const { markdown } = await read(
    workbookOf(`<row r="1">${text("A1", "March")}</row><row r="3">${text("A3", "Day")}${text("B3", "Full")}${text("E3", "In|out")}</row>
      <row r="9"><c r="A9" s="1"><v>45000</v></c><c r="B9" s="2"><f>1/4</f><v>0.25</v></c></row>`),
  );
  expect(markdown).toBe("March\n\n| Day | Full | In\\|out |\n| --- | --- | --- |\n| 2023-03-15 | 25% |  |");
});

test("slides come in the order of the presentation", async () => {
  const namespaces = `xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main" xmlns:r="${RELATIONSHIPS}"`;
  const slide = (runs: string) =>
    `<p:sld ${namespaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p>${runs}</a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>`;
  const { text } = await read(
    packageOf({
      "ppt/presentation.xml": `<p:presentation ${namespaces}><p:sldIdLst><p:sldId id="9" r:id="r2"/><p:sldId id="8" r:id="r1"/></p:sldIdLst></p:presentation>`,
      "ppt/_rels/presentation.xml.rels": relationships(["slide", "slides/slide1.xml"], ["slide", "slides/slide2.xml"]),
      "ppt/slides/slide1.xml": slide('<a:r><a:t>40 m</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>2</a:t></a:r>'),
      "ppt/slides/slide2.xml": slide("<a:r><a:t>Quay</a:t></a:r>"),
    }),
  );
  expect(text).toBe("Quay\n\n40 m²");
});

test("an OpenDocument text has its notes at the end, and no comments", async () => {
  const namespaces = ["office", "text", "style"]
    .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
    .join(" ");
  const content = `<office:document-content ${namespaces}><office:automatic-styles>
    <style:style style:name="T" style:family="text"><style:text-properties style:text-position="sub 58%"/></style:style>
    </office:automatic-styles><office:body><office:text><text:p>CO<text:span text:style-name="T">2</text:span><office:annotation><text:p>Check</text:p></office:annotation><text:note
    text:id="n" text:note-class="footnote"><text:note-body><text:p>By weight</text:p></text:note-body></text:note></text:p></office:text></office:body></office:document-content>`;
  const { text } = await read(zipOf({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": content }));
  expect(text).toBe("CO₂[1]\n\n[1] By weight");
});

test("what is too large, damaged or no Office file is refused by name", async () => {
  const declaring = (bytes: number) => {
    const file = docxOf(`<w:p>${run("a".repeat(100_000))}</w:p>`);
    file.writeUInt32LE(bytes, file.lastIndexOf("PK\x01\x02") + 24);
    return file;
  };
  await expect(read(declaring(2 ** 31))).rejects.toThrow("past the limit of 100 MiB");
  await expect(read(declaring(1000))).rejects.toThrow("too many bytes");
  await expect(read(workbookOf("<c><v>1</v></c>".repeat(250_001)))).rejects.toThrow("past the limit of 250,000");
  await expect(read(docxOf("").subarray(0, 200))).rejects.toThrow("is a damaged ZIP archive");
  await expect(read(zipOf({ "notes.txt": "Tides" }))).rejects.toThrow("not an Office file");
});
