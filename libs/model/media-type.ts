import { parseContentType } from "../util/text/content-type.ts";

export const PDF = "application/pdf";
/** In `accept`, it stands for the many types of Office and OpenDocument files. */
const OFFICE = "office/*";
const OFFICE_TYPE =
  /^application\/(?:msword|rtf|vnd\.(?:ms-(?:word|excel|powerpoint)|openxmlformats-officedocument|oasis\.opendocument))/;
/** A ZIP archive whose first file is one that only these formats have, or the compound file of Office before 2007. */
const OFFICE_START =
  /^PK.{28}(?:\[Content_Types\]|_rels\/|docProps\/|word\/|xl\/|ppt\/|mimetypeapplication\/vnd\.oasis)|^\xd0\xcf.\xe0/s;

/** Stands in a stored response for what its first bytes showed: `PDF`, `OFFICE` or "other". */
export const SNIFFED_TYPE = "creel-sniffed-type";

/** Readers accept this much before a PDF's header. */
export const SNIFFED_BYTES = 1024;

export function mediaTypeOf(headers: Record<string, string>): string {
  return parseContentType(headers["content-type"]).essence;
}

/** HTML, XML, JSON and text are always read, as is a response that names no type. `accept` may hold wildcards. */
export function isAccepted(type: string, accept: readonly string[] = []): boolean {
  if (type === "" || /^text\/|^application\/(.*\+)?(xml|json|x-ndjson|jsonl)$/.test(type)) return true;
  if (accept.includes(OFFICE) && OFFICE_TYPE.test(type)) return true;
  return accept.some((wanted) => [type, "*/*", type.replace(/\/.*/, "/*")].includes(wanted));
}

/** Servers send documents as `application/octet-stream`, `application/force-download` and dozens of types like them. */
export function mayHideAccepted(type: string, accept: readonly string[] = []): boolean {
  return (isAccepted(PDF, accept) || accept.includes(OFFICE)) && !/^(image|audio|video|font)\//.test(type);
}

/** An archive may hold a PDF near its start, but only after a header with NULs in it. */
export function sniffType(start: Buffer): string {
  const head = start.toString("latin1", 0, SNIFFED_BYTES);
  return /^[^\0]*%PDF-\d/.test(head) ? PDF : OFFICE_START.test(head) ? OFFICE : "other";
}
