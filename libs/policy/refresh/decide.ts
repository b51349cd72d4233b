/** Whether a page with `refresh: "lastmod"` or `"adaptive"` is asked for. */

import type { RefreshChoice, RefreshFacts, SeenPage } from "../../model/freshness.ts";
import type { RequestDetails } from "../../model/request.ts";
import { groupBy } from "../../util/group-by.ts";
import { byUrgency, dueAt } from "./intervals.ts";
import { isSameDate, sampleOf } from "./listed-dates.ts";

/** It defers what one page cannot settle: whether its site's dates hold, or whether it deserves a place in the budget. */
export function refreshStep(
  { refresh, listedAt }: Pick<RequestDetails, "refresh" | "listedAt">,
  seen: RefreshFacts | undefined,
  { now, isCapped }: { now: number; isCapped: boolean },
): "reuse" | "ask" | "defer" {
  if (!refresh || !seen?.isStoredCurrent) return "ask";
  if (refresh === "lastmod" && !isSameDate(seen, listedAt, now)) return "ask";
  if (seen.choice) return seen.choice === "reuse" ? "reuse" : "ask";
  if (refresh === "lastmod") return "defer";
  if (now < dueAt(seen, refresh)) return "reuse";
  return isCapped ? "defer" : "ask";
}

export interface DeferredPage extends SeenPage {
  /** Its site, where it waits for a verdict on that site's dates. */
  datedBy: string | null;
}

export interface Round {
  run: number;
  now: number;
  /** What is left of `maxPages`. */
  room: number;
  /** By site, where the run knows: whether its dates hold. */
  trust: ReadonlyMap<string, boolean>;
}

/**
 * Chooses for some of the deferred pages. The others wait for the next round, which knows what these gave. Where the
 * budget is short a round spends half of it, so that new pages, which are never deferred, find room.
 */
export function chooseAmong<Page extends DeferredPage>(
  pages: readonly Page[],
  { run, now, room, trust }: Round,
): Record<RefreshChoice, Page[]> {
  if (room === 0) return { reuse: [...pages], ask: [], sample: [] };
  const isVouchedFor = ({ datedBy }: Page): boolean | undefined => datedBy !== null && trust.get(datedBy);
  const having = (verdict: boolean | undefined): Page[] => pages.filter((page) => isVouchedFor(page) === verdict);
  const [reuse, due] = [having(true), having(false)];
  const untested = groupBy(having(undefined), ({ datedBy }) => datedBy);
  const sample = [...untested.values()].flatMap((ofSite) => sampleOf(ofSite, run)).slice(0, room);
  return { reuse, sample, ask: byUrgency(due, now).slice(0, Math.ceil((room - sample.length) / 2)) };
}

/** The due pages that the budget will not reach. They need not wait, and what they link to is found sooner. */
export function pastBudget<Page extends SeenPage>(due: readonly Page[], { now, room }: Round): Page[] {
  return byUrgency(due, now).slice(room);
}
