/** Text as a browser sends it from a page in some encoding. */

import { labelToName } from "@exodus/bytes/encoding.js";
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";

const ESCAPED_IN_FORMS = " !\"#$%&'()+,/:;<=>?@[\\]^`{|}~";
const ESCAPED_IN_QUERIES = " \"#'<>";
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

export function encodeText(text: string, encoding: string): Buffer {
  const escaped = percentEncodeAfterEncoding(encoding, text, "%");
  const bytes = escaped.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, "latin1");
}
