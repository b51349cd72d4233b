/** The bytes of an HTML document, of which only the parts that are read become strings. */
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";

/** Short ASCII parts are sliced from strings of this size, which is several times quicker than decoding each. */
const BLOCK_BITS = 13;
const MAX_SLICED_BYTES = 256;
/** A loop finds what is this near sooner than a call into Node does. */
const NEAR_BYTES = 256;
const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;

/** The bytes that stand for themselves wherever they are. */
const IS_LITERAL = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[^\0\r&\x80-\xff]/.test(String.fromCharCode(byte))),
);

export class Markup {
  readonly #blocks: (string | undefined)[];
  readonly #words: DataView;

  /** `bytes` are UTF-8, in which no ASCII byte is part of another character, so each part decodes as it would in the whole. */
  constructor(readonly bytes: Buffer) {
    this.#words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#blocks = new Array((bytes.length >>> BLOCK_BITS) + 1);
  }

  /** The index of the next such byte, or else the length. */
  find(byte: number, from: number): number {
    const { bytes } = this;
    const words = this.#words;
    const near = Math.min(from + NEAR_BYTES, bytes.length - 4);
    const repeated = Math.imul(byte, LOW_BITS);
    let at = from;
    for (; at < near; at += 4) {
      // Four bytes at a time. A match leaves a zero byte, and the first of those gets the lowest mark.
      const differences = words.getInt32(at, true) ^ repeated;
      const marks = (differences - LOW_BITS) & ~differences & HIGH_BITS;
      if (marks !== 0) return at + ((31 - Math.clz32(marks & -marks)) >> 3);
    }
    const found = bytes.indexOf(byte, at);
    return found < 0 ? bytes.length : found;
  }

  /** Text in which references are resolved. NUL is left for the tree builder. */
  text(start: number, end: number): string {
    return this.#literal(start, end) ?? decodeHTML(this.characters(start, end));
  }

  /** Names, comments, scripts and the like, which have no references. */
  raw(start: number, end: number): string {
    return this.#literal(start, end) ?? this.characters(start, end).replaceAll("\0", "\ufffd");
  }

  value(start: number, end: number): string {
    return this.#literal(start, end) ?? decodeHTMLAttribute(this.characters(start, end).replaceAll("\0", "\ufffd"));
  }

  /** With nothing changed but line ends. */
  characters(start: number, end: number): string {
    const text = this.bytes.toString("utf8", start, end);
    return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
  }

  #literal(start: number, end: number): string | undefined {
    const { bytes } = this;
    const block = start >>> BLOCK_BITS;
    if (end - start > MAX_SLICED_BYTES || end >>> BLOCK_BITS !== block) return undefined;
    for (let at = start; at < end; at++) if (IS_LITERAL[bytes[at] as number] === 0) return undefined;
    const offset = block << BLOCK_BITS;
    this.#blocks[block] ??= bytes.toString("latin1", offset, offset + (1 << BLOCK_BITS));
    return this.#blocks[block].slice(start - offset, end - offset);
  }
}
