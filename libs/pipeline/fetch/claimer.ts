import type { FetchQueue } from "../../ledger/db/fragments.ts";
import { claimFetches, type FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends } from "../backends.ts";
import type { LeaseKeeper } from "../lease-keeper.ts";

interface Ask {
  room: number;
  resolve(claims: FetchClaim[]): void;
  reject(error: unknown): void;
}

/** Serves all the turns that want work with one statement at a time. */
export class Claimer {
  #asks = new Map<string, Ask[]>();
  #serving = false;

  constructor(
    private readonly backends: Backends,
    private readonly leases: LeaseKeeper,
    private readonly queue: FetchQueue,
  ) {}

  claim(domain: string, room: number): Promise<FetchClaim[]> {
    return new Promise((resolve, reject) => {
      this.#asks.set(domain, [...(this.#asks.get(domain) ?? []), { room, resolve, reject }]);
      if (this.#serving) return;
      this.#serving = true;
      setImmediate(() => this.#serve());
    });
  }

  async #serve(): Promise<void> {
    while (this.#asks.size > 0) {
      const asks = this.#asks;
      this.#asks = new Map();
      const wanted = Array.from(asks, ([domain, lanes]) => ({
        domain,
        room: lanes.reduce((sum, { room }) => sum + room, 0),
      }));
      const { ledger, metrics } = this.backends;
      try {
        this.#deal(
          asks,
          await this.leases.hold(
            timed(metrics.ledgerSeconds, "claim_fetches", claimFetches(ledger, wanted, this.queue)),
          ),
        );
      } catch (error) {
        for (const ask of [...asks.values()].flat()) ask.reject(error);
      }
    }
    this.#serving = false;
  }

  /** Like cards, so that a short backlog is spread over the lanes. */
  #deal(asks: Map<string, Ask[]>, claims: FetchClaim[]): void {
    const decks = new Map(Array.from(asks.keys(), (domain) => [domain, [] as FetchClaim[]]));
    for (const claim of claims) decks.get(claim.site.domain)?.push(claim);
    for (const [domain, lanes] of asks) {
      const deck = decks.get(domain) ?? [];
      const hands = lanes.map((ask) => ({ ask, claims: [] as FetchClaim[] }));
      for (let round = 0; deck.length > 0; round++) {
        for (const hand of hands) if (round < hand.ask.room) hand.claims.push(...deck.splice(0, 1));
      }
      for (const hand of hands) hand.ask.resolve(hand.claims);
    }
  }
}
