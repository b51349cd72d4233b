import { LRUCache } from "lru-cache";
import { toggleMark } from "../../model/identity.ts";
import { isListing, skipped } from "../../model/request.ts";
import type { Link } from "../../model/results.ts";
import { bareHost, type OutOfScope } from "../../model/scope.ts";
import { repeatsSegments } from "../../model/traps.ts";
import { digest } from "../../util/digest.ts";
import type { RequestTemplate } from "./request-template.ts";

const REMEMBERED_CHARACTERS = 2 * 1024 * 1024;

/** Where a link was found. Only those in HTML can be traps, and one that is vouched for needs no host in scope. */
export type FoundIn = "html" | "data" | "vouched";

export type LinkOrRefusal = Link | OutOfScope | "invalid";

function applyTrapRules(link: Link, url: URL, { source, details }: RequestTemplate): void {
  const limit = source.limits.maxSegmentRepeats;
  if (!link.ending && repeatsSegments(url.pathname, limit)) {
    link.ending = skipped("trap", `its path repeats itself more often than limits.maxSegmentRepeats of ${limit}`);
  }
  if (url.search) link.variantOf = { query: digest("query", url.origin, url.pathname) };
  if (details.data !== undefined) link.variantOf = { ...link.variantOf, data: toggleMark(link.responseKey, details) };
}

function makeLink(absolute: string, template: RequestTemplate, foundIn: FoundIn): LinkOrRefusal {
  const { source, kind } = template;
  const url = URL.parse(absolute);
  if (!url) return "invalid";
  const refusal = source.urlScope.refusal(url, { leadsToPages: isListing(kind) });
  if (refusal) return refusal;
  const link: Link = template.at(url);
  if (!source.scope.domains && foundIn !== "vouched") link.host = bareHost(url);
  if (foundIn === "html") applyTrapRules(link, url, template);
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
