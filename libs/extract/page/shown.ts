/** What a page's own markup says about how an element is shown. Style sheets in other files are not known. */
import { type Element, isTag, type ParentNode } from "domhandler";
import { rawTextOf } from "./text.ts";
import { findElements } from "./tree.ts";

const HIDING_STYLE =
  /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*0(?![.\d])|left\s*:\s*-\d{4})/i;
/** Parents set this too, to close the gaps between their children. */
const NO_SIZE = /font-size\s*:\s*0(?![.\d])/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none|is-hidden|invisible)(?:\s|$)/;
const SHOWING_CLASS = /(?:^|\s)(?:d-\w\w-|\w\w:)(?:block|inline|flex|grid|table)/;
const SPOKEN_CLASS = /sr-only|screen-?reader|visually-?hidden|off-?screen/i;
const STRUCK_WORD = / (?:old|was|oldprice|strike\w*|struck|crossed|line through|compare at) /;

/** The words of its class, as in " price old " for `price--old` or `priceOld`. */
export function classWords({ attribs }: Element): string {
  const words = attribs.class?.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, " ");
  return words ? ` ${words.toLowerCase()} ` : "";
}

export function isHidden(element: Element): boolean {
  const { hidden, style = "", class: classes = "", id } = element.attribs;
  if (hidden !== undefined || HIDING_STYLE.test(style)) return true;
  if (NO_SIZE.test(style) && !element.children.some(isTag)) return true;
  if ((!classes && !id) || /display\s*:/i.test(style)) return false;
  if (HIDING_CLASS.test(classes) && !SHOWING_CLASS.test(classes)) return true;
  const names = hiddenNamesAround(element);
  return names.size > 0 && (names.has(`#${id}`) || classes.split(/\s+/).some((name) => names.has(`.${name}`)));
}

export function isStruck(element: Element): boolean {
  const { name, attribs } = element;
  if (name === "del" || name === "s" || name === "strike" || attribs["data-a-strike"] === "true") return true;
  return /line-through/i.test(attribs.style ?? "") || STRUCK_WORD.test(classWords(element));
}

/** Text that only a screen reader gives. */
export function isSpokenOnly({ attribs }: Element): boolean {
  return SPOKEN_CLASS.test(attribs.class ?? "");
}

const hiddenNames = new WeakMap<ParentNode, Set<string>>();

function hiddenNamesAround(element: Element): Set<string> {
  let root: ParentNode = element;
  while (root.parent) root = root.parent;
  let names = hiddenNames.get(root);
  if (!names) {
    const sheets = findElements(root, ({ name, attribs }) => name === "style" && !/print|\(/.test(attribs.media ?? ""));
    names = namesHiddenBy(sheets.map(rawTextOf).join(""));
    hiddenNames.set(root, names);
  }
  return names;
}

/** The classes and ids that a rule of their own hides on every screen, and that no other rule shows again. */
function namesHiddenBy(sheet: string): Set<string> {
  const [hidden, shown] = [new Set<string>(), new Set<string>()];
  const open: string[] = [];
  for (const [, text = "", brace] of sheet.replace(/\/\*.*?(?:\*\/|$)/gs, "").matchAll(/([^{}]*)([{}])/gy)) {
    if (brace === "{") {
      open.push(text);
      continue;
    }
    const selectors = open.pop() ?? "";
    if (HIDING_STYLE.test(text)) {
      if (open.length === 0) for (const selector of selectors.split(",")) hidden.add(selector.trim());
    } else if (/(?:display|visibility|opacity)\s*:/i.test(text)) {
      for (const [name] of selectors.matchAll(/[.#][\w-]+/g)) shown.add(name);
    }
  }
  return new Set([...hidden].filter((name) => !shown.has(name)));
}
