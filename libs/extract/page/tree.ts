import { type ChildNode, type Document, type Element, isTag, type ParentNode } from "domhandler";

/** Browsers put everything below this many levels of elements side by side. */
export const MAX_DEPTH = 512;

export interface Tree {
  root: Document;
  /** How many levels of elements it had when it was built. */
  depth: number;
  /** Whether the case of names matters. */
  xmlMode: boolean;
  /** What a search from the root reaches, in document order. Null once the tree may have been changed. */
  elements: Element[] | null;
  /** Of HTML: the attributes of its meta tags as they were written, in Latin-1. */
  metaMarkup?: () => string;
}

const NOTHING_INHERITED = Object.create(null);

/** An object in which `constructor` and `__proto__` are ordinary names. `Object.create(null)` would be a slow one. */
export function emptyAttributes(): Record<string, string> {
  return Object.create(NOTHING_INHERITED);
}

/** The node itself or, for a template, the fragment that holds its content, which no search from outside reaches. */
export function contentOf(node: ParentNode): ParentNode {
  const first = node.children[0];
  return first?.type === "root" ? first : node;
}

/** The elements under a node that pass a test, in document order. */
export function findElements(root: ParentNode, test: (element: Element) => boolean, limit = Infinity): Element[] {
  const found: Element[] = [];
  const search = (nodes: ChildNode[]): void => {
    for (const node of nodes) {
      if (!isTag(node)) continue;
      if (test(node)) found.push(node);
      if (found.length < limit) search(node.children);
      if (found.length === limit) return;
    }
  };
  search(contentOf(root).children);
  return found;
}

/** As `findElements`. Most searches start at the root, and a list is much quicker to go through than a tree. */
export function searchTree(
  { root, elements }: Tree,
  scope: ParentNode,
  test: (element: Element) => boolean,
  limit = Infinity,
): Element[] {
  if (scope !== root || !elements) return findElements(scope, test, limit);
  const found: Element[] = [];
  for (const element of elements) if (test(element) && found.push(element) === limit) break;
  return found;
}

export function childElements(parent: ParentNode, ...names: string[]): Element[] {
  return parent.children.filter(isTag).filter((child) => names.includes(child.name));
}

export function nextElement({ next }: Element): Element | undefined {
  while (next && !isTag(next)) next = next.next;
  return next ?? undefined;
}

export function hasClass({ attribs }: Element, name: string): boolean {
  return attribs.class?.split(/\s+/).includes(name) ?? false;
}

/** Takes in a parser's result, and flattens what lies past `MAX_DEPTH`. Every recursive walk, cheerio's too, relies on that. */
export function toTree(root: Document, xmlMode: boolean): Tree {
  const elements: Element[] = [];
  return { root, depth: survey(root, 0, elements), xmlMode, elements };
}

/** Gives the depth that is reached under a node, and adds the elements outside templates to `list`. */
function survey(parent: ParentNode, depth: number, list: Element[]): number {
  const content = contentOf(parent);
  const reached = content === parent ? list : [];
  if (depth === MAX_DEPTH) {
    flattenUnder(content);
    for (const child of content.children) if (isTag(child)) reached.push(child);
    return depth;
  }
  let deepest = depth;
  for (let child = content.children[0] ?? null; child; child = child.next) {
    if (!isTag(child)) continue;
    reached.push(child);
    deepest = Math.max(deepest, child.children.length > 0 ? survey(child, depth + 1, reached) : depth + 1);
  }
  return deepest;
}

/** Makes every element under a node its child, in document order. Each keeps its own text. */
function flattenUnder(parent: ParentNode): void {
  const flat: ChildNode[] = [];
  const waiting = parent.children.toReversed();
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    flat.push(node);
    if (!isTag(node)) continue;
    const content = contentOf(node);
    for (const inner of content.children.filter(isTag).reverse()) waiting.push(inner);
    setChildren(
      content,
      content.children.filter((inner) => !isTag(inner)),
    );
  }
  setChildren(parent, flat);
}

export function setChildren(parent: ParentNode, children: ChildNode[]): void {
  parent.children = children;
  for (const [index, child] of children.entries()) {
    child.parent = parent;
    child.prev = children[index - 1] ?? null;
    child.next = children[index + 1] ?? null;
  }
}
