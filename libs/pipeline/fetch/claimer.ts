import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { FetchQueue } from "../../ledger/db/fragments.ts";
import { claimFetches, type FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends } from "../backends.ts";
import type { LeaseKeeper } from "../lease-keeper.ts";

/**
 * A job that waits for its domain's tokens is in no hurry, and claims one request at a time. So the more jobs are asleep,
 * the longer claims are gathered.
 */
const GATHER_MS = { perSleeper: 1 / 32, most: 25 };

interface ClaimRequest {
  room: number;
  resolve(claims: FetchClaim[]): void;
  reject(error: unknown): void;
}

/** Batches the claims of all fetch jobs, with one statement in flight at a time. */
export class Claimer {
  #requests = new Map<string, ClaimRequest[]>();
  #serving = false;

  constructor(
    private readonly backends: Backends,
    private readonly leases: LeaseKeeper,
    private readonly queue: FetchQueue,
    private readonly sleepers: () => number,
  ) {}

  claim(domain: string, room: number): Promise<FetchClaim[]> {
    return new Promise((resolve, reject) => {
      this.#requests.set(domain, [...(this.#requests.get(domain) ?? []), { room, resolve, reject }]);
      if (!this.#serving) void this.#serve();
    });
  }

  async #serve(): Promise<void> {
    this.#serving = true;
    while (this.#requests.size > 0) {
      const gatherMs = Math.min(this.sleepers() * GATHER_MS.perSleeper, GATHER_MS.most);
      await (gatherMs < 1 ? nextTurn() : sleep(gatherMs));
      const requests = this.#requests;
      this.#requests = new Map();
      const wanted = Array.from(requests, ([domain, jobs]) => ({
        domain,
        room: jobs.reduce((sum, { room }) => sum + room, 0),
      }));
      const { ledger, metrics } = this.backends;
      try {
        this.#distribute(
          requests,
          await this.leases.hold(
            timed(metrics.ledgerSeconds, "claim_fetches", claimFetches(ledger, wanted, this.queue)),
          ),
        );
      } catch (error) {
        for (const request of [...requests.values()].flat()) request.reject(error);
      }
    }
    this.#serving = false;
  }

  /** Round-robin, so that a short backlog is spread over a domain's jobs. */
  #distribute(requests: Map<string, ClaimRequest[]>, claims: FetchClaim[]): void {
    const claimsByDomain = new Map(Array.from(requests.keys(), (domain) => [domain, [] as FetchClaim[]]));
    for (const claim of claims) claimsByDomain.get(claim.site.domain)?.push(claim);
    for (const [domain, jobs] of requests) {
      const left = claimsByDomain.get(domain) ?? [];
      const shares = jobs.map((job) => ({ job, claims: [] as FetchClaim[] }));
      for (let round = 0; left.length > 0; round++) {
        for (const share of shares) if (round < share.job.room) share.claims.push(...left.splice(0, 1));
      }
      for (const share of shares) share.job.resolve(share.claims);
    }
  }
}
