import type { Document } from "domhandler";
import { findElements } from "./tree.ts";

/** The `[property, content]` pairs of a page's meta tags. Broken markup often pushes them out of the head. */
export function readOpenGraph(tree: Document): [property: string, content: string][] {
  return findElements(tree, ({ name }) => name === "meta").flatMap(({ attribs: { property = "", content } }) => {
    if (content === undefined) return [];
    const prefixedNames = property.split(/\s+/).filter((name) => name.includes(":"));
    return prefixedNames.map((name): [string, string] => [name, content]);
  });
}
