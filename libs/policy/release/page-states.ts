/** Decides, at a run's end, what has become of the pages that served the last release. */
import type { PageTraits } from "../../model/results.ts";

/** How one of the run's requests ended. */
export interface Visit {
  /** Null where it is done. */
  cause: string | null;
  reason: string | null;
  status: number | null;
  sha256: string | null;
  traits: PageTraits | null;
}

export interface KnownPage {
  key: string;
  url: string;
  handler: string;
  isStart: boolean;
  sha256: string | null;
  traits: PageTraits;
  /** It gave several records, or most pages of its handler did. */
  hasRows: boolean;
  /** How many pages it led to, and to how many of those the run found no link. */
  led: number;
  stranded: number;
  /** The run found a link to its URL. */
  isLinked: boolean;
  /** In this run it was the first to link to some page. */
  leadsOn: boolean;
  /** The same request in this run, whether a link led to it or it was asked for directly. */
  visit: Visit | null;
  /** A request for the same URL, with another handler or other data. */
  otherVisit: Visit | null;
}

export type PageState =
  | { is: "read" | "unreached" }
  /** `unreadable`: it was asked for directly, and is served, but its handler threw or its records were rejected. */
  | { is: "gone" | "lost" | "unreadable"; reason: string };

const MANY = 3;

export function isList({ hasRows, stranded }: KnownPage): boolean {
  return hasRows || stranded > 0;
}

/** Its menus may still be there, so it is known by the pages that no longer have a link. */
function isEmptied(page: KnownPage, { traits, sha256 }: Visit): boolean {
  if (!traits || sha256 === page.sha256) return false;
  if (page.hasRows) return traits.records === 0;
  if (page.leadsOn || page.stranded === 0) return false;
  const hasLostMost = page.stranded * 2 >= page.led;
  if (traits.records === 0) return hasLostMost || traits.links === 0;
  // An article about itself is no sign of life, but an article may also just drop a link or two.
  return hasLostMost && (page.stranded >= MANY || Boolean(traits.signs?.includes("noResults")));
}

export function stateOf(page: KnownPage, visit: Visit | null): PageState {
  if (!visit) return { is: "unreached" };
  const { cause, status } = visit;
  const reason = visit.reason ?? "";
  if (cause === "status" && (status === 404 || status === 410)) return { is: "gone", reason };
  if (cause === "notFound" && !page.isLinked) return { is: "gone", reason };
  if (cause === "handler" || cause === "rejected") return { is: "unreadable", reason };
  if (cause) return { is: "lost", reason };
  return isEmptied(page, visit) && page.isLinked
    ? { is: "lost", reason: "it gives neither records nor links of its own" }
    : { is: "read" };
}

export function isLostList(page: KnownPage, { is }: PageState): boolean {
  return page.isLinked && isList(page) && (is === "lost" || is === "gone");
}

/**
 * Of pages that were read and no longer give their records, the groups that now show one heading or one body. Pages
 * that are no longer linked count only after a lost list, since a site may well have one page for all it has withdrawn.
 */
export function twinsAmong(pages: readonly KnownPage[], hasLostList: boolean): KnownPage[][] {
  const groups = new Map<string, KnownPage[]>();
  for (const page of pages) {
    const { traits, sha256 } = page.visit ?? {};
    if (!sha256 || sha256 === page.sha256) continue;
    const look = traits?.heading && traits.heading !== page.traits.heading ? traits.heading : sha256;
    if (!groups.has(look)) groups.set(look, []);
    groups.get(look)?.push(page);
  }
  return [...groups.values()].filter((group) => {
    const counted = group.filter(({ isLinked }) => isLinked || hasLostList);
    return new Set(counted.map(({ sha256, traits }) => traits.heading ?? sha256)).size >= MANY || hasOneBody(counted);
  });
}

function hasOneBody(pages: KnownPage[]): boolean {
  const distinct = (of: (page: KnownPage) => unknown): number => new Set(pages.map(of)).size;
  return distinct(({ visit }) => visit?.sha256) === 1 && distinct(({ sha256 }) => sha256) >= MANY;
}
