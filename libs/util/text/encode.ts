/** Text as a browser sends it from a page in some encoding. */

import { labelToName } from "@exodus/bytes/encoding.js";
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";

const ESCAPED_IN_FORMS = " !\"#$%&'()+,/:;<=>?@[\\]^`{|}~";
const ESCAPED_IN_QUERIES = " \"#'<>";
/** Those in which sites are still written. */
const LEGACY_ENCODINGS = [
  ...[874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258].map((page) => `windows-${page}`),
  ...[2, 4, 5, 6, 7, 8, 13, 15].map((part) => `ISO-8859-${part}`),
  ...["KOI8-R", "KOI8-U", "IBM866", "GBK", "gb18030", "Big5", "EUC-JP", "ISO-2022-JP", "Shift_JIS", "EUC-KR"],
];
const NEVER_SENT = new Set(["UTF-16LE", "UTF-16BE", "replacement"]);

/** The WHATWG name for a label such as `latin1` or `sjis`, or null. */
export const encodingNamed: (label: string) => string | null = labelToName;

/** The encoding in which a page of this one sends its queries and forms. */
export function outputEncoding(encoding: string): string {
  return NEVER_SENT.has(encoding) ? "UTF-8" : encoding;
}

/** A name or a value of a URL-encoded form. A character that the encoding lacks is written as `&#8364;`. */
export function formEncode(text: string, encoding = "UTF-8"): string {
  return percentEncodeAfterEncoding(encoding, text, ESCAPED_IN_FORMS, true);
}

export function queryEncode(text: string, encoding: string): string {
  return percentEncodeAfterEncoding(encoding, text, ESCAPED_IN_QUERIES);
}

/** The distinct bytes, held as Latin-1, that forms in legacy encodings send for a text. */
export function legacySpellings(text: string): string[] {
  if (Buffer.byteLength(text) === text.length) return [];
  return [...new Set(LEGACY_ENCODINGS.map((encoding) => encodeText(text, encoding).toString("latin1")))];
}

export function encodeText(text: string, encoding: string): Buffer {
  const escaped = percentEncodeAfterEncoding(encoding, text, "%");
  const bytes = escaped.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}
