/** How long a page is left alone, by how often it has changed. */
import type { IntervalBounds, SeenPage, Visit } from "../../model/freshness.ts";

/** A page is due once this many changes are expected, which is a chance of about one in five that there is any. */
const EXPECTED_CHANGES = 0.25;
/** The parts of a visit of each outcome that every page is credited with. Most pages are quiet. */
const PRIOR = { changed: 1 / 3, quiet: 1 / 2 };
const VISITS_KEPT = 24;
/** Each page is due up to this much early, so that those of one crawl do not all fall due on one day. */
const SPREAD = 0.25;
/** A daily run does not reach a page at the same minute each day, and should not miss it by that. */
const SLACK = 0.05;

export function withVisit(visits: readonly Visit[], visit: Visit): Visit[] {
  return [...visits, visit].slice(-VISITS_KEPT);
}

/**
 * Changes a millisecond: Cho and Garcia-Molina's maximum-likelihood estimate for visits at uneven gaps, each of which
 * shows only whether there was any change. Without `PRIOR` it could be zero or infinite.
 */
export function changeRate(visits: readonly Visit[]): number {
  const shortest = Math.min(...visits.map(([gapMs]) => gapMs));
  const changedGaps = visits.flatMap(([gapMs, hadChanged]) => (hadChanged ? gapMs : []));
  const quietMs = visits.reduce((sum, [gapMs, hadChanged]) => sum + (hadChanged ? 0 : gapMs), PRIOR.quiet * shortest);
  const slope = (rate: number): number =>
    changedGaps.reduce(
      (sum, gapMs) => sum + gapMs / Math.expm1(rate * gapMs),
      (PRIOR.changed * shortest) / Math.expm1(rate * shortest),
    );
  let [low, high] = [0, (changedGaps.length + PRIOR.changed) / quietMs];
  for (let step = 0; step < 24; step++) {
    const middle = (low + high) / 2;
    if (slope(middle) > quietMs) low = middle;
    else high = middle;
  }
  return high;
}

/** A long quiet past would hide a page that wakes up, so a change also halves the last gap, and no gap more than doubles. */
export function intervalAfter(visits: readonly Visit[]): number | null {
  const last = visits.at(-1);
  if (!last) return null;
  const [gapMs, hadChanged] = last;
  return Math.min(EXPECTED_CHANGES / changeRate(visits), hadChanged ? gapMs / 2 : gapMs * 2);
}

export function dueAt({ key, confirmedAt, intervalMs }: SeenPage, { minMs, maxMs }: IntervalBounds): number {
  const spread = 1 - (SPREAD * Number.parseInt(key.slice(-4), 16)) / 0x10000;
  return confirmedAt + Math.max(minMs, Math.min(intervalMs ?? 0, maxMs) * spread) * (1 - SLACK);
}

/** Those that have most likely changed come first, and before them, oldest first, those of which nothing is known. */
export function byUrgency<Page extends SeenPage>(pages: readonly Page[], now: number): Page[] {
  const urgency = ({ confirmedAt, intervalMs }: Page): number => (now - confirmedAt) / (intervalMs ?? Number.EPSILON);
  return pages.toSorted((a, b) => urgency(b) - urgency(a));
}
