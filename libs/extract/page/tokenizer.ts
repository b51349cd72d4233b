/**
 * The standard's tokenizer, on bytes. parse5's takes one character at a time and makes strings of everything. This one
 * only finds where each text, tag and comment ends, and reports no errors.
 */
import { Token, TokenizerMode } from "parse5";
import { doctypeOf } from "./doctype.ts";
import type { Markup } from "./markup.ts";
import { endsTagName, GREATER_THAN, SLASH, TagScanner } from "./tag-scanner.ts";
import type { TreeBuilder } from "./tree-builder.ts";

const BANG = 0x21;
const DASH = 0x2d;
const LESS_THAN = 0x3c;
const QUESTION_MARK = 0x3f;

export class ByteTokenizer {
  readonly #markup: Markup;
  readonly #bytes: Buffer;
  readonly #builder: TreeBuilder;
  readonly #tags: TagScanner;
  #lastEscapeEnd = -1;

  constructor(markup: Markup, builder: TreeBuilder) {
    this.#markup = markup;
    this.#bytes = markup.bytes;
    this.#builder = builder;
    this.#tags = new TagScanner(markup);
  }

  run(): void {
    const { length } = this.#bytes;
    for (let at = 0; at < length; ) {
      const start = this.#nextMarkup(at);
      if (start > at) this.#builder.addText(at, start);
      at = start < length ? this.#takeMarkup(start) : length;
    }
    this.#builder.onEof({ type: Token.TokenType.EOF, location: null });
  }

  /** The next `<` that is not text, or else the length. */
  #nextMarkup(from: number): number {
    const bytes = this.#bytes;
    let at = this.#markup.find(LESS_THAN, from);
    for (; at + 1 < bytes.length; at = this.#markup.find(LESS_THAN, at + 1)) {
      const next = bytes[at + 1];
      if (next === SLASH ? at + 2 < bytes.length : isLetter(next) || next === BANG || next === QUESTION_MARK) return at;
    }
    return bytes.length;
  }

  // Each of the "take" methods gives the index after what it took.

  #takeMarkup(start: number): number {
    const next = this.#bytes[start + 1];
    if (isLetter(next)) return this.#takeStartTag(start + 1);
    if (next === BANG) return this.#takeDeclaration(start + 2);
    if (next === QUESTION_MARK) return this.#takeBogusComment(start + 1);
    if (isLetter(this.#bytes[start + 2])) return this.#takeEndTag(start + 2);
    return this.#bytes[start + 2] === GREATER_THAN ? start + 3 : this.#takeBogusComment(start + 2);
  }

  #takeStartTag(start: number): number {
    const tags = this.#tags;
    const name = tags.readTagName(start);
    const nameEnd = tags.at;
    tags.skipAttributes(nameEnd);
    const end = tags.at;
    if (end > this.#bytes.length) return end;
    this.#builder.addStartTag(name, tags, nameEnd);
    return this.#builder.tokenizer.state === TokenizerMode.DATA ? end : this.#takeContent(name.lowerCase, end);
  }

  #takeEndTag(start: number): number {
    const tags = this.#tags;
    const name = tags.readTagName(start);
    tags.skipAttributes(tags.at);
    const end = tags.at;
    if (end <= this.#bytes.length) this.#builder.addEndTag(name);
    return end;
  }

  /** Takes the content of an element such as `script` or `title`, in which only its own end tag is markup. */
  #takeContent(name: string, start: number): number {
    const { tokenizer } = this.#builder;
    const { state } = tokenizer;
    tokenizer.state = TokenizerMode.DATA;
    let end = this.#bytes.length;
    if (state === TokenizerMode.SCRIPT_DATA) end = this.#scriptEnd(start);
    else if (state !== TokenizerMode.PLAINTEXT) end = this.#endTagOf(name, start);
    if (end > start) this.#builder.addContent(start, end, state !== TokenizerMode.RCDATA);
    return end;
  }

  #endTagOf(name: string, from: number): number {
    let at = this.#markup.find(LESS_THAN, from);
    while (at < this.#bytes.length && !(this.#bytes[at + 1] === SLASH && this.#isTagName(name, at + 2))) {
      at = this.#markup.find(LESS_THAN, at + 1);
    }
    return at;
  }

  /** Between `<!--` and `-->`, a script may write another, whose end tag is then not its own. */
  #scriptEnd(from: number): number {
    const bytes = this.#bytes;
    let escapeEnd = 0;
    let isInInnerScript = false;
    let at = this.#markup.find(LESS_THAN, from);
    for (; at < bytes.length; at = this.#markup.find(LESS_THAN, at + 1)) {
      const isEscaped = at < escapeEnd;
      isInInnerScript &&= isEscaped;
      if (bytes[at + 1] === SLASH && this.#isTagName("script", at + 2)) {
        if (!isInInnerScript) break;
        isInInnerScript = false;
      } else if (isEscaped) {
        isInInnerScript ||= this.#isTagName("script", at + 1);
      } else if (this.#isWritten("!--", at + 1)) {
        escapeEnd = this.#escapeEndFrom(at + 2);
      }
    }
    return at;
  }

  /** Remembered, so that many scripts with no `-->` do not each search the rest of the page. */
  #escapeEndFrom(from: number): number {
    if (this.#lastEscapeEnd < from) this.#lastEscapeEnd = this.#indexOrLength("-->", from);
    return this.#lastEscapeEnd;
  }

  /** `start` follows the `<!`. */
  #takeDeclaration(start: number): number {
    if (this.#isWritten("--", start)) return this.#takeComment(start + 2);
    if (this.#isWord("doctype", start)) return this.#takeDoctype(start - 2);
    if (!this.#builder.tokenizer.inForeignNode || !this.#isWritten("[CDATA[", start))
      return this.#takeBogusComment(start);
    const end = this.#indexOrLength("]]>", start);
    this.#builder.addCharacters(this.#markup.characters(start + "[CDATA[".length, end));
    return end + "]]>".length;
  }

  #takeComment(start: number): number {
    const bytes = this.#bytes;
    let close = this.#markup.find(GREATER_THAN, start);
    for (; close < bytes.length; close = this.#markup.find(GREATER_THAN, close + 1)) {
      const hasBang = bytes[close - 1] === BANG;
      const end = close - (hasBang ? "--!" : "--").length;
      // In `<!-->` and `<!--->`, the dashes that open the comment also close it.
      if (bytes[end] !== DASH || bytes[end + 1] !== DASH || (hasBang && end < start)) continue;
      this.#addComment(this.#markup.raw(start, Math.max(start, end)));
      return close + 1;
    }
    this.#addComment(this.#markup.raw(start, close).replace(/--!$|--?$/, ""));
    return close;
  }

  #takeBogusComment(start: number): number {
    const end = this.#markup.find(GREATER_THAN, start);
    this.#addComment(this.#markup.raw(start, end));
    return end + 1;
  }

  #addComment(data: string): void {
    this.#builder.onComment({ type: Token.TokenType.COMMENT, data, location: null });
  }

  #takeDoctype(start: number): number {
    const end = this.#markup.find(GREATER_THAN, start) + 1;
    this.#builder.onDoctype(doctypeOf(this.#markup.characters(start, end)));
    return end;
  }

  #indexOrLength(text: string, from: number): number {
    const index = this.#bytes.indexOf(text, from, "latin1");
    return index < 0 ? this.#bytes.length : index;
  }

  #isWritten(text: string, at: number): boolean {
    for (let index = 0; index < text.length; index++)
      if (this.#bytes[at + index] !== text.charCodeAt(index)) return false;
    return true;
  }

  /** In any case. `word` has only lower-case letters. */
  #isWord(word: string, at: number): boolean {
    for (let index = 0; index < word.length; index++) {
      if (((this.#bytes[at + index] ?? 0) | 0x20) !== word.charCodeAt(index)) return false;
    }
    return true;
  }

  #isTagName(name: string, at: number): boolean {
    return this.#isWord(name, at) && endsTagName(this.#bytes, at + name.length);
  }
}

function isLetter(byte = 0): boolean {
  const lowerCase = byte | 0x20;
  return lowerCase >= 0x61 && lowerCase <= 0x7a;
}
