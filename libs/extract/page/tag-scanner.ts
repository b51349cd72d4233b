import { html as spec } from "parse5";
import type { Markup } from "./markup.ts";
import { emptyAttributes } from "./tree.ts";

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
export const SLASH = 0x2f;
const EQUALS = 0x3d;
export const GREATER_THAN = 0x3e;

/** Bits that say what a byte is. */
const SPACE = 1;
const ENDS_TAG_NAME = 2;
const ENDS_ATTRIBUTE_NAME = 4;
const ENDS_VALUE = 8;
const KINDS = new Uint8Array(256);
for (const byte of Buffer.from(" \t\n\f\r")) KINDS[byte] = SPACE | ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME | ENDS_VALUE;
KINDS[GREATER_THAN] = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME | ENDS_VALUE;
KINDS[SLASH] = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME;
KINDS[EQUALS] = ENDS_ATTRIBUTE_NAME;

export interface Name {
  written: Uint8Array;
  lowerCase: string;
  tagID: spec.TAG_ID;
}

/** Pages repeat a few names. Each keeps the slot of its hash until another name takes it. */
const recentNames = new Array<Name | undefined>(4096).fill(undefined);
const MAX_CACHED_NAME_BYTES = 64;

/** Reads the parts of a tag by the standard's rules. */
export class TagScanner {
  /** The index that follows what was last read. Past the document's length where a tag has no end. */
  at = 0;
  isSelfClosing = false;
  #nameStart = 0;
  #nameEnd = 0;
  #valueStart = 0;
  #valueEnd = 0;

  constructor(readonly markup: Markup) {}

  readTagName(start: number): Name {
    this.at = skipUntil(ENDS_TAG_NAME, this.markup.bytes, start + 1);
    return nameAt(this.markup, start, this.at);
  }

  /** Goes from the end of a tag's name past its `>`. */
  skipAttributes(start: number): void {
    this.at = start;
    while (this.#nextAttribute());
  }

  /** Of attributes with one name, the first counts. */
  attributesAt(start: number): Record<string, string> {
    const attributes = emptyAttributes();
    this.at = start;
    while (this.#nextAttribute()) attributes[this.#name] ??= this.markup.value(this.#valueStart, this.#valueEnd);
    return attributes;
  }

  attributeAt(start: number, name: string): string | undefined {
    this.at = start;
    while (this.#nextAttribute()) {
      const isLongEnough = this.#nameEnd - this.#nameStart >= name.length;
      if (isLongEnough && this.#name === name) return this.markup.value(this.#valueStart, this.#valueEnd);
    }
    return undefined;
  }

  get #name(): string {
    return nameAt(this.markup, this.#nameStart, this.#nameEnd).lowerCase;
  }

  /** Reads one more attribute, or else the end of the tag. */
  #nextAttribute(): boolean {
    const { bytes } = this.markup;
    let { at } = this;
    while (at < bytes.length && (bytes[at] === SLASH || is(SPACE, bytes, at))) at++;
    if (at >= bytes.length || bytes[at] === GREATER_THAN) {
      this.isSelfClosing = at > this.at && bytes[at - 1] === SLASH;
      this.at = at + 1;
      return false;
    }
    this.#nameStart = at;
    this.#nameEnd = skipUntil(ENDS_ATTRIBUTE_NAME, bytes, at + 1);
    at = skipSpace(bytes, this.#nameEnd);
    if (bytes[at] !== EQUALS) {
      this.at = this.#valueStart = this.#valueEnd = at;
      return true;
    }
    at = skipSpace(bytes, at + 1);
    const first = bytes[at];
    if (first === QUOTE || first === APOSTROPHE) {
      this.#valueStart = at + 1;
      this.#valueEnd = this.markup.find(first, at + 1);
      this.at = this.#valueEnd + 1;
    } else {
      this.#valueStart = at;
      this.at = this.#valueEnd = skipUntil(ENDS_VALUE, bytes, at);
    }
    return true;
  }
}

export function endsTagName(bytes: Uint8Array, at: number): boolean {
  return at < bytes.length && is(ENDS_TAG_NAME, bytes, at);
}

function is(kind: number, bytes: Uint8Array, at: number): boolean {
  return ((KINDS[bytes[at] as number] as number) & kind) !== 0;
}

function skipUntil(kind: number, bytes: Uint8Array, start: number): number {
  let at = start;
  while (at < bytes.length && !is(kind, bytes, at)) at++;
  return at;
}

function skipSpace(bytes: Uint8Array, start: number): number {
  let at = start;
  while (at < bytes.length && is(SPACE, bytes, at)) at++;
  return at;
}

function nameAt(markup: Markup, start: number, end: number): Name {
  const { bytes } = markup;
  let hash = 0;
  for (let at = start; at < end; at++) hash = (hash * 31 + (bytes[at] as number)) & (recentNames.length - 1);
  const recent = recentNames[hash];
  if (recent?.written.length === end - start) {
    let at = start;
    while (at < end && bytes[at] === recent.written[at - start]) at++;
    if (at === end) return recent;
  }
  const name = newName(markup, start, end);
  if (end - start <= MAX_CACHED_NAME_BYTES) recentNames[hash] = name;
  return name;
}

function newName(markup: Markup, start: number, end: number): Name {
  const spelt = markup.raw(start, end).replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  // As a key it becomes V8's one copy of that text, which is compared by address and keeps no page alive.
  const [lowerCase = spelt] = Object.keys({ [spelt]: true });
  return { written: new Uint8Array(markup.bytes.subarray(start, end)), lowerCase, tagID: spec.getTagID(lowerCase) };
}
