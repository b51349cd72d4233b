import { type ChildNode, type Element, isTag } from "domhandler";
import { rawTextOf } from "../page/text.ts";
import { findElements } from "../page/tree.ts";

/** Ids that a framework counts out as it renders. They would make a page seem changed at each visit. */
const GENERATED = /:r\w+:|«r\w+»|^_r_|^(?:radix|headlessui|react-aria|mui|ember\d|yui_|ext-gen)/i;
const MAX_LENGTH = 300;

function idOf({ name, attribs }: Element): string | undefined {
  const id = attribs.id || (name === "a" ? attribs.name : undefined);
  return id && id.length <= MAX_LENGTH && !GENERATED.test(id) ? id : undefined;
}

function neighbourOf(element: Element, side: "prev" | "next"): ChildNode | null {
  let node = element[side];
  while (node && (node.type === "comment" || (node.type === "text" && !node.data.trim()))) node = node[side];
  return node;
}

function isTarget(node: ChildNode | null): node is Element {
  return !!node && isTag(node) && /^(?:a|span)$/.test(node.name) && !rawTextOf(node).trim();
}

/** The id that leads to a heading: its own, one in it, an empty target beside it, or that of the section that it opens. */
export function fragmentOf(heading: Element): string | undefined {
  const own = [heading, ...findElements(heading, (inner) => !!idOf(inner), 1)].map(idOf).find(Boolean);
  if (own) return own;
  const after = neighbourOf(heading, "next");
  if (isTarget(after) && after.attribs.href?.startsWith("#") && idOf(after)) return idOf(after);
  let target: string | undefined;
  // DocBook puts a section's title in three wrappers.
  for (let at = heading, level = 0; level < 4; level++) {
    let before = neighbourOf(at, "prev");
    for (; isTarget(before); before = neighbourOf(before, "prev")) target ??= idOf(before);
    const { parent } = at;
    if (before || !parent || !isTag(parent) || /^(?:body|main)$/.test(parent.name)) break;
    if (idOf(parent)) return idOf(parent);
    at = parent;
  }
  return target;
}
