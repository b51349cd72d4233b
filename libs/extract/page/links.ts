import { type Element, isTag, type ParentNode } from "domhandler";
import type { PageDocument } from "./document.ts";
import { attributeOf } from "./lazy-nodes.ts";
import { textOf } from "./text.ts";
import { isHttp } from "./urls.ts";

/** The distinct http(s) URLs that some nodes point at, in document order. */
export function linksOf(nodes: ParentNode[], document: PageDocument): string[] {
  const links = new Set<string>();
  for (const node of nodes) {
    for (const href of hrefsOf(node, document)) {
      const url = document.urls.target(href);
      if (url !== null && isHttp(url)) links.add(url);
    }
  }
  return [...links];
}

function hrefsOf(node: ParentNode, document: PageDocument): string[] {
  const { isHtml } = document;
  // An empty href is the page itself, but an empty src is nothing.
  const own = isTag(node) ? (attributeOf(node, "href") ?? (attributeOf(node, "src") || undefined)) : undefined;
  if (own !== undefined) return [own];
  const anchors = document.find(node, isLink);
  if (anchors.length > 0 || isHtml)
    return anchors.map((link) => attributeOf(link, "href") ?? attributeOf(link, "src") ?? "");
  // XML writes URLs as text, as in <loc> and <link>.
  const text = textOf(node, isHtml);
  return /^https?:\/\/\S+$/i.test(text) ? [text] : [];
}

function isLink(element: Element): boolean {
  if (element.name === "frame") return Boolean(element.attribs.src);
  return (element.name === "a" || element.name === "area") && attributeOf(element, "href") !== undefined;
}
