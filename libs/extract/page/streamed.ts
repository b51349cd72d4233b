/** React sends a slow part late, in a hidden element, with a script that moves it to a placeholder. */
import { type ChildNode, type Element, isComment, isTag } from "domhandler";
import { rawTextOf } from "./text.ts";

/** `$RC` and `$RR` complete a boundary, and name it first. `$RS` completes a segment, and names its placeholder last. */
const INSTRUCTION = /\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']/g;
const PLACEHOLDER_ID = /[BP]:[\da-f]+$/;

export function isPlaceholder(element: Element): boolean {
  return element.name === "template" && PLACEHOLDER_ID.test(element.attribs.id ?? "");
}

/** Pairs of a placeholder's id and its segment's. With React's external runtime, they are attributes. */
function movesOf(element: Element): [string, string][] {
  if (element.name === "script") {
    const calls = rawTextOf(element).matchAll(INSTRUCTION);
    return Array.from(calls, ([, kind, first = "", last = ""]) => (kind === "S" ? [last, first] : [first, last]));
  }
  if (element.name !== "template") return [];
  const { "data-bid": boundary, "data-pid": placeholder = boundary, "data-sid": segment } = element.attribs;
  return placeholder && segment ? [[placeholder, segment]] : [];
}

/** The index of the comment that closes the boundary whose placeholder is at `start`. Boundaries nest. */
function endOfFallback(nodes: ChildNode[], start: number): number {
  let open = 1;
  for (let at = start; at < nodes.length; at++) {
    const node = nodes[at];
    if (!node || !isComment(node)) continue;
    if (/^\$[?!~]?$/.test(node.data)) open += 1;
    else if (node.data === "/$" && --open === 0) return at;
  }
  return nodes.length;
}

export class StreamedParts {
  readonly #segments = new Map<string, Element>();
  readonly #wrappers = new Set<ChildNode>();

  constructor(elements: Element[]) {
    if (!elements.some(isPlaceholder)) return;
    const byId = new Map(elements.map((element) => [element.attribs.id, element]));
    for (const [placeholder, id] of elements.flatMap(movesOf)) {
      const segment = byId.get(id);
      if (!segment || !byId.has(placeholder) || this.#wrappers.has(segment)) continue;
      this.#segments.set(placeholder, segment);
      this.#wrappers.add(segment);
    }
  }

  /** Some siblings, with each segment in the place of its placeholder and of what was shown meanwhile. */
  inPlace(nodes: ChildNode[], depthLeft: number, placed: ChildNode[] = []): ChildNode[] {
    if (this.#wrappers.size === 0) return nodes;
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at];
      if (!node || this.#wrappers.has(node)) continue;
      const id = isTag(node) && isPlaceholder(node) ? (node.attribs.id ?? "") : "";
      const segment = depthLeft > 0 && this.#segments.get(id);
      if (!segment) {
        placed.push(node);
        continue;
      }
      this.#segments.delete(id);
      this.inPlace(segment.children, depthLeft - 1, placed);
      if (/B:\w+$/.test(id)) at = endOfFallback(nodes, at) - 1;
    }
    return placed;
  }
}
