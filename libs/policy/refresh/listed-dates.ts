/** When a listing's date proves that a page is as it was, and when a site's dates prove nothing. */
import type { SeenPage } from "../../model/freshness.ts";
import { digest } from "../../util/digest.ts";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const LARGEST_SAMPLE = 100;
/** A listing lags a little behind its pages, so this share of wrong dates is forgiven. */
const TOLERATED = 0.05;
const RUNS_TO_REGAIN_TRUST = 3;

/** A date with no time reads as midnight. */
export function isWholeDay(date: string): boolean {
  return date.endsWith("T00:00:00.000Z");
}

/** A page may change again within the day that is its date, and that day may be of any time zone. */
export function isSameDate(seen: SeenPage, date: string | undefined, now: number): boolean {
  if (date !== seen.listedAt) return false;
  const midnight = Date.parse(date);
  return !isWholeDay(date) || seen.confirmedAt >= midnight + 36 * HOUR_MS || now < midnight - 14 * HOUR_MS;
}

/** Of one site's pages with unchanged dates. Those confirmed longest ago go first, so in time each has its turn. */
export function sampleOf<Page extends SeenPage>(pages: readonly Page[], run: number): Page[] {
  const size = Math.min(Math.ceil(0.4 * Math.sqrt(pages.length)), LARGEST_SAMPLE);
  return pages
    .map((page) => ({ page, day: Math.floor(page.confirmedAt / DAY_MS), lot: digest(page.key, String(run)) }))
    .sort((a, b) => a.day - b.day || (a.lot < b.lot ? -1 : 1))
    .slice(0, size)
    .map(({ page }) => page);
}

export interface DateEvidence {
  total: number;
  /** Those that had changed under the same date. */
  wrong: number;
}

export function provesWrong({ total, wrong }: DateEvidence): boolean {
  return wrong > total * TOLERATED;
}

/**
 * A distrusted site's runs in a row with right dates, after one that found these changes, or null once it is trusted
 * again. A run that found no change shows nothing.
 */
export function goodRunsAfter(goodRuns: number, changes: DateEvidence): number | null {
  if (provesWrong(changes)) return 0;
  const runs = goodRuns + Math.sign(changes.total);
  return runs < RUNS_TO_REGAIN_TRUST ? runs : null;
}
