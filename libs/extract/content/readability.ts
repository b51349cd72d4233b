import { Readability } from "@mozilla/readability";
import { lazyPackage } from "../../util/lazy-package.ts";
import { type Box, isBox, type Part } from "./outline.ts";

/** What is used here of the small DOM that Readability ships for Firefox, which is far quicker than a full one. */
interface DomNode {
  childNodes: DomNode[];
  appendChild(child: DomNode): void;
  setAttribute(name: string, value: string): void;
}

interface DomDocument {
  body: DomNode;
  createElement(name: string): DomNode;
  createTextNode(text: string): DomNode;
}

const domParser = lazyPackage<new () => { parse(markup: string): DomDocument }>("@mozilla/readability/JSDOMParser.js");

/** A few seconds of work: some 100,000 elements, or 10,000 siblings. */
const MAX_STEPS = 30_000_000;
const MAX_ATTRIBUTE_LENGTH = 500;

export function isQuickToRead(page: Box): boolean {
  return stepsFor(page, 1) <= MAX_STEPS;
}

/** The runs of text that Readability takes for the article. */
export function readableRuns(page: Box, isLeftOut: (box: Box) => boolean): Set<Part> {
  const kept = new Set<Part>();
  const document = new (domParser())().parse("<html><head></head><body></body></html>");
  const runs = new Map<DomNode, Part>();
  const copy = (part: Part): DomNode => {
    if (!isBox(part)) {
      const text = document.createTextNode(part.text);
      runs.set(text, part);
      return text;
    }
    const element = document.createElement(part.name);
    if (isLeftOut(part)) return element;
    for (const name of ["class", "id", "href", "src"]) {
      const value = part.attribs[name];
      // A name such as `has-sidebar` on the box that holds the prose would make Readability throw the article away.
      const misleads = (name === "class" || name === "id") && part.proseLength > 0.9 * page.proseLength;
      if (value && !misleads) element.setAttribute(name, value.slice(0, MAX_ATTRIBUTE_LENGTH));
    }
    for (const child of part.children) element.appendChild(copy(child));
    return element;
  };
  for (const child of page.children) document.body.appendChild(copy(child));

  const collect = (node: DomNode): void => {
    const run = runs.get(node);
    if (run) kept.add(run);
    for (const child of node.childNodes) collect(child);
  };
  // With no threshold it makes one attempt. Later ones would work on a copy, whose runs are not these.
  new Readability(document, { charThreshold: -1, keepClasses: true, serializer: collect }).parse();
  return kept;
}

/** Readability rereads a node for each pair of its ancestors, and searches a node's siblings to move it. */
function stepsFor(part: Part, depth: number): number {
  if (!isBox(part)) return depth ** 2 * (1 + part.text.length / 100);
  let steps = 200 + depth ** 2 + part.children.length ** 2 / 4;
  for (const child of part.children) steps += stepsFor(child, depth + 1);
  return steps;
}
