/** What a fetcher may decide about a request. */
import type { Counts } from "./counts.ts";
import type { Ending, Hop } from "./request.ts";

export interface HopStep {
  state: "queued";
  hop: Hop;
  responseKey: string;
  landedKey: string;
  /** A start URL has moved for good, and takes the default scope with it. */
  movesScope: boolean;
}

/** Where a request goes from the fetcher's hands. */
export type NextStep =
  | { state: "fetched" | "queued" | "done" }
  | { state: "queued"; browser: true }
  | HopStep
  | { state: "waiting"; waitMs: number; attempts: number; cause: string; reason: string }
  | Ending;

/** What a fetch has shown about its site. */
export type SiteEvent = { origin: string } & (
  | { event: "ask-robots"; seenEdition: string | null }
  /** With no body, the cached one stands. */
  | { event: "robots-read"; body?: Buffer; crawlDelayMs: number }
  | { event: "dead"; ending: Ending }
  | { event: "answered" }
  | { event: "crawl-delay"; crawlDelayMs: number }
);

export interface FetchDecision {
  next: NextStep;
  site?: SiteEvent;
  counts?: Counts;
}

/** Digests of the request headers that chose a response among its variants, by name. */
export type SelectedBy = Record<string, string>;
