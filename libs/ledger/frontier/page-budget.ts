/** `maxPages` is spent as requests are about to be sent, so that it goes to those of the highest priority. */

import { addCount } from "../../model/counts.ts";
import { type Ending, skipped } from "../../model/request.ts";
import type { Ledger } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { isOpen, type LockedRun, withRun } from "../runs/run-lock.ts";
import { skipUnbudgeted } from "./cutoffs.ts";

interface Budget {
  maxPages?: number | undefined;
}

export function pagesLeft(run: LockedRun, { maxPages = Number.POSITIVE_INFINITY }: Budget): number {
  return Math.max(0, maxPages - (run.counts.budgeted ?? 0));
}

export function pastMaxPages({ maxPages }: Budget): Ending {
  return skipped("maxPages", `the run had reached limits.maxPages of ${maxPages}`);
}

/** Gives places to as many of `ids`, in order, as there is room for. Taking the last one skips all that still wait. */
export async function budgetPages(ledger: Ledger, runId: number, budget: Budget, ids: number[]): Promise<number[]> {
  const granted = await withRun(ledger, runId, async (transaction, run) => {
    const left = pagesLeft(run, budget);
    if (left === 0 || !isOpen(run.state)) return [];
    const marked = await transaction.rows(sql`
      update frontier set budgeted = true where id = any(${ids.slice(0, left)}) and not budgeted returning id`);
    addCount(run.counts, "budgeted", marked.length);
    // Pages that may be reused need no place, so there each request is left to its fetcher.
    if (pagesLeft(run, budget) === 0 && !run.counts.mayReuse)
      await skipUnbudgeted(transaction, run, pastMaxPages(budget));
    return ids.slice(0, left);
  });
  return granted ?? [];
}
