/** What a fetcher may decide about a request. */
import type { Counts } from "./counts.ts";
import type { Ending, Hop, ProxyChoice, RequestError } from "./request.ts";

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
  /** For its `onError`. */
  | ({ state: "fetched" } & RequestError)
  | HopStep
  | { state: "waiting"; waitMs: number; attempts: number; cause: string; reason: string }
  | Ending;

/** How the requests of a site end, once its robots.txt has proved out of reach. */
export interface SiteFailure extends Ending {
  /** The fault was that of a request's own proxy, as `proxyKey` names it, and says nothing of other ways to the site. */
  onlyBy?: string | undefined;
}

/** What a fetch has shown about its site. */
export type SiteEvent = { origin: string } & (
  | { event: "ask-robots"; seenEdition: string | null; proxy?: ProxyChoice | undefined }
  /** With no body, the cached one stands. */
  | { event: "robots-read"; body?: Buffer; crawlDelayMs: number }
  | { event: "dead"; ending: SiteFailure }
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
