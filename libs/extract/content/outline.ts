import { type Element, isTag, type ParentNode } from "domhandler";
import { findElements } from "../page/tree.ts";
import { type Folds, foldsOf } from "./folds.ts";
import { type Formula, formulaOf, splitAtFormulas, typesetsText } from "./formulas.ts";
import { fragmentOf } from "./heading-fragments.ts";
import { codeCellsOf, isLineNumber } from "./line-numbers.ts";

/** An element of the outline: a copy of what a reader sees of a page, which the rules may cut as they like. */
export interface Box {
  name: string;
  attribs: Record<string, string>;
  parent: Box | null;
  children: Part[];
  /** The words of its class and id, in lower case and set apart by spaces. */
  label: string;
  /** Characters under it, white space aside. These counts are as of the last `measure`. */
  length: number;
  linkLength: number;
  /** Characters directly in it, outside its child boxes. */
  ownLength: number;
  /** Characters in runs of text that are long enough to be sentences, outside links. */
  proseLength: number;
  /** It belongs with the article, but not to its running text: a headline or a caption. */
  isDisplay: boolean;
  /** A note or warning, which is kept whole. */
  isCallout: boolean;
  /** Of a heading: the id that leads to it. */
  fragment: string | undefined;
}

export interface Run {
  text: string;
}

export type Part = Box | Run;

export function namesIn(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

const UNSEEN = namesIn(`head title script style noscript template iframe noembed noframes object embed svg canvas audio
  video map select datalist textarea input annotation annotation-xml rp`);
const BLOCKS = namesIn(`address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre search section
  summary table tbody td tfoot th thead tr ul`);
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const FOR_SCREEN_READERS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
const MIN_PROSE_RUN = 60;
/** Ideographs say in one character what an alphabet says in about three. */
const DENSE_SCRIPT = /[\u3040-\u9fff\uac00-\ud7af]/g;

const TABLE_ROLES = new Map([
  ["table", "table"],
  ["grid", "table"],
  ["treegrid", "table"],
  ["caption", "caption"],
  ["row", "tr"],
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
]);

/** What is known of the page, and of the elements around the one that is being copied. */
interface Setting {
  folds: Folds;
  hasTexInText: boolean;
  isInCode?: boolean;
}

export function outlineOf(root: ParentNode): Box {
  const top = boxOf("body", {}, null);
  copyChildren(root, top, { folds: foldsOf(root), hasTexInText: typesetsText(root) });
  return measure(top);
}

function copyChildren(source: ParentNode, box: Box, setting: Setting): void {
  for (const node of source.children) {
    // A page that is hidden as a whole is waiting for its script to show it.
    if (isTag(node)) (node.name === "html" || node.name === "body" ? copyChildren : copyElement)(node, box, setting);
    if (node.type !== "text") continue;
    for (const piece of setting.hasTexInText && !setting.isInCode ? splitAtFormulas(node.data) : [node.data]) {
      if (typeof piece === "string") box.children.push({ text: piece });
      else addFormula(box, piece);
    }
  }
}

function copyElement(element: Element, parent: Box, setting: Setting): void {
  const { name } = element;
  const { folds, isInCode = false } = setting;
  if (folds.controls.get(element) === "tab" || (isHidden(element) && !folds.panels.has(element))) return;
  const formula = isInCode && name === "span" ? undefined : formulaOf(element);
  const codeCells = name === "table" && codeCellsOf(element);
  if (formula) addFormula(parent, formula);
  else if (codeCells) addListing(parent, codeCells, setting);
  else if (!UNSEEN.has(name) && !isLineNumber(element, isInCode)) addBox(element, parent, setting);
}

function addBox(element: Element, parent: Box, setting: Setting): void {
  const { name, attribs } = element;
  const { folds } = setting;
  // An element with the role of a table, or of a part of one, is read as that element.
  const standsFor = TABLE_ROLES.get(attribs.role ?? "");
  let box =
    folds.controls.has(element) && !standsFor ? titleBox(element, parent) : boxOf(standsFor ?? name, attribs, parent);
  parent.children.push(box);
  if (name === "a" && attribs.href && (standsFor === "td" || standsFor === "th"))
    box = addTo(box, "a", { href: attribs.href });
  if (isHeading(box)) box.fragment = fragmentOf(element);
  const tabName = folds.panels.get(element);
  if (tabName) addTo(addTo(box, "p"), "strong").children.push({ text: tabName });
  copyChildren(element, box, name === "pre" || name === "code" ? { ...setting, isInCode: true } : setting);
}

/** On one line, and so without TeX's comments, which end with theirs. */
function addFormula(parent: Box, { tex, isBlock }: Formula): void {
  const text = tex
    .replace(/(?<!\\)%.*\n/g, " ")
    .replace(/\s+/g, " ")
    .trim();
  if (text) addTo(parent, "math", isBlock ? { display: "block" } : {}).children.push({ text });
}

function addListing(parent: Box, cells: Element[], setting: Setting): void {
  const isPreformatted =
    cells.length === 1 && cells.some((cell) => findElements(cell, ({ name }) => name === "pre", 1)[0]);
  const listing = addTo(parent, isPreformatted ? "div" : "pre");
  for (const cell of cells) copyChildren(cell, addTo(listing, "div"), { ...setting, isInCode: true });
}

/** The button or link that opens a panel is its title. */
function titleBox({ name, attribs }: Element, parent: Box): Box {
  if (name !== "button" && name !== "a") return boxOf(name, attribs, parent);
  return boxOf(isBlock(parent) && !/^(?:h\d|p|dt|th|li)$/.test(parent.name) ? "p" : "span", {}, parent);
}

function addTo(parent: Box, name: string, attribs: Record<string, string> = {}): Box {
  const child = boxOf(name, attribs, parent);
  parent.children.push(child);
  return child;
}

function isHidden({ name, attribs }: Element): boolean {
  if (name === "dialog") return !("open" in attribs);
  if (attribs.role === "tabpanel" || attribs.hidden === "until-found") return false;
  return "hidden" in attribs || HIDING_STYLE.test(attribs.style ?? "") || FOR_SCREEN_READERS.test(attribs.class ?? "");
}

function boxOf(name: string, attribs: Record<string, string>, parent: Box | null): Box {
  const label = `${attribs.class ?? ""} ${attribs.id ?? ""}`
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z]+/g, " ")
    .toLowerCase();
  return {
    name,
    attribs,
    parent,
    children: [],
    label,
    length: 0,
    linkLength: 0,
    ownLength: 0,
    proseLength: 0,
    isDisplay: false,
    isCallout: false,
    fragment: undefined,
  };
}

export function measure(box: Box): Box {
  box.length = box.ownLength = box.linkLength = box.proseLength = 0;
  for (const child of box.children) {
    if (!isBox(child)) {
      box.ownLength += lengthOf(child.text);
      continue;
    }
    measure(child);
    box.length += child.length;
    box.linkLength += child.linkLength;
    box.proseLength += child.proseLength;
  }
  box.length += box.ownLength;
  if (box.ownLength >= MIN_PROSE_RUN) box.proseLength += box.ownLength;
  if (box.name === "a" && "href" in box.attribs) [box.linkLength, box.proseLength] = [box.length, 0];
  return box;
}

function lengthOf(text: string): number {
  const letters = text.replace(/\s+/g, "");
  const alphabetic = letters.replace(DENSE_SCRIPT, "").length;
  return alphabetic + 3 * (letters.length - alphabetic);
}

export function isBox(part: Part): part is Box {
  return "children" in part;
}

export function isBlock(box: Box): boolean {
  return BLOCKS.has(box.name);
}

export function isHeading(box: Box): boolean {
  return /^h[1-6]$/.test(box.name);
}

export function linkShare(box: Box): number {
  return box.length === 0 ? 0 : box.linkLength / box.length;
}

export function textIn(part: Part): string {
  if (!isBox(part)) return part.text;
  return part.name === "br" ? "\n" : part.children.map(textIn).join("");
}

/** The outermost boxes under one that pass a test, in order. */
export function boxesIn(box: Box, test: (box: Box) => boolean, found: Box[] = []): Box[] {
  for (const child of box.children) {
    if (!isBox(child)) continue;
    if (test(child)) found.push(child);
    else boxesIn(child, test, found);
  }
  return found;
}

/** A box, its parent, and so on to the top. */
export function lineageOf(box: Box): Box[] {
  const lineage = [];
  for (let at: Box | null = box; at; at = at.parent) lineage.push(at);
  return lineage;
}

/** Takes out the boxes that pass a test. What is inside code is never judged, as highlighters use any class name. */
export function cut(box: Box, isUnwanted: (box: Box) => boolean, isSheltered?: (box: Box) => boolean): Box {
  const cutUnder = (parent: Box): void => {
    if (parent.name === "pre" || parent.name === "code" || isSheltered?.(parent)) return;
    parent.children = parent.children.filter((child) => !isBox(child) || !isUnwanted(child));
    for (const child of parent.children) if (isBox(child)) cutUnder(child);
  };
  cutUnder(box);
  return measure(box);
}
