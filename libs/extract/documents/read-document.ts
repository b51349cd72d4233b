/** Knows PDFs, Office files and images by their bytes, and loads the reader of each only when it meets one. */
import { CreelError } from "../../util/errors.ts";
import type { Keeping } from "../content/addresses.ts";
import { type DocumentContent, Unreadable } from "./document.ts";

export type DocumentKind = "pdf" | "office" | "image";

/** Readers accept this much before a PDF's header, and after its end. */
const PDF_SLACK_BYTES = 1024;
/** In hexadecimal: ZIP, the compound file of Office before 2007, and RTF. */
const OFFICE_SIGNATURE = /^(?:504b0304|d0cf11e0a1b11ae1|7b5c727466)/;
/** PNG, JPEG, TIFF in both byte orders, GIF and WebP. */
const IMAGE_SIGNATURE = /^(?:89504e470d0a|ffd8ff|49492a00|4d4d002a|474946383[79]61|52494646.{8}57454250)/;

export function documentKindOf(bytes: Buffer): DocumentKind | undefined {
  const start = bytes.toString("hex", 0, 12);
  if (OFFICE_SIGNATURE.test(start)) return "office";
  if (IMAGE_SIGNATURE.test(start)) return "image";
  const head = bytes.toString("latin1", 0, PDF_SLACK_BYTES);
  // A page about PDF may quote the header, but does not also end as a PDF does.
  const isPdf =
    /^\s*%PDF-/.test(head) || (head.includes("%PDF-") && /%%EOF\s*$/.test(bytes.subarray(-32).toString("latin1")));
  return isPdf ? "pdf" : undefined;
}

export async function readDocument(
  kind: DocumentKind,
  bytes: Buffer,
  url: string,
  keeping?: Keeping,
): Promise<DocumentContent> {
  try {
    if (kind === "pdf") return await (await import("./pdf/read-pdf.ts")).readPdf(bytes);
    if (kind === "image") return await (await import("./ocr/read-image.ts")).readImage(bytes);
    return await (await import("./office/read-office.ts")).readOffice(bytes, url, keeping);
  } catch (error) {
    throw error instanceof Unreadable ? new CreelError(`${url} ${error.message}.`, { cause: error }) : error;
  }
}
