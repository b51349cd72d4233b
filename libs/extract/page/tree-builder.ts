/** parse5's tree construction, fed from the bytes. Text and attributes that it need not look at stay undecoded. */
import type { Element, ParentNode } from "domhandler";
import { InsertionMode, Parser, html as spec, Token } from "parse5";
import type { Htmlparser2TreeAdapterMap } from "parse5-htmlparser2-tree-adapter";
import { noteOpenForm } from "./form-owner.ts";
import { elementOf, textNodeOf } from "./lazy-nodes.ts";
import type { Markup } from "./markup.ts";
import type { Name, TagScanner } from "./tag-scanner.ts";
import { appendChild, treeAdapter } from "./tree-adapter.ts";

const { CHARACTER, NULL_CHARACTER, WHITESPACE_CHARACTER, START_TAG, END_TAG } = Token.TokenType;
const { META } = spec.TAG_ID;
const { IN_BODY, IN_CELL, IN_SELECT } = InsertionMode;

/** What even the shortest page may spend on copies, in elements and attributes. */
const MIN_COPY_BUDGET = 10_000;
const RUN_OF_CHARACTERS = /([\t\n\f\r ]+)|(\0)|[^\t\n\f\r \0]+/y;

type Span = [start: number, end: number];

function tagIDs(names: string): Uint8Array {
  const isNamed = new Uint8Array(256);
  for (const name of names.split(" ")) isNamed[spec.getTagID(name)] = 1;
  return isNamed;
}

const IS_FORMATTING = tagIDs("a b big code em font i nobr s small strike strong tt u");
/** Their end tags do more than close them. */
const ENDS_WITH_MORE = tagIDs(
  "html head body form applet marquee object template select table caption colgroup tbody thead tfoot tr td th",
);

class StartTag implements Token.TagToken {
  readonly type = START_TAG;
  ackSelfClosing = false;
  readonly location = null;
  /** Neither has the parser asked for its attributes, which it may change, nor has it made an element of it. */
  isUntouched = true;
  #attrs: Token.Attribute[] | undefined;

  constructor(
    public tagName: string,
    public tagID: spec.TAG_ID,
    readonly selfClosing: boolean,
    readonly scanner: TagScanner,
    readonly nameEnd: number,
  ) {}

  get attrs(): Token.Attribute[] {
    if (!this.#attrs) {
      const attributes = this.scanner.attributesAt(this.nameEnd);
      this.#attrs = Object.entries(attributes).map(([name, value]) => ({ name, value }));
      this.isUntouched = false;
    }
    return this.#attrs;
  }

  has(attrs: Token.Attribute[]): boolean {
    return attrs === this.#attrs;
  }
}

/**
 * The standard copies each unclosed formatting element into every later paragraph, so that a small page can ask for
 * millions of elements. This builder stops copying when the copies outgrow the page; no text is lost.
 */
export class TreeBuilder extends Parser<Htmlparser2TreeAdapterMap> {
  /** Where the attributes of each meta tag are written. */
  readonly metaTags: Span[] = [];
  readonly #markup: Markup;
  readonly #hasNul: boolean;
  #copyBudget: number;

  constructor(markup: Markup) {
    super({ treeAdapter });
    this.#markup = markup;
    this.#hasNul = markup.bytes.includes(0);
    this.#copyBudget = MIN_COPY_BUDGET + markup.bytes.length / 4;
  }

  /** The scanner has just read the tag. */
  addStartTag({ lowerCase, tagID }: Name, scanner: TagScanner, nameEnd: number): void {
    if (tagID === META) this.metaTags.push([nameEnd, scanner.at]);
    this.onStartTag(new StartTag(lowerCase, tagID, scanner.isSelfClosing, scanner, nameEnd));
  }

  addEndTag({ lowerCase: tagName, tagID }: Name): void {
    if (this.#closesCurrent(tagName, tagID)) return;
    this.onEndTag({
      type: END_TAG,
      tagName,
      tagID,
      selfClosing: false,
      ackSelfClosing: false,
      attrs: [],
      location: null,
    });
  }

  addText(start: number, end: number): void {
    if (this.#takesAnyText()) {
      if (!this.tokenizer.inForeignNode && this.insertionMode !== IN_SELECT)
        this._reconstructActiveFormattingElements();
      this.#appendText(start, end, false);
    } else {
      this.addCharacters(this.#markup.text(start, end));
    }
  }

  /** All that is in an element such as `script` or `title`. */
  addContent(start: number, end: number, isRaw: boolean): void {
    if (this.insertionMode === InsertionMode.TEXT && !this.skipNextNewLine && !this.#hasNul) {
      this.#appendText(start, end, isRaw);
    } else {
      this.addCharacters(
        isRaw ? this.#markup.raw(start, end) : this.#markup.text(start, end).replaceAll("\0", "\ufffd"),
      );
    }
  }

  /** Hands text to parse5 in runs of one kind, for as long as the kinds are treated differently. */
  addCharacters(text: string): void {
    let at = 0;
    while (at < text.length && !this.#takesAnyText()) {
      RUN_OF_CHARACTERS.lastIndex = at;
      const [chars = "", blank, nul] = RUN_OF_CHARACTERS.exec(text) ?? [];
      at += chars.length;
      this._processToken({
        type: blank ? WHITESPACE_CHARACTER : nul ? NULL_CHARACTER : CHARACTER,
        chars,
        location: null,
      });
    }
    if (at < text.length) this.onCharacter({ type: CHARACTER, chars: text.slice(at), location: null });
  }

  /** Whether white space and other characters have the same effect just now. */
  #takesAnyText(): boolean {
    if (this.framesetOk || this.skipNextNewLine || this.#hasNul) return false;
    const mode = this.insertionMode;
    return mode === IN_BODY || mode === IN_CELL || mode === IN_SELECT || this.tokenizer.inForeignNode;
  }

  #appendText(start: number, end: number, isRaw: boolean): void {
    const parent = this.openElements.currentTmplContentOrNode;
    const node = textNodeOf(this.#markup, start, end, isRaw);
    const last = parent.children.at(-1);
    if (last?.type === "text") last.data += node.data;
    else appendChild(parent, node);
  }

  /** Nearly every end tag is that of the current element, and then all of the standard's steps come down to these. */
  #closesCurrent(name: string, tagID: spec.TAG_ID): boolean {
    const { openElements, activeFormattingElements: formatting, insertionMode: mode } = this;
    const current = openElements.current as Element;
    if ((mode !== IN_BODY && mode !== IN_CELL) || this.currentNotInHTML) return false;
    if (current.name !== name || ENDS_WITH_MORE[tagID]) return false;
    if (IS_FORMATTING[tagID]) {
      const { newest } = formatting;
      if (!newest || !("element" in newest) || newest.element !== current) return false;
      formatting.removeEntry(newest);
    }
    this.skipNextNewLine = false;
    this.currentToken = null;
    openElements.pop();
    return true;
  }

  override _appendElement(token: Token.TagToken, namespace: spec.NS): void {
    if (isUntouched(token)) this.#attach(token, namespace);
    else super._appendElement(token, namespace);
  }

  override _insertElement(token: Token.TagToken, namespace: spec.NS): void {
    if (isUntouched(token)) this.openElements.push(this.#attach(token, namespace), token.tagID);
    else super._insertElement(token, namespace);
  }

  #attach(token: StartTag, namespace: spec.NS): Element {
    token.isUntouched = false;
    const element = elementOf(token.tagName, namespace, token.scanner, token.nameEnd);
    if (this.formElement) noteOpenForm(element, this.formElement);
    if (this.fosterParentingEnabled) this._attachElementToTree(element, null, this._getInsertionLocation());
    else appendChild(this.openElements.currentTmplContentOrNode, element);
    return element;
  }

  override _reconstructActiveFormattingElements(): void {
    if (this.#copyBudget > 0) super._reconstructActiveFormattingElements();
  }

  override _createElement(name: string, namespace: spec.NS, attrs: Token.Attribute[], parent: ParentNode): Element {
    const isWrittenHere = this.currentToken instanceof StartTag && this.currentToken.has(attrs);
    if (!isWrittenHere) this.#copyBudget -= 1 + attrs.length;
    const element = super._createElement(name, namespace, isWrittenHere || this.#copyBudget > 0 ? attrs : [], parent);
    if (this.formElement) noteOpenForm(element, this.formElement);
    return element;
  }
}

function isUntouched(token: Token.TagToken): token is StartTag {
  return token instanceof StartTag && token.isUntouched;
}
