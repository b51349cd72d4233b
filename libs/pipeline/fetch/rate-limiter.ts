import { randomUUID } from "node:crypto";
import { Semaphore } from "async-mutex";
import {
  type Answer,
  type Backoff,
  type Buckets,
  needsSent,
  type RateLimit,
  SLOT_LEASE_MS,
  type Slot,
} from "../../backends/rate-limits/buckets.ts";
import { readBackoff } from "../../ledger/domains/domains.ts";
import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { Backends } from "../backends.ts";
import type { HaltWatch } from "./halt-watch.ts";

const RENEW_EVERY_MS = SLOT_LEASE_MS / 4;
/** A permit that took longer than this to arrive may predate a pause, and is thrown away. */
const STALE_PERMIT_MS = 500;

/** Permission to send one request. */
export interface Permit {
  /** False once its slot may have been given to another, or an operator may have halted its run or domain. */
  isValid(): boolean;
  sent(): void;
  /** Must be called, once. Gives null where the buckets could not be told. */
  leave(answer: Answer): Promise<Backoff | null>;
}

export interface Wait {
  on: "token" | "slot" | "pause" | "halt";
  waitMs: number;
}

/** An open page may be waiting for the robots.txt of another host of its domain. */
function creditOf({ kind }: FetchClaim): Slot["credit"] {
  return kind === "robots" ? "document" : undefined;
}

/** The only way to a site: under this process's limit of requests in flight, and then with the domain's token and slot. */
export class RateLimiter {
  readonly #inFlight: Semaphore;
  readonly #process = randomUUID();
  readonly #renewedAt = new Map<Slot, number>();
  readonly #timer = setInterval(() => this.#renew(), RENEW_EVERY_MS).unref();
  #slotsTaken = 0;

  constructor(
    private readonly backends: Backends,
    private readonly buckets: Buckets,
    private readonly halts: HaltWatch,
    concurrency: number,
  ) {
    this.#inFlight = new Semaphore(concurrency);
  }

  /** Never sleeps for the domain: a caller that is told to wait holds nothing meanwhile. */
  async enter(claim: FetchClaim, rateLimit: RateLimit, credit = creditOf(claim)): Promise<Permit | Wait> {
    const [, free] = await this.#inFlight.acquire();
    const slot = { domain: claim.site.domain, id: `${this.#process}-${this.#slotsTaken++}`, credit };
    const wait = await this.#take(slot, claim, rateLimit).catch((error) => {
      free();
      throw error;
    });
    if (!wait) return this.#permit(slot, claim.run, rateLimit, free);
    free();
    return wait;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #take(slot: Slot, claim: FetchClaim, rateLimit: RateLimit): Promise<Wait | null> {
    if (!(await this.halts.confirm(claim.run, slot.domain))) return { on: "halt", waitMs: 0 };
    const askedAt = performance.now();
    const take = await this.buckets.take(slot, rateLimit);
    if (take.outcome === "wait") return take;
    if (take.outcome === "missing") {
      const { untouched } = claim.site;
      claim.site.untouched = false;
      await this.buckets.restore(
        slot.domain,
        untouched ? claim.site.backoff : await readBackoff(this.backends.ledger, slot.domain),
        untouched,
      );
      return { on: "slot", waitMs: 0 };
    }
    claim.site.untouched = false;
    if (performance.now() - askedAt > STALE_PERMIT_MS) {
      await this.buckets.release(slot, rateLimit, { kind: "unused" });
      return { on: "slot", waitMs: 0 };
    }
    this.#renewedAt.set(slot, askedAt);
    return null;
  }

  #permit(slot: Slot, run: number, rateLimit: RateLimit, free: () => void): Permit {
    const { log, metrics } = this.backends;
    metrics.inFlight.inc();
    return {
      isValid: () =>
        performance.now() - (this.#renewedAt.get(slot) ?? 0) < SLOT_LEASE_MS - STALE_PERMIT_MS &&
        this.halts.allows(run, slot.domain),
      sent: () => {
        if (needsSent(rateLimit) && slot.credit !== "call")
          this.buckets.sent(slot, rateLimit).catch((error) => log.trouble(error));
      },
      leave: (answer) => {
        this.#renewedAt.delete(slot);
        metrics.inFlight.dec();
        const released = this.buckets.release(slot, rateLimit, answer);
        free();
        return released.catch((error) => {
          log.trouble(error);
          return null;
        });
      },
    };
  }

  async #renew(): Promise<void> {
    const [slots, now] = [[...this.#renewedAt.keys()], performance.now()];
    if (slots.length === 0) return;
    try {
      await this.buckets.renew(slots);
      for (const slot of slots) {
        // A slot that has lapsed, as in a stopped process, stays void.
        if (now - (this.#renewedAt.get(slot) ?? Number.NEGATIVE_INFINITY) < SLOT_LEASE_MS)
          this.#renewedAt.set(slot, now);
      }
    } catch (error) {
      this.backends.log.trouble(error);
    }
  }
}
