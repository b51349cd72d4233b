/** What the strictest active source, and robots.txt, allow at a domain. */
export interface RateLimit {
  intervalMs: number;
  concurrency: number;
  /** Slow down as the site's latency grows. */
  adaptive: boolean;
}

/** The back-off learned from a domain's answers. The ledger keeps a copy, from which a lost bucket is rebuilt. */
export interface Backoff {
  /** The learned time between requests, or 0 where the configured one holds. */
  delayMs: number;
  pausedForMs: number;
  /** Pauses since the last healthy answer. */
  refusals: number;
}

/** One request's place among those in flight at a domain. `id` is unique across the fleet. */
export interface Slot {
  domain: string;
  id: string;
  /**
   * Goes on credit, since an open page waits for it. Later requests wait until its token is earned. A `document` is
   * spaced like any request. A `call` is not, and takes no slot, until the domain is owed `MAX_OWED_TOKENS`.
   */
  credit?: "document" | "call" | undefined;
}

export type Take =
  | { outcome: "granted" }
  | { outcome: "wait"; on: "token" | "slot" | "pause"; waitMs: number }
  /** There is no bucket: `restore` it and ask again. */
  | { outcome: "missing" };

/** How the request that held a slot went. */
export type Answer =
  /** Nothing was sent or tried, as when a permit went stale. */
  | { kind: "unused" }
  /** No response came. */
  | { kind: "silent"; sentAgoMs: number }
  | { kind: "healthy" | "error"; sentAgoMs: number; latencyMs: number }
  /** A 429 or 503. */
  | { kind: "refused"; sentAgoMs: number; latencyMs: number; retryAfterMs: number | null };

/** A slot that is not renewed for this long is taken to have died with its process. */
export const SLOT_LEASE_MS = 6000;

/** From this interval up, requests are spaced one by one. Below it, tokens may run this far ahead of the clock. */
export const EXACT_INTERVAL_MS = 10;

/** Whether the holder of a slot must call `sent`. Otherwise `release` is soon enough to say when it sent. */
export function needsSent(rateLimit: RateLimit): boolean {
  return rateLimit.concurrency > 1 && rateLimit.intervalMs >= EXACT_INTERVAL_MS;
}

/** Every call rejects with a ServiceError within a few seconds while the buckets are out of reach. */
export interface Buckets {
  /** Takes a token and a slot, both or neither. It never waits and never reserves. */
  take(slot: Slot, rateLimit: RateLimit): Promise<Take>;
  /** Creates a missing bucket, and leaves an existing one alone. It starts empty unless the domain is `untouched`. */
  restore(domain: string, backoff: Backoff, untouched: boolean): Promise<void>;
  /** The request is being written to its connection: the time to the next token counts from now. */
  sent(slot: Slot, rateLimit: RateLimit): Promise<void>;
  /** Extends the leases of slots that were taken here and not yet released, also where the bucket has lost them. */
  renew(slots: readonly Slot[]): Promise<void>;
  /**
   * Frees the slot and learns from the answer. A missing bucket learns too, and `restore` keeps the stricter of both
   * back-offs. Until then the result knows nothing of the ledger's, so it must never shorten a pause there.
   */
  release(slot: Slot, rateLimit: RateLimit, answer: Answer): Promise<Backoff>;
  check(): Promise<void>;
  close(): Promise<void>;
}
