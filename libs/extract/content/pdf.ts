import type { Heading, Text } from "mdast";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { CreelError, messageOf } from "../../util/errors.ts";
import { markdownOf } from "./markdown.ts";
import { type Line, linesOf, type Paragraph, paragraphsOf } from "./pdf-layout.ts";
import { joinRenderings, type Rendering } from "./render.ts";

export interface PdfContent extends Rendering {
  title: string | null;
  author: string | null;
  date: string | null;
  language: string | null;
}

type PdfDocument = Awaited<ReturnType<typeof getDocumentProxy>>;

/** The text of a PDF. `name` is what the errors call it. */
export async function readPdf(bytes: Uint8Array, name: string): Promise<PdfContent> {
  const { pages, info } = await load(bytes).catch((error: unknown) => {
    const isLocked = error instanceof Error && error.name === "PasswordException";
    const fault = isLocked ? "is an encrypted PDF that needs a password" : `is a damaged PDF (${messageOf(error)})`;
    throw new CreelError(`${name} ${fault}, so its text cannot be read.`, { cause: error });
  });
  const paragraphs = paragraphsOf(pages);
  if (paragraphs.length === 0) {
    throw new CreelError(`${name} is a PDF with no text: probably a scan, which needs OCR to be read.`);
  }
  const field = (key: string) =>
    (typeof info[key] === "string" && info[key].replace(/[\s\p{Cc}]+/gu, " ").trim()) || null;
  const { PDFDateString } = await getResolvedPDFJS();
  return {
    ...joinRenderings(paragraphs.map(rendered)),
    title: field("Title") ?? paragraphs.find((paragraph) => paragraph.headingLevel === 1)?.text ?? null,
    author: field("Author"),
    date: PDFDateString.toDateObject(field("CreationDate") ?? "")?.toISOString() ?? null,
    language: field("Language"),
  };
}

async function load(bytes: Uint8Array): Promise<{ pages: Line[][]; info: Record<string, unknown> }> {
  // PDF.js takes the buffer away from its owner, so it gets a copy. Its warnings would go to standard output.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { isEvalSupported: false, verbosity: 0, useWasm: false });
  try {
    const pages: Line[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) pages.push(await linesOfPage(pdf, number));
    return { pages, info: { ...(await pdf.getMetadata()).info } };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function linesOfPage(pdf: PdfDocument, number: number): Promise<Line[]> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  return linesOf(items.filter((item) => "str" in item));
}

function rendered({ text, headingLevel }: Paragraph): Rendering {
  const item = headingLevel ? undefined : /^[•◦▪‣] ?(.+)/.exec(text)?.[1];
  const children: Text[] = [{ type: "text", value: item ?? text }];
  const depth = headingLevel as Heading["depth"];
  const markdown = markdownOf([headingLevel ? { type: "heading", depth, children } : { type: "paragraph", children }]);
  return { text, markdown: (item ? "- " : "") + markdown };
}
