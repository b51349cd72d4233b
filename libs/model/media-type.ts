import { parseContentType } from "../util/text/content-type.ts";

export const PDF = "application/pdf";

/** Stands in a stored response for what its first bytes showed: `PDF`, or "other". */
export const SNIFFED_TYPE = "creel-sniffed-type";

/** Readers accept this much before a PDF's header. */
export const SNIFFED_BYTES = 1024;

export function mediaTypeOf(headers: Record<string, string>): string {
  return parseContentType(headers["content-type"]).essence;
}

/** HTML, XML, JSON and text are always read, as is a response that names no type. `accept` may hold wildcards. */
export function isAccepted(type: string, accept: readonly string[] = []): boolean {
  if (type === "" || /^text\/|^application\/(.*\+)?(xml|json|x-ndjson|jsonl)$/.test(type)) return true;
  return accept.some((wanted) => [type, "*/*", type.replace(/\/.*/, "/*")].includes(wanted));
}

/** Servers send PDFs as `application/octet-stream`, `application/force-download` and dozens of types like them. */
export function mayHidePdf(type: string): boolean {
  return !/^(image|audio|video|font)\//.test(type);
}

/** An archive may hold a PDF near its start, but only after a header with NULs in it. */
export function sniffType(start: Buffer): string {
  return /^[^\0]*%PDF-\d/.test(start.toString("latin1", 0, SNIFFED_BYTES)) ? PDF : "other";
}
