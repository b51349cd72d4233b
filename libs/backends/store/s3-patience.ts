const LEAST_MS = 4_500;
const MOST_MS = 72_000;
const KEPT_FOR_MS = 60_000;

/**
 * How long S3 may be silent before a request is given up. It starts short, so that a dead connection costs little, and
 * doubles whenever it runs out, so that a slow server is waited for and not sent the same request over and over.
 */
export class Patience {
  #raisedMs = 0;
  #neededAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly leastMs = LEAST_MS) {}

  limitMs(now: number): number {
    if (now - this.#neededAt > KEPT_FOR_MS) this.#raisedMs = 0;
    return Math.max(this.#raisedMs, this.leastMs);
  }

  /** From the limit that the request had, so that many which run out together count as one. */
  ranOut(limitMs: number, now: number): void {
    this.#raisedMs = Math.max(this.#raisedMs, Math.min(2 * limitMs, MOST_MS));
    this.#neededAt = now;
  }

  /** A quick answer does not lower the limit: a server may be quick to list and slow to store. */
  answered(askedAt: number, now: number): void {
    if (now - askedAt > this.leastMs) this.#neededAt = now;
  }
}
