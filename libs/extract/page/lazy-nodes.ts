/**
 * cheerio's nodes, but they decode their attributes or their text only when that is first read. Most of a page never is.
 * They take domhandler's methods and skip its constructors, which would assign to those very members.
 */
import { type ChildNode, Element, type ParentNode, Text } from "domhandler";
import { OPEN_FORM } from "./form-owner.ts";
import type { Markup } from "./markup.ts";
import type { TagScanner } from "./tag-scanner.ts";
import { emptyAttributes } from "./tree.ts";

/** Each of these reads the whole tag, which may be huge. */
const MAX_LONE_READS = 4;

class LazyElement {
  parent: ParentNode | null = null;
  prev: ChildNode | null = null;
  next: ChildNode | null = null;
  children: ChildNode[] = [];
  readonly type: string;
  // Few elements have these, but all must have one shape: past four kinds of node, V8 slows every access to any.
  "x-attribsNamespace": Record<string, string> | undefined = undefined;
  "x-attribsPrefix": Record<string, string> | undefined = undefined;
  [OPEN_FORM]: Element | undefined = undefined;
  #attribs: Record<string, string> | null = null;
  readonly #scanner: TagScanner | null;
  readonly #start: number;
  /** The attribute that was last read alone. Selectors ask for the same one again and again. */
  #readName = "";
  #readValue: string | undefined;
  #loneReads = 0;

  constructor(
    public name: string,
    public namespace: string,
    scanner: TagScanner | null,
    start: number,
  ) {
    this.type = name === "script" || name === "style" ? name : "tag";
    this.#scanner = scanner;
    this.#start = start;
  }

  get attribs(): Record<string, string> {
    this.#attribs ??= this.#scanner?.attributesAt(this.#start) ?? emptyAttributes();
    return this.#attribs;
  }

  set attribs(attribs: Record<string, string>) {
    this.#attribs = attribs;
  }

  static attributeOf(element: Element, name: string): string | undefined {
    if (!(#scanner in element)) return element.attribs[name];
    const lazy: LazyElement = element;
    if (lazy.#attribs || !lazy.#scanner || lazy.#loneReads === MAX_LONE_READS) return lazy.attribs[name];
    if (lazy.#readName !== name) {
      lazy.#loneReads += 1;
      lazy.#readName = name;
      lazy.#readValue = lazy.#scanner.attributeAt(lazy.#start, name);
    }
    return lazy.#readValue;
  }
}

class LazyText {
  parent: ParentNode | null = null;
  prev: ChildNode | null = null;
  next: ChildNode | null = null;
  readonly type = "text";
  #content: string | Markup;
  readonly #start: number;
  readonly #end: number;
  readonly #isRaw: boolean;

  constructor(content: string | Markup, start: number, end: number, isRaw: boolean) {
    this.#content = content;
    this.#start = start;
    this.#end = end;
    this.#isRaw = isRaw;
  }

  get data(): string {
    if (typeof this.#content !== "string") {
      const markup = this.#content;
      this.#content = this.#isRaw ? markup.raw(this.#start, this.#end) : markup.text(this.#start, this.#end);
    }
    return this.#content;
  }

  set data(data: string) {
    this.#content = `${data}`;
  }
}

Object.setPrototypeOf(LazyElement.prototype, Element.prototype);
Object.setPrototypeOf(LazyText.prototype, Text.prototype);

/** As `element.attribs[name]`, but it decodes no other attribute. */
export const { attributeOf } = LazyElement;

/** With a scanner, its attributes are those that are written from `start` on. */
export function elementOf(name: string, namespace: string, scanner: TagScanner | null = null, start = 0): Element {
  return new LazyElement(name, namespace, scanner, start) as unknown as Element;
}

/** The text itself, or the place where it is written. Raw text has no references. */
export function textNodeOf(content: string | Markup, start = 0, end = 0, isRaw = false): Text {
  return new LazyText(content, start, end, isRaw) as unknown as Text;
}
