/** What lets a run do without asking for a page. */

/** The least and the most time between two requests for an adaptive page. */
export interface IntervalBounds {
  minMs: number;
  maxMs: number;
}

export const DEFAULT_BOUNDS: IntervalBounds = { minMs: 3_600_000, maxMs: 30 * 86_400_000 };

/** The kinds of `refresh` that go by what earlier releases saw. */
export type RefreshRule = "lastmod" | IntervalBounds;

/** The cause of a request that is set aside until its run has nothing else to do, and is then opened again. */
export const DEFERRED = "deferred";

/** What a run has decided for a page that it deferred, or would have. */
export type RefreshChoice = "reuse" | "ask" | "sample";

/** The time since the visit before, and whether the page's records or links had changed in it. */
export type Visit = [gapMs: number, hadChanged: boolean];

/** A page as the last release that had it saw it. Times are in ms since 1970. */
export interface SeenPage {
  key: string;
  confirmedAt: number;
  /** Its date in the sitemap or feed. */
  listedAt: string | null;
  /** As learned, before any bounds. Null until it has been visited twice. */
  intervalMs: number | null;
}

/** What a fetcher knows of such a page. */
export interface RefreshFacts extends SeenPage {
  /** The stored response is the one that was released, or one that a later release brought. */
  isStoredCurrent: boolean;
  choice: RefreshChoice | null;
}
