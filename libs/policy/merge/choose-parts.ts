/** Decides which parts make a merged record, and in what order. */
import { combineUsage, type Usage } from "../../model/usage.ts";
import { isLostList, type KnownPage, stateOf } from "../release/page-states.ts";
import { isSitesWord } from "../release/patience.ts";

/** What one page gave of a record. */
export interface Part {
  /** The key of its request. */
  page: string;
  /** The page's URL, and the body of its request. */
  address: string;
  handler: string;
  /** JSON. */
  data: string;
  /** JSON: what the site said of the page's use. */
  usage?: string | undefined;
  /** Set where it is carried over from the last release: since when, and by which runs, its page was found lost. */
  lost?: { since: number; runs: number[] } | undefined;
}

/** What a run knows of the pages that gave parts to the last release, and none now. */
export interface Absences {
  run: number;
  now: number;
  /** A replay is no further word from the site. */
  isReplay: boolean;
  /** It was neither capped nor incremental, and no request failed. */
  sawEverything: boolean;
  pages: ReadonlyMap<string, KnownPage>;
  hasLostList: boolean;
}

export function absencesOf(run: Omit<Absences, "pages" | "hasLostList">, pages: readonly KnownPage[]): Absences {
  const hasLostList = pages.some((page) => isLostList(page, stateOf(page, page.visit ?? page.otherVisit)));
  return { ...run, hasLostList, pages: new Map(pages.map((page) => [page.key, page])) };
}

/** The former parts of pages that give none now. A page may have come by another request, as when its `data` changed. */
export function absentParts(given: readonly Part[], former: readonly Part[]): Part[] {
  const place = ({ handler, address }: Part): string => `${handler} ${address}`;
  const present = new Set(given.flatMap((part) => [part.page, place(part)]));
  return former.filter((part) => !present.has(part.page) && !present.has(place(part)));
}

/** `unchecked`: the run did not set out to see the page, so its absence says nothing. */
function fateOf(page: KnownPage | undefined, run: Absences): "dropped" | "lost" | "unchecked" {
  const state = page && stateOf(page, page.visit ?? page.otherVisit);
  if (!page || !state || state.is === "unreached")
    return run.hasLostList ? "lost" : run.sawEverything ? "dropped" : "unchecked";
  if (state.is === "lost" || state.is === "unreadable" || isLostList(page, state)) return "lost";
  // A row may have moved to a list that the run lost.
  return page.hasRows && state.is === "read" && run.hasLostList ? "lost" : "dropped";
}

/** A part goes only on proof, as a record does. These are the former ones that stay although no page gave them. */
export function carriedParts(given: readonly Part[], former: readonly Part[], run: Absences): Part[] {
  const formerPages = new Set(former.map(({ page }) => page));
  const newGivers = new Set(given.filter(({ page }) => !formerPages.has(page)).map(({ handler }) => handler));
  return absentParts(given, former).flatMap((part): Part[] => {
    const page = run.pages.get(part.page);
    const hasMoved = page?.hasRows && newGivers.has(part.handler);
    const fate = hasMoved ? "dropped" : fateOf(page, run);
    if (fate === "dropped") return [];
    if (fate === "unchecked" || run.isReplay) return [part];
    const { since = run.now, runs: all = [] } = part.lost ?? {};
    const runs = all.filter((id) => id !== run.run);
    if (isSitesWord({ runs: runs.length, ms: run.now - since })) return [];
    return [{ ...part, lost: { since, runs: [...runs.slice(-2), run.run] } }];
  });
}

/** As JSON. A use that any page reserves is reserved for the whole. Null where all of them say the same. */
export function jointUsage(parts: readonly Part[]): string | null {
  const said = [...new Set(parts.map(({ usage = "{}" }) => usage))].map((usage): Usage => JSON.parse(usage));
  if (said.length <= 1) return null;
  const policy = said.find((usage) => usage["tdm-policy"])?.["tdm-policy"];
  return JSON.stringify({ ...combineUsage(said), "tdm-policy": policy });
}

/** Sorts as text, with page 2 before page 10. */
function sortKeyOf({ address, handler, data, page }: Part): string {
  const padded = address.replace(/\d+/g, (digits) => String(digits.length).padStart(4, "0") + digits);
  return [padded, handler, data, page].join("\0");
}

/** By their pages' addresses. Requests that read one page and gave the same count once. */
export function inOrder<Ordered extends Part>(parts: readonly Ordered[]): Ordered[] {
  const sorted = parts
    .map((part) => ({ part, key: sortKeyOf(part) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ part }) => part);
  const seen = new Set<string>();
  return sorted.filter(({ address, data }) => seen.size < seen.add(`${address}\0${data}`).size);
}
