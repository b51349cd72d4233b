import { isTag, type ParentNode } from "domhandler";
import { contentOf } from "./tree.ts";

/** Elements whose content is code or unparsed markup, which a reader of the page does not see. */
export const UNSEEN = new Set(["script", "style", "noscript", "iframe", "noembed", "noframes", "template"]);

/** Elements that a browser sets apart from their neighbours, on a line or in a cell of their own. */
export const SET_APART = new Set(
  `address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure
  footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p pre search section
  summary table td th title tr ul`.split(/\s+/),
);

/** The text under a node, with white space collapsed and trimmed. In XML no element's name means anything. */
export function textOf(node: ParentNode, isHtml: boolean, apart = " "): string {
  return gather(node, isHtml, apart).replace(/\s+/g, " ").trim();
}

/** The text under a node exactly as written. */
export function rawTextOf(node: ParentNode): string {
  return gather(node, false, "");
}

function gather(parent: ParentNode, isHtml: boolean, apart: string): string {
  let text = "";
  for (const node of contentOf(parent).children) {
    if (node.type === "text") text += node.data;
    if (!isTag(node) || (isHtml && UNSEEN.has(node.name))) continue;
    const inner = gather(node, isHtml, apart);
    text += isHtml && SET_APART.has(node.name) ? apart + inner + apart : inner;
  }
  return text;
}
