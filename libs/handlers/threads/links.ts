import { LRUCache } from "lru-cache";
import { isListing } from "../../model/request.ts";
import type { Link } from "../../model/results.ts";
import { bareHost, type OutOfScope } from "../../model/scope.ts";
import { trapEnding, variantGroups } from "../../policy/parse/traps.ts";
import type { RequestTemplate } from "./request-template.ts";

const REMEMBERED_CHARACTERS = 2 * 1024 * 1024;

/**
 * Where a link was found. Only those in HTML can be traps, one that is vouched for needs no host in scope, and a
 * login's step is under no scope at all.
 */
export type FoundIn = "html" | "data" | "vouched" | "login";

export type LinkOrRefusal = Link | OutOfScope | "invalid";

function makeLink(absolute: string, template: RequestTemplate, foundIn: FoundIn): LinkOrRefusal {
  const { source, kind } = template;
  const url = URL.parse(absolute);
  if (!url) return "invalid";
  const refusal = source.urlScope.refusal(url, { leadsToPages: isListing(kind) });
  if (refusal === "scheme" || (refusal && foundIn !== "login")) return refusal;
  const link: Link = template.at(url, foundIn === "html");
  if (!source.scope.domains && (foundIn === "html" || foundIn === "data")) link.host = bareHost(url);
  if (foundIn === "html") {
    const ending = link.ending ?? trapEnding(url, source.limits.maxSegmentRepeats);
    const variantOf = variantGroups(url, link.responseKey, template.details);
    if (ending) link.ending = ending;
    if (variantOf) link.variantOf = variantOf;
  }
  return link;
}

/** One source's links. Most of a page's are on its neighbours too, so those of HTML pages are worked out once. */
export class Links {
  readonly #recent = new LRUCache<string, LinkOrRefusal>({
    maxSize: REMEMBERED_CHARACTERS,
    sizeCalculation: (_, key) => key.length + 100,
  });

  to(absolute: string, template: RequestTemplate, foundIn: FoundIn): LinkOrRefusal {
    if (foundIn !== "html") return makeLink(absolute, template, foundIn);
    // Joining makes a string of its own, where a slice of the page would keep the whole page alive.
    const key = [template.identity, absolute].join(" ");
    let link = this.#recent.get(key);
    if (!link) {
      link = makeLink(absolute, template, foundIn);
      this.#recent.set(key, link);
    }
    return link;
  }
}
