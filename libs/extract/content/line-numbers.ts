/** Highlighters number the lines of code in elements of their own: at the start of each line, or in a gutter beside it. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { textOf } from "../page/text.ts";
import { childElements, findElements, nextElement } from "../page/tree.ts";

const GUTTER =
  /line[-_]?(?:nos?\b|nr\b|num)|lineno|(?<!no-)gutter|numbering|(?:crayon|highlighter)-nums|(?:^|[\s_-])(?:ln[rt]?|lnum|gl|blob-num|ln-n\w*)(?:\s|$)/i;
/** What keeps a number out of a selection, or apart from its line, where no class names it. */
const SET_ASIDE = /user-select\s*:\s*none|(?:padding|margin)-right\s*:|\b(?:select-none|unselectable|no-?select)\b/i;
const CODE = /\b(?:code|highlight(?:er)?\b|syntax|hljs|chroma\b|fragment\b|blob|crayon)/i;
/** How far above a gutter its listing is looked for. */
const NEAR = 3;
/** A listing's wrapper holds little but the code, its gutter, a title and a button. */
const MAX_SIBLINGS = 12;

const isCode = ({ name, attribs }: Element): boolean =>
  name === "pre" || name === "code" || CODE.test(attribs.class ?? "");
const isGutter = ({ attribs }: Element): boolean => GUTTER.test(attribs.class ?? "") || "data-line-number" in attribs;
const holdsOnlyNumbers = (element: Element): boolean => /^(?:\d[\d ]*[.:|]?)?$/.test(textOf(element, true));
const holds = (root: ParentNode, test: (element: Element) => boolean) => findElements(root, test, 1).length > 0;

function isUnder({ parent }: Element, test: (element: Element) => boolean, levels: number): boolean {
  return levels > 0 && !!parent && isTag(parent) && (test(parent) || isUnder(parent, test, levels - 1));
}

export function isLineNumber(element: Element, isInCode: boolean): boolean {
  const { name, attribs } = element;
  if (name === "td" || name === "th" || name === "code") return false;
  const isNamed = GUTTER.test(attribs.class ?? "");
  if (isInCode) {
    const isSetAside = attribs["aria-hidden"] === "true" || SET_ASIDE.test(`${attribs.style} ${attribs.class}`);
    // A wrapper of code may be named for its numbers too, and its code may be a number.
    if (isNamed) return holdsOnlyNumbers(element) && !holds(element, (inner) => inner.name === "code");
    return isSetAside && /\d/.test(textOf(element, true)) && holdsOnlyNumbers(element);
  }
  if (!isNamed || !holdsOnlyNumbers(element) || holds(element, (inner) => /^(?:code|img)$/.test(inner.name)))
    return false;
  // A `pre` with such a name asks a script for numbers, unless it stands before the code.
  if (name === "pre") return nextElement(element)?.name === "pre";
  const siblings = element.parent?.children ?? [];
  const isBesideCode = siblings.length <= MAX_SIBLINGS && siblings.some((node) => isTag(node) && node.name === "pre");
  return isBesideCode || isUnder(element, isCode, NEAR);
}

/** The cells that hold the code, if a table is a listing with a gutter: one cell for all of it, or one for each line. */
export function codeCellsOf(table: Element): Element[] | undefined {
  const rows = [table, ...childElements(table, "tbody")].flatMap((group) => childElements(group, "tr"));
  if (rows.length === 0 || childElements(table, "thead").some((head) => !isGutterHead(head))) return undefined;
  const found: Element[] = [];
  for (const row of rows) {
    const gutters = childElements(row, "td", "th");
    const [first, code] = [gutters[0], gutters.pop()];
    if (!first || !code || first === code || !gutters.every(holdsOnlyNumbers)) return undefined;
    const isNamed = isGutter(first) || holds(first, isGutter);
    const isListing = isNamed
      ? isCode(code) || isCode(table) || holds(code, isCode) || isUnder(table, isCode, NEAR)
      : rows.length === 1 && holds(code, ({ name }) => name === "pre") && countsLines(first);
    if (!isListing) return undefined;
    found.push(code);
  }
  return found;
}

/** A diff's header is for screen readers. */
function isGutterHead({ attribs }: Element): boolean {
  return "hidden" in attribs || /sr-only/.test(attribs.class ?? "");
}

function countsLines(cell: Element): boolean {
  const numbers = textOf(cell, true).split(" ").map(Number);
  const isColumn = numbers.length > 1 || holds(cell, ({ name }) => name === "pre");
  return isColumn && numbers.every((number, index) => number === (numbers[0] ?? 0) + index);
}
