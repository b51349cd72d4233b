/**
 * A cookie must go back as the bytes that came, but the jar and the browser hold text. So bytes that are not UTF-8
 * are kept as the private characters U+F780 to U+F7FF, as in the web's `x-user-defined` encoding.
 */
import { isUtf8 } from "node:buffer";

const PRIVATE_BASE = 0xf700;
const PRIVATE_RUN = /([\uf780-\uf7ff]+)/;

export function cookieText(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !PRIVATE_RUN.test(text)) return text;
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : PRIVATE_BASE + byte)).join("");
}

export function cookieBytes(text: string): Buffer {
  // Latin-1 keeps each character's low byte.
  return Buffer.concat(text.split(PRIVATE_RUN).map((part, index) => Buffer.from(part, index % 2 ? "latin1" : "utf8")));
}
