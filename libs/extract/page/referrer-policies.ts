import type { Element } from "domhandler";
import { type ReferrerPolicy, referrerPolicyIn } from "../../model/referrer.ts";
import { withoutFragment } from "../../model/routes.ts";
import type { PageDocument } from "./document.ts";
import { attributeOf } from "./lazy-nodes.ts";
import { hasToken, metaTagsOf } from "./metadata.ts";

const LINKING = new Set(["a", "area", "form", "iframe", "img", "link", "script"]);

function ownPolicyOf(element: Element): string | undefined {
  if (!LINKING.has(element.name)) return undefined;
  return hasToken(attributeOf(element, "rel"), "noreferrer") ? "no-referrer" : attributeOf(element, "referrerpolicy");
}

/** Gives the policy for a URL that a page links to: that of the first element which sets one for it, else the page's. */
export function referrerPolicies(document: PageDocument, header?: string): (url: string) => ReferrerPolicy | undefined {
  let ofPage = referrerPolicyIn(header);
  if (!document.isWebPage || !(document.includes("ferrer") || document.includes("FERRER"))) return () => ofPage;

  for (const [name, content] of metaTagsOf(document))
    if (name === "referrer") ofPage = referrerPolicyIn(content, ofPage);
  const ofLinks = new Map<string, ReferrerPolicy | undefined>();
  for (const element of document.find(document.root, (one) => ownPolicyOf(one) !== undefined).toReversed()) {
    const href = element.attribs.href ?? element.attribs.src ?? element.attribs.action;
    const url = href === undefined ? null : document.urls.target(href);
    if (url) ofLinks.set(withoutFragment(url), referrerPolicyIn(ownPolicyOf(element), ofPage));
  }
  return (url) => (ofLinks.has(url) ? ofLinks.get(url) : ofPage);
}
