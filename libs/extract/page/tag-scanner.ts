import { decodeHTMLAttribute } from "entities/decode";
import { html as spec, Token } from "parse5";

const QUOTE = 0x22;
const APOSTROPHE = 0x27;
const SLASH = 0x2f;
const EQUALS = 0x3d;
const GREATER_THAN = 0x3e;

/** Duplicates are found by comparing every pair, which is the fastest way only for a few. */
const MAX_ATTRIBUTES = 32;

const NAME_CHARACTERS = new Uint8Array(128);
for (const character of "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_:.@") {
  NAME_CHARACTERS[character.charCodeAt(0)] = 1;
}

interface Name {
  written: string;
  lowerCase: string;
  tagID: spec.TAG_ID;
}

/** Pages repeat a few names. Each keeps the slot of its hash until another name takes it. */
const recentNames = new Array<Name | undefined>(4096).fill(undefined);
const MAX_CACHED_NAME_LENGTH = 64;

/**
 * Reads a whole tag at once, where it is written in the ordinary way. It declines anything else (odd characters in a
 * name, a stray slash, the end of the file), and parse5 then reads that tag by the standard's steps.
 */
export class TagScanner {
  /** After a tag was read, the index that follows it. */
  at = 0;
  readonly #html: string;

  constructor(html: string) {
    this.#html = html;
  }

  /** Reads the tag whose `<` is at `start`. */
  read(start: number): Token.TagToken | null {
    const html = this.#html;
    const isEndTag = html.charCodeAt(start + 1) === SLASH;
    this.at = start + (isEndTag ? 2 : 1);
    const name = isLetter(html.charCodeAt(this.at)) ? this.#readName() : null;
    if (!name) return null;

    const attrs: Token.Attribute[] = [];
    let next = this.#skipWhitespace();
    while (next !== GREATER_THAN && next !== SLASH) {
      const attribute = attrs.length < MAX_ATTRIBUTES ? this.#readAttribute() : null;
      if (!attribute) return null;
      if (!attrs.some((earlier) => earlier.name === attribute.name)) attrs.push(attribute);
      next = this.#skipWhitespace();
    }
    const selfClosing = next === SLASH;
    if (selfClosing && html.charCodeAt(++this.at) !== GREATER_THAN) return null;
    this.at++;
    const type = isEndTag ? Token.TokenType.END_TAG : Token.TokenType.START_TAG;
    return {
      type,
      tagName: name.lowerCase,
      tagID: name.tagID,
      selfClosing,
      ackSelfClosing: false,
      attrs,
      location: null,
    };
  }

  /** Where a name goes on with an odd character, the next read finds an empty name there and declines the tag. */
  #readName(): Name | null {
    const html = this.#html;
    const start = this.at;
    let end = start;
    let hash = 0;
    for (let code = html.charCodeAt(end); NAME_CHARACTERS[code] === 1; code = html.charCodeAt(++end)) {
      hash = (hash * 31 + code) & (recentNames.length - 1);
    }
    if (end === start) return null;
    this.at = end;

    const recent = recentNames[hash];
    if (recent?.written.length === end - start && html.startsWith(recent.written, start)) return recent;
    // A slice would keep its whole page alive in the cache.
    const written = Buffer.from(html.slice(start, end), "latin1").toString("latin1");
    const lowerCase = written.toLowerCase();
    const name = { written, lowerCase, tagID: spec.getTagID(lowerCase) };
    if (written.length <= MAX_CACHED_NAME_LENGTH) recentNames[hash] = name;
    return name;
  }

  #readAttribute(): Token.Attribute | null {
    const name = this.#readName();
    if (!name) return null;
    if (this.#skipWhitespace() !== EQUALS) return { name: name.lowerCase, value: "" };
    this.at++;
    const first = this.#skipWhitespace();
    const value = first === QUOTE || first === APOSTROPHE ? this.#readQuoted(first) : this.#readUnquoted();
    if (value === null) return null;
    return { name: name.lowerCase, value: value.includes("&") ? decodeHTMLAttribute(value) : value };
  }

  #readQuoted(quote: number): string | null {
    const start = this.at + 1;
    const end = this.#html.indexOf(quote === QUOTE ? '"' : "'", start);
    if (end === -1) return null;
    this.at = end + 1;
    return this.#html.slice(start, end);
  }

  #readUnquoted(): string | null {
    const html = this.#html;
    for (const start = this.at; this.at < html.length; this.at++) {
      const code = html.charCodeAt(this.at);
      if (code === GREATER_THAN || isWhitespace(code)) return html.slice(start, this.at);
    }
    return null;
  }

  /** Gives the first character that is not white space. */
  #skipWhitespace(): number {
    this.at = endOfWhitespace(this.#html, this.at);
    return this.#html.charCodeAt(this.at);
  }
}

export function endOfWhitespace(html: string, start: number): number {
  let end = start;
  while (end < html.length && isWhitespace(html.charCodeAt(end))) end++;
  return end;
}

function isWhitespace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0c;
}

function isLetter(code: number): boolean {
  const lowerCase = code | 0x20;
  return lowerCase >= 0x61 && lowerCase <= 0x7a;
}
