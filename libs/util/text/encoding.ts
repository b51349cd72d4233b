/** Which encoding a body is in. Encodings go by their WHATWG names, such as `UTF-8` and `windows-1252`. */
import { isAscii, isUtf8 } from "node:buffer";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";
import { CreelError } from "../errors.ts";
import { type ContentType, parseContentType } from "./content-type.ts";

const SPACE = 0x20;
const GREATER_THAN = 0x3e;
const QUESTION_MARK = 0x3f;

const BOM_BYTES = 3;
/** The standard's prescan stops at 1,024 bytes, but browsers also obey a meta tag that comes later. */
const META_SEARCH_BYTES = 32 * 1024;
/** The sniffer reads on after it has its answer, so it is fed in pieces. */
const PIECE_BYTES = 128;

/** Starts Japanese text in ISO-2022-JP, whose bytes are all ASCII. */
const JIS_ESCAPE = "\x1b$B";

/** By the BOM, else the source's `chosen` encoding, else the header, else the body's own declaration, else UTF-8. */
export function encodingOf(bytes: Uint8Array, contentType: string | undefined, chosen?: string): string {
  return settle(bytes, sniff(bytes, contentType), chosen);
}

/** As `encodingOf`, but it throws rather than let a body in some other encoding be read as UTF-8. */
export function checkedEncodingOf(bytes: Uint8Array, contentType: string | undefined, chosen?: string): string {
  const sniffed = sniff(bytes, contentType);
  const encoding = settle(bytes, sniffed, chosen);
  const isDeclared = sniffed.resultType !== ResultType.DEFAULT;
  if (encoding !== "UTF-8" || chosen || sniffed.resultType === ResultType.BOM || passesAsUtf8(bytes, isDeclared)) {
    return encoding;
  }
  throw new CreelError(
    `The body ${isDeclared ? "is declared as UTF-8, but is not" : "declares no charset, and is not"} UTF-8 text. ` +
      `Set the source's "encoding" to the one that the site uses, such as "windows-1252" or "shift_jis", or run it with --encoding.`,
  );
}

function settle(bytes: Uint8Array, { encoding, resultType }: Sniffer, chosen: string | undefined): string {
  if (resultType === ResultType.BOM) return encoding;
  // A legacy site's JSON is UTF-8 all the same, and so is whatever a browser has rendered.
  if (chosen) return encoding === "UTF-8" && isMultiByteUtf8(bytes) ? encoding : chosen;
  // Servers add ISO-8859-1 by default, and no real text in it is also UTF-8.
  return encoding === "windows-1252" && isMultiByteUtf8(bytes) ? "UTF-8" : encoding;
}

function isMultiByteUtf8(bytes: Uint8Array): boolean {
  return isUtf8(bytes) && !isAscii(bytes);
}

/** Real UTF-8 has faults too, as where a teaser was cut within a character. In other encodings most characters are. */
function passesAsUtf8(bytes: Uint8Array, isDeclared: boolean): boolean {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return isDeclared || !buffer.includes(JIS_ESCAPE);
  const text = buffer.toString();
  let excessFaults = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) excessFaults += code === 0xfffd ? 1 : -0.5;
  }
  return excessFaults < (isDeclared ? 2 : 1);
}

function sniff(bytes: Uint8Array, contentType: string | undefined): Sniffer {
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
  return sniffer;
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
