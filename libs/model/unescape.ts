/** Texts here are bytes, held as Latin-1, so that a page in any encoding comes through unchanged. */
import { decodeHTML } from "entities/decode";

const ESCAPE = new RegExp(
  [
    /%[\da-f]{2}/,
    /[%\\]ud[89ab][\da-f]{2}[%\\]ud[c-f][\da-f]{2}/,
    /[%\\]u(?!d[89a-f])[\da-f]{4}/,
    /\\u\{(?:10|[\da-f])?[\da-f]{1,4}\}/,
    /\\x[\da-f]{2}/,
    /\\[bfnrt"'/\\]/,
    /&#(?:x[\da-f]{1,16}|\d{1,16});/,
    // A reference may lack its semicolon, unless what follows is an escape that hides the rest of it.
    /&#(?:x[\da-f]{1,16}(?![\da-f])|\d{1,16}(?!\d))(?![%\\]|&#?\w{1,16};)/,
    /&[a-z][a-z\d]{1,31};/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);
const CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

export function utf8Bytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function bytesOf(escaped: string): string {
  if (escaped.startsWith("&")) return utf8Bytes(decodeHTML(escaped));
  if (escaped.length === 2) return CONTROLS[escaped.charAt(1)] ?? escaped.charAt(1);
  if (escaped.length === 3) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
  const codes = escaped.match(/[\da-f]+/gi) ?? [];
  return utf8Bytes(String.fromCodePoint(...codes.map((code) => Number.parseInt(code, 16))));
}

/** A text with some levels of escaping taken off. */
class Layer {
  /** `marks` has four numbers for each escape: its start and end in this text, and then in the outer one. */
  constructor(
    readonly text: string,
    private readonly outer?: Layer,
    private readonly marks: number[] = [],
  ) {}

  /** Takes off one level of percent-encoding, JSON and JavaScript escapes and HTML references. Undefined with none left. */
  unescaped(): Layer | undefined {
    const marks: number[] = [];
    let shrunk = 0;
    const text = this.text.replace(ESCAPE, (escaped, at: number) => {
      const bytes = bytesOf(escaped);
      if (bytes !== escaped) marks.push(at - shrunk, at - shrunk + bytes.length, at, at + escaped.length);
      shrunk += escaped.length - bytes.length;
      return bytes;
    });
    return marks.length > 0 ? new Layer(text, this, marks) : undefined;
  }

  /** Where a part of this text is in the original, with the whole of every escape that it touches. */
  original(start: number, end: number): [start: number, end: number] {
    return this.outer?.original(this.#outerSpan(start)[0], this.#outerSpan(end - 1)[1]) ?? [start, end];
  }

  #outerSpan(at: number): [start: number, end: number] {
    let [low, high] = [0, this.marks.length / 4];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.marks[4 * middle] ?? 0) <= at) low = middle + 1;
      else high = middle;
    }
    const [, end = 0, outerStart = 0, outerEnd = 0] = this.marks.slice(Math.max(0, 4 * low - 4), 4 * low);
    return at < end ? [outerStart, outerEnd] : [outerEnd + at - end, outerEnd + at - end + 1];
  }
}

/** Bounds the work at this many passes over a page. */
const MAX_NESTING = 8;

/** The text itself, and then with each further level of escaping taken off. */
export function* layersOf(text: string): Generator<Layer> {
  let layer: Layer | undefined = new Layer(text);
  for (let depth = 0; layer; layer = depth++ < MAX_NESTING ? layer.unescaped() : undefined) yield layer;
}
