/** Puts what a page's markup holds aside where a browser shows it: streamed parts, shadow roots and `srcdoc` frames. */
import { type ChildNode, type Element, isTag, type ParentNode } from "domhandler";
import { FRAME_MARK } from "../../model/rendering.ts";
import { groupBy } from "../../util/group-by.ts";
import { elementOf } from "./lazy-nodes.ts";
import { parseHtml } from "./parse-html.ts";
import { isHidden } from "./shown.ts";
import { isPlaceholder, StreamedParts } from "./streamed.ts";
import { contentOf, findElements, MAX_DEPTH, setChildren, type Tree, toTree } from "./tree.ts";

const XHTML = "http://www.w3.org/1999/xhtml";

/** A shadow root's view of its host: the children that no slot has taken yet, by the slot's name. */
interface Host {
  unslotted: Map<string, ChildNode[]>;
  outer: Host | undefined;
}

function isShadowRoot(node: ChildNode): node is Element {
  if (!isTag(node) || node.name !== "template") return false;
  return /^(?:open|closed)$/i.test(node.attribs.shadowrootmode ?? node.attribs.shadowroot ?? "");
}

/** The browser stores a frame's content right after it, and has then judged whether it is shown. */
function isUnreadFrame(element: Element): boolean {
  const { name, next } = element;
  if (name !== "iframe" || !element.attribs.srcdoc || (next && isTag(next) && FRAME_MARK in next.attribs)) return false;
  const { width = "", height = "", "aria-hidden": ariaHidden } = element.attribs;
  return !isHidden(element) && ariaHidden !== "true" && ![width, height].some((size) => /^[012](?:px)?$/.test(size));
}

function wrapped(name: string, attribute: string, value: string, children: ChildNode[]): Element {
  const element = elementOf(name, XHTML);
  element.attribs[attribute] = value;
  setChildren(element, children);
  return element;
}

function contentOfFrame({ attribs }: Element): Element {
  const [body] = findElements(parseHtml(attribs.srcdoc ?? "").root, ({ name }) => name === "body", 1);
  const shown = body?.children.filter(({ type }) => type !== "style" && type !== "script");
  return wrapped("div", FRAME_MARK, "about:srcdoc", shown ?? []);
}

export function compose(tree: Tree): Tree {
  const elements = tree.elements ?? [];
  const isAside = (element: Element): boolean =>
    element.name === "template" ? isShadowRoot(element) || isPlaceholder(element) : isUnreadFrame(element);
  if (!elements.some(isAside)) return tree;
  const streamed = new StreamedParts(elements);

  function place(nodes: ChildNode[], host: Host | undefined, depth: number, placed: ChildNode[] = []): ChildNode[] {
    for (const node of streamed.inPlace(nodes, MAX_DEPTH - depth)) {
      if (!isTag(node) || node.name === "template" || depth >= MAX_DEPTH) placed.push(node);
      else if (host && node.name === "slot") {
        const name = node.attribs.name ?? "";
        const assigned = host.unslotted.get(name);
        host.unslotted.delete(name);
        const content = place(assigned ?? node.children, assigned ? host.outer : host, depth + 1);
        // A slot stays, as it may be hidden, or be a panel.
        setChildren(node, content);
        placed.push(node);
      } else if (!host || node.name !== "style") {
        placed.push(node);
        if (isUnreadFrame(node)) placed.push(contentOfFrame(node));
        else fill(node, host, depth + 1);
      }
    }
    return placed;
  }

  function fill(parent: ParentNode, outer: Host | undefined, depth: number): void {
    const shadowRoot = parent.children.find(isShadowRoot);
    if (!shadowRoot) {
      setChildren(parent, place(parent.children, outer, depth));
      return;
    }
    const light = streamed
      .inPlace(parent.children, MAX_DEPTH - depth)
      .filter((node) => isTag(node) || node.type === "text");
    const slotOf = (node: ChildNode): string => (isTag(node) && node.attribs.slot) || "";
    const unslotted = groupBy(
      light.filter((node) => node !== shadowRoot),
      slotOf,
    );
    const shown = place(contentOf(shadowRoot).children, { unslotted, outer }, depth);
    // No reader sees these, but a selector still finds them.
    const rest = place([...unslotted.values()].flat(), outer, depth + 1);
    setChildren(parent, rest.some(isTag) ? [...shown, wrapped("span", "hidden", "", rest)] : shown);
  }

  fill(tree.root, undefined, 0);
  return { ...tree, ...toTree(tree.root, false) };
}
