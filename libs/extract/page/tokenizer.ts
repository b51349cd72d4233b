import { InsertionMode, type Parser, Token, Tokenizer, TokenizerMode } from "parse5";
import type { Htmlparser2TreeAdapterMap } from "parse5-htmlparser2-tree-adapter";
import { endOfWhitespace, TagScanner } from "./tag-scanner.ts";

const LESS_THAN = 0x3c;
const COMMENT_END = /--!?>/g;

/**
 * parse5's tokenizer takes one character at a time. This one takes whole runs of text, tags and comments, and hands
 * whatever is unusual back to parse5, so the tree is the same. It needs the whole document at once, with its line
 * ends normalised and no NUL in it.
 */
export class SlicingTokenizer extends Tokenizer {
  readonly #parser: Parser<Htmlparser2TreeAdapterMap>;
  readonly #html: string;
  readonly #tags: TagScanner;
  // Remembered so that no stretch of the page is searched twice.
  #nextAmpersand = -1;
  #nextLessThan = -1;

  constructor(parser: Parser<Htmlparser2TreeAdapterMap>, html: string) {
    super(parser.options, parser);
    this.#parser = parser;
    this.#html = html;
    this.#tags = new TagScanner(html);
    // parse5 would drop what it has read, which moves every index.
    this.preprocessor.bufferWaterline = Infinity;
  }

  protected override _stateData(codePoint: number): void {
    const html = this.#html;
    const start = this.preprocessor.codePointStart;
    let at = start;
    while (at < html.length && this.state === TokenizerMode.DATA) {
      const end = html.charCodeAt(at) === LESS_THAN ? this.#takeMarkup(at) : this.#takeText(at, this.#textEnd(at));
      if (end === at) break;
      at = end;
    }
    if (!this.#advanced(start, at)) super._stateData(codePoint);
  }

  protected override _stateRcdata(codePoint: number): void {
    const start = this.preprocessor.codePointStart;
    if (!this.#advanced(start, this.#takeText(start, this.#textEnd(start)))) super._stateRcdata(codePoint);
  }

  protected override _stateRawtext(codePoint: number): void {
    if (!this.#tookRawText()) super._stateRawtext(codePoint);
  }

  protected override _stateScriptData(codePoint: number): void {
    if (!this.#tookRawText()) super._stateScriptData(codePoint);
  }

  #tookRawText(): boolean {
    const start = this.preprocessor.codePointStart;
    return this.#advanced(start, this.#takeText(start, this.#rawTextEnd(start)));
  }

  /** Tells parse5 to go on at `end`, if anything was taken. */
  #advanced(start: number, end: number): boolean {
    if (end > start) this.preprocessor.pos = end - 1;
    return end > start;
  }

  #rawTextEnd(start: number): number {
    if (this.#nextLessThan < start) this.#nextLessThan = this.#indexOrEnd("<", start);
    return this.#nextLessThan;
  }

  #textEnd(start: number): number {
    if (this.#nextAmpersand < start) this.#nextAmpersand = this.#indexOrEnd("&", start);
    return Math.min(this.#nextAmpersand, this.#rawTextEnd(start));
  }

  #indexOrEnd(character: string, start: number): number {
    const index = this.#html.indexOf(character, start);
    return index === -1 ? this.#html.length : index;
  }

  // Each of the "take" methods gives the index after what it took, which is `start` when it leaves it to parse5.

  #takeText(start: number, end: number): number {
    const blankEnd = endOfWhitespace(this.#html, start);
    if (blankEnd < end && this.#acceptsMixedText()) {
      this.#flushText();
      const chars = this.#html.slice(start, end);
      this.#parser.onCharacter({ type: Token.TokenType.CHARACTER, chars, location: null });
      return end;
    }
    if (blankEnd > start) {
      this.#flushText();
      const chars = this.#html.slice(start, blankEnd);
      this.#parser.onWhitespaceCharacter({ type: Token.TokenType.WHITESPACE_CHARACTER, chars, location: null });
    }
    return blankEnd;
  }

  /** Whether white space and other characters go to the same place just now, so that one token can hold both. */
  #acceptsMixedText(): boolean {
    const { insertionMode: mode, skipNextNewLine } = this.#parser;
    const isPlainMode =
      mode === InsertionMode.IN_BODY ||
      mode === InsertionMode.IN_CELL ||
      mode === InsertionMode.TEXT ||
      mode === InsertionMode.IN_SELECT;
    return isPlainMode && !skipNextNewLine;
  }

  #takeMarkup(start: number): number {
    const tag = this.#tags.read(start);
    if (!tag) return this.#takeComment(start);
    this.#flushText();
    if (tag.type === Token.TokenType.START_TAG) {
      this.lastStartTagName = tag.tagName;
      this.#parser.onStartTag(tag);
    } else {
      this.#parser.onEndTag(tag);
    }
    return this.#tags.at;
  }

  #takeComment(start: number): number {
    const html = this.#html;
    if (!html.startsWith("<!--", start)) return start;
    const dataStart = start + "<!--".length;
    if (html.startsWith(">", dataStart) || html.startsWith("->", dataStart)) return start;
    COMMENT_END.lastIndex = dataStart;
    const close = COMMENT_END.exec(html);
    if (!close) return start;
    this.#flushText();
    this.#parser.onComment({ type: Token.TokenType.COMMENT, data: html.slice(dataStart, close.index), location: null });
    return close.index + close[0].length;
  }

  /** Emits the characters that parse5 has read and still holds. */
  #flushText(): void {
    if (this.currentCharacterToken) this._emitCurrentCharacterToken(null);
  }
}
