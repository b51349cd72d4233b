import type { Element, ParentNode } from "domhandler";
import { Parser, type html as spec, type Token } from "parse5";
import type { Htmlparser2TreeAdapterMap } from "parse5-htmlparser2-tree-adapter";
import { noteOpenForm } from "./form-owner.ts";
import { SlicingTokenizer } from "./tokenizer.ts";
import { type Tree, toTree } from "./tree.ts";
import { treeAdapter } from "./tree-adapter.ts";

/** What even the shortest page may spend on copies, in elements and attributes. */
const MIN_COPY_BUDGET = 10_000;

/** Builds the tree that a browser builds. */
export function parseHtml(source: string): Tree {
  const html = source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source;
  const parser = new BoundedParser(MIN_COPY_BUDGET + html.length / 4);
  if (!html.includes("\0")) parser.tokenizer = new SlicingTokenizer(parser, html);
  parser.tokenizer.write(html, true);
  return toTree(parser.document, false);
}

/**
 * The standard copies each unclosed formatting element into every later paragraph, so that a small page can ask for
 * millions of elements. This parser stops copying when the copies outgrow the page; no text is lost.
 */
class BoundedParser extends Parser<Htmlparser2TreeAdapterMap> {
  #copyBudget: number;

  constructor(copyBudget: number) {
    super({ treeAdapter });
    this.#copyBudget = copyBudget;
  }

  override _reconstructActiveFormattingElements(): void {
    if (this.#copyBudget > 0) super._reconstructActiveFormattingElements();
  }

  override _createElement(name: string, namespace: spec.NS, attrs: Token.Attribute[], parent: ParentNode): Element {
    const isWrittenHere = this.currentToken && "attrs" in this.currentToken && this.currentToken.attrs === attrs;
    if (!isWrittenHere) this.#copyBudget -= 1 + attrs.length;
    const element = super._createElement(name, namespace, isWrittenHere || this.#copyBudget > 0 ? attrs : [], parent);
    if (this.formElement) noteOpenForm(element, this.formElement);
    return element;
  }
}
