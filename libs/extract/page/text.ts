import { isTag, type ParentNode } from "domhandler";
import { contentOf } from "./tree.ts";

/** Elements whose content is code or unparsed markup, which a reader of the page does not see. */
const UNSEEN = new Set(["script", "style", "noscript", "iframe", "noembed", "noframes", "template"]);

/** Elements that a browser sets apart from their neighbours, on a line or in a cell of their own. */
const SET_APART = new Set(
  `address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure
  footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p pre search section
  summary table td th title tr ul`.split(/\s+/),
);

/** What to write around elements that are set apart, and before a superscript. */
export interface LayoutMarks {
  apart: string;
  raised: string;
}

const PLAIN: LayoutMarks = { apart: " ", raised: "" };

/** The text under a node, with white space collapsed and trimmed. In XML no element's name means anything. */
export function textOf(node: ParentNode, isHtml: boolean, marks = PLAIN): string {
  return gather(node, isHtml, marks).replace(/\s+/g, " ").trim();
}

/** The text under a node exactly as written. */
export function rawTextOf(node: ParentNode): string {
  return gather(node, false, PLAIN);
}

function gather(parent: ParentNode, isHtml: boolean, marks: LayoutMarks): string {
  let text = "";
  for (const node of contentOf(parent).children) {
    if (node.type === "text") text += node.data;
    if (!isTag(node) || (isHtml && UNSEEN.has(node.name))) continue;
    const inner = gather(node, isHtml, marks);
    if (isHtml && SET_APART.has(node.name)) text += marks.apart + inner + marks.apart;
    else text += isHtml && node.name === "sup" ? marks.raised + inner : inner;
  }
  return text;
}
