/** Panels that a reader opens with a click, of accordions and tabs, are content. Menus and dialogues are not. */
import { type Element, isTag, isText, type ParentNode } from "domhandler";
import { rawTextOf, UNSEEN } from "../page/text.ts";
import { findElements, hasClass, nextElement } from "../page/tree.ts";

const POP_UP_ROLE = /^(?:menu|menubar|menuitem|listbox|combobox|dialog|alertdialog|tooltip|navigation|search)$/;
const PANEL_CLASS =
  /(?:accordion|collapsible|faq|spoiler|toggle)[-_]*(?:item[-_]*)?(?:body|content|panel|answer|collapse)|\btabs?[-_]*(?:pane|content)/i;
const SAYS_NOTHING =
  /^\W*(?:(?:read|show|see|view|load) (?:more|less|all)\b.{0,20}|more|less|expand|collapse|toggle)?\W*$/i;
/** How far above a list of tabs its panels are looked for, and above a control its heading or menu. */
const NEAR = 4;
const MAX_NAME_LENGTH = 300;

export interface Folds {
  /** Each with the name of its tab, if it has one. */
  panels: Map<Element, string>;
  /** A `title` is read as text. A `tab` is left out, since its name now heads its panel. */
  controls: Map<Element, "title" | "tab">;
}

const toggleOf = ({ attribs }: Element): string => attribs["data-bs-toggle"] ?? attribs["data-toggle"] ?? "";
const nameOf = (element: Element): string => rawTextOf(element).replace(/\s+/g, " ").trim();
const isSelected = (tab: Element | undefined): boolean => tab?.attribs["aria-selected"] === "true";
const isTab = (element: Element): boolean => element.attribs.role === "tab" || /^(?:tab|pill)$/.test(toggleOf(element));
const isTabList = (element: Element): boolean =>
  element.attribs.role === "tablist" || hasClass(element, "tabbed-labels");
const isTabPanel = (element: Element): boolean =>
  element.attribs.role === "tabpanel" || hasClass(element, "tabbed-block");

function ancestorsOf({ parent }: Element, most = NEAR): Element[] {
  return parent && isTag(parent) && most > 0 ? [parent, ...ancestorsOf(parent, most - 1)] : [];
}

function isControl(element: Element): boolean {
  const { "aria-haspopup": popUp = "false", "aria-expanded": expanded, role = "" } = element.attribs;
  if (isTab(element)) return true;
  if (expanded === undefined && toggleOf(element) !== "collapse") return false;
  if (popUp !== "false" || POP_UP_ROLE.test(role) || /dropdown|modal|popover/.test(toggleOf(element))) return false;
  return element.name !== "summary" && !ancestorsOf(element).some(({ name }) => name === "nav");
}

function targetsOf({ attribs }: Element): string[] {
  const selector = attribs["data-bs-target"] ?? attribs["data-target"] ?? attribs.href ?? "";
  return attribs["aria-controls"]?.split(/\s+/) ?? (/^#./.test(selector) ? [selector.slice(1)] : []);
}

/** Characters under an element, and how many of them are in links and buttons. */
type Size = [all: number, inWidgets: number];

/** Each element is measured once, however panels nest. */
function sizeOf(element: Element, known: Map<Element, Size>): Size {
  const size = known.get(element) ?? [0, 0];
  if (known.has(element) || UNSEEN.has(element.name)) return size;
  for (const child of element.children) {
    const [all, inWidgets] = isTag(child) ? sizeOf(child, known) : [isText(child) ? child.data.trim().length : 0, 0];
    size[0] += all;
    size[1] += inWidgets;
  }
  if (/^(?:a|button|label|select)$/.test(element.name)) size[1] = size[0];
  known.set(element, size);
  return size;
}

/** Not a list of links or buttons, and not a form. */
function isReadable(panel: Element, [all, inWidgets]: Size): boolean {
  return (
    !POP_UP_ROLE.test(panel.attribs.role ?? "") && !/^(?:nav|form|dialog)$/.test(panel.name) && 2 * inWidgets < all
  );
}

function looksFolded({ attribs }: Element): boolean {
  const { style = "", class: classes = "", "aria-hidden": ariaHidden } = attribs;
  return "hidden" in attribs || ariaHidden === "true" || /display\s*:\s*none/.test(style) || PANEL_CLASS.test(classes);
}

function outermost(root: ParentNode, test: (element: Element) => boolean): Element[] {
  return root.children.filter(isTag).flatMap((child) => (test(child) ? child : outermost(child, test)));
}

/** Tabs that name no panel go with the panels near them, in order. */
function pairByOrder(list: Element): [tab: Element, panel: Element][] {
  const tabs = outermost(list, (element) => isTab(element) || element.name === "label");
  for (const ancestor of ancestorsOf(list)) {
    const found = outermost(ancestor, (element) => isTabPanel(element) || isTabList(element));
    const after = found.slice(found.indexOf(list) + 1);
    const end = after.findIndex(isTabList);
    const panels = end < 0 ? after : after.slice(0, end);
    if (panels.length === tabs.length) return tabs.map((tab, index) => [tab, panels[index] as Element]);
    if (panels.length > 0) break;
  }
  return [];
}

/** Bounds the work on a page that is made of little else. */
const MAX_UNNAMED_TAB_LISTS = 200;

export function foldsOf(root: ParentNode): Folds {
  const folds: Folds = { panels: new Map(), controls: new Map() };
  const sizes = new Map<Element, Size>();
  const pair = (control: Element, panel: Element): void => {
    const isWrapper = sizeOf(control, sizes)[0] > MAX_NAME_LENGTH || ancestorsOf(panel).includes(control);
    if (folds.controls.get(control) === "tab") return;
    const name = isWrapper ? "" : nameOf(control);
    if (!isWrapper && (isTab(control) || control.name === "label")) {
      const isNamed = folds.panels.get(panel) && !isSelected(control);
      if (!isNamed && sizeOf(panel, sizes)[0] > 0) folds.panels.set(panel, name);
      folds.controls.set(control, "tab");
    } else if (isReadable(panel, sizeOf(panel, sizes))) {
      folds.panels.set(panel, folds.panels.get(panel) ?? "");
      if (!SAYS_NOTHING.test(name)) folds.controls.set(control, "title");
    }
  };

  // A panel goes with the last control before it, since ids repeat where shadow roots and frames were joined.
  const byTarget = new Map<string, Element>();
  const byId = new Map<string, Element>();
  const passed = new Map<string, Element>();
  const lists: Element[] = [];
  for (const element of findElements(root, () => true)) {
    const { id = "", "aria-labelledby": label = "", class: classes = "" } = element.attribs;
    const control = byTarget.get(id) ?? (/region|tabpanel/.test(element.attribs.role ?? "") && byId.get(label));
    if (control) pair(control, element);
    else if (PANEL_CLASS.test(classes) && isReadable(element, sizeOf(element, sizes)))
      folds.panels.set(element, folds.panels.get(element) ?? "");
    if (control) byTarget.delete(id);
    else if (id) passed.set(id, element);
    if (isTabList(element)) lists.push(element);
    if (!isControl(element)) continue;
    if (id) byId.set(id, element);
    const targets = targetsOf(element).filter(Boolean);
    for (const target of targets) {
      // As with a "Read more" under the text that it opens.
      const earlier = passed.get(target);
      if (earlier) pair(element, earlier);
      // Several tabs may share one panel, which then shows the selected one.
      else if (!isSelected(byTarget.get(target))) byTarget.set(target, element);
    }
    if (targets.length > 0 || isTab(element)) continue;
    const beside = [element, ...ancestorsOf(element, 1)].map(nextElement).find(Boolean);
    if (beside && looksFolded(beside)) pair(element, beside);
  }
  const unnamed = lists.filter((list) => !findElements(list, (tab) => folds.controls.has(tab), 1).length);
  for (const list of unnamed.slice(0, MAX_UNNAMED_TAB_LISTS))
    for (const [tab, panel] of pairByOrder(list)) pair(tab, panel);
  return folds;
}
