import { type Claim, LEASE_MS, releaseClaims, renewLeases } from "../ledger/frontier/leases.ts";
import type { Backends } from "./backends.ts";

/** A worker may stall for a lease less the sum of these two, and lose nothing. */
const RENEW_EVERY_MS = 250;
const RENEW_AFTER_MS = 1000;

/** Keeps a process's claims alive for as long as it holds them. Most are committed before their first renewal. */
export class LeaseKeeper {
  readonly #renewedAt = new Map<Claim, number>();
  readonly #timer = setInterval(() => this.#renew(), RENEW_EVERY_MS).unref();
  #renewing = false;

  constructor(private readonly backends: Backends) {}

  async hold<Held extends Claim>(claiming: Promise<Held[]>): Promise<Held[]> {
    const askedAt = performance.now();
    const claims = await claiming;
    for (const claim of claims) this.#renewedAt.set(claim, askedAt);
    return claims;
  }

  /** False once the sweep may have given the request to someone else. */
  isHeld(claim: Claim): boolean {
    return performance.now() - this.#confirmedAt(claim) < LEASE_MS;
  }

  /** A fetcher's claims are not synced, so a ledger that has crashed may hand them out again at once. */
  mayBeForgotten(claim: Claim): boolean {
    return this.backends.ledger.mayHaveCrashedSince(this.#confirmedAt(claim));
  }

  forget(claims: readonly Claim[]): void {
    for (const claim of claims) this.#renewedAt.delete(claim);
  }

  /** If the ledger cannot be told, the leases run out and the sweep does the same. */
  async release(claims: readonly Claim[]): Promise<void> {
    this.forget(claims);
    await releaseClaims(this.backends.ledger, claims).catch((error) => this.backends.log.trouble(error));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.release([...this.#renewedAt.keys()]);
  }

  #confirmedAt(claim: Claim): number {
    return this.#renewedAt.get(claim) ?? Number.NEGATIVE_INFINITY;
  }

  async #renew(): Promise<void> {
    const now = performance.now();
    const due = [...this.#renewedAt].filter(([, at]) => now - at >= RENEW_AFTER_MS).map(([claim]) => claim);
    if (this.#renewing || due.length === 0) return;
    this.#renewing = true;
    try {
      const renewed = new Set(await renewLeases(this.backends.ledger, due));
      for (const claim of due) if (renewed.has(claim.id) && this.#renewedAt.has(claim)) this.#renewedAt.set(claim, now);
    } catch (error) {
      this.backends.log.trouble(error);
    } finally {
      this.#renewing = false;
    }
  }
}
