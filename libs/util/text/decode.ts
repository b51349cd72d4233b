import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { encodingOf } from "./encoding.ts";

export interface DecodedText {
  text: string;
  /** The WHATWG name, such as `UTF-8` or `windows-1252`. */
  encoding: string;
}

export function decodeAs(bytes: Uint8Array, encoding: string): DecodedText {
  return { text: legacyHookDecode(bytes, encoding), encoding };
}

/** Never fails: bytes that do not fit the encoding become U+FFFD. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined, chosen?: string): DecodedText {
  return decodeAs(bytes, encodingOf(bytes, contentType, chosen));
}
