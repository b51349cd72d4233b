/** What a page says of itself in its headers and in its `meta` and `link` elements. */
import type { Element } from "domhandler";
import type { PageDocument } from "./document.ts";
import { isHttp } from "./urls.ts";

const LINK_VALUE = /<([^<>]*)>((?:[^,"]|"[^"]*")*)/g;
const RELATION = /;\s*rel\s*=\s*(?:"([^"]*)"|([^;\s]*))/i;

export function hasToken(list: string | undefined, token: string): boolean {
  return list?.toLowerCase().split(/\s+/).includes(token) ?? false;
}

/** A page's elements of one name. Other types of body have none. */
function elementsNamed(document: PageDocument, name: string): Element[] {
  return document.isWebPage ? document.find(document.root, (element) => element.name === name) : [];
}

/** The name, in lower case, and the content of each meta tag. Sites often write `http-equiv` for `name`. */
export function metaTagsOf(document: PageDocument): [name: string, content: string][] {
  return elementsNamed(document, "meta").flatMap(({ attribs }) => {
    const name = attribs.name ?? attribs["http-equiv"];
    return name && attribs.content !== undefined ? [[name.trim().toLowerCase(), attribs.content]] : [];
  });
}

/** From a `link` element, else from the `Link` header, whose URLs a `<base>` does not move. */
export function canonicalOf(document: PageDocument, url: string, linkHeader = ""): string | null {
  const element = elementsNamed(document, "link").find(
    ({ attribs }) => attribs.href && hasToken(attribs.rel, "canonical"),
  );
  const [, inHeader] =
    Array.from(linkHeader.matchAll(LINK_VALUE)).find(([, , parameters = ""]) => {
      const [, quoted, bare] = RELATION.exec(parameters) ?? [];
      return hasToken(quoted ?? bare, "canonical");
    }) ?? [];
  const href = element?.attribs.href ?? (inHeader && URL.parse(inHeader, url)?.href);
  const target = href ? document.urls.target(href) : null;
  return target && isHttp(target) ? target : null;
}
