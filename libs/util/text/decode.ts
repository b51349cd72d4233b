import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";
import { type ContentType, parseContentType } from "./content-type.ts";

export interface DecodedText {
  text: string;
  /** The WHATWG name, such as `UTF-8` or `windows-1252`. */
  encoding: string;
}

const SPACE = 0x20;
const GREATER_THAN = 0x3e;
const QUESTION_MARK = 0x3f;

const BOM_BYTES = 3;
/** The standard's prescan stops at 1,024 bytes, but browsers also obey a meta tag that comes later. */
const META_SEARCH_BYTES = 32 * 1024;
/** The sniffer reads on after it has its answer, so it is fed in pieces. */
const PIECE_BYTES = 128;

/** Decodes a body by its BOM, else the header's charset, else its own declaration, else as UTF-8. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined): DecodedText {
  const { syntax, charset } = parseContentType(contentType);
  const sniffer = new Sniffer({
    transportLayerEncodingLabel: charset,
    defaultEncoding: "UTF-8",
    maxBytes: META_SEARCH_BYTES,
  });
  const head = declaringPart(bytes.subarray(0, META_SEARCH_BYTES), syntax);
  for (let at = 0; at < head.length; at += PIECE_BYTES) {
    sniffer.write(head.subarray(at, at + PIECE_BYTES));
    if (sniffer.resultType <= ResultType.META_TAG) break;
  }
  return { text: legacyHookDecode(bytes, sniffer.encoding), encoding: sniffer.encoding };
}

/** The bytes that may name the encoding: a meta tag quoted in JSON, text or XML says nothing about the document. */
function declaringPart(head: Uint8Array, syntax: ContentType["syntax"]): Uint8Array {
  if (syntax === "html") return head;
  if (syntax === "other") return head.subarray(0, BOM_BYTES);
  // Templates often leave blank lines before the XML declaration.
  const start = head.findIndex((byte) => byte > SPACE || byte === 0);
  const firstTag = head.subarray(start, head.indexOf(GREATER_THAN) + 1);
  return firstTag.includes(QUESTION_MARK) ? firstTag : head.subarray(0, BOM_BYTES);
}
