import { LRUCache } from "lru-cache";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import type { FetchFault } from "../../net/engine.ts";
import { robotsWish } from "../../policy/fetch/triage.ts";
import type { Attempt } from "./attempt.ts";

/** After this many errors in a row, robots.txt is fetched again to learn whether the whole site is down. */
const ERRORS_BEFORE_PROBE = 10;
const SITE_WIDE_FAULTS = ["connect", "dns", "certificate", "address", "proxy"];

/** A site is found dead once, by its robots.txt, and not once for each of its requests. */
export class SiteHealth {
  readonly #errorsInARow = new LRUCache<string, number>({ max: 10_000 });

  afterFault(attempt: Attempt, outcome: FetchOutcome, { kind }: FetchFault): FetchOutcome {
    // A request's own proxy says nothing of the site, or of the way that other requests take.
    if (kind === "proxy" && attempt.details.proxy) return outcome;
    const errors = SITE_WIDE_FAULTS.includes(kind) ? ERRORS_BEFORE_PROBE : Number(outcome.next.state === "waiting");
    return this.#note(attempt, outcome, errors);
  }

  afterAnswer(attempt: Attempt, outcome: FetchOutcome, isError: boolean): FetchOutcome {
    return this.#note(attempt, outcome, Number(isError));
  }

  #note(attempt: Attempt, outcome: FetchOutcome, errors: number): FetchOutcome {
    const { claim, isRobots } = attempt;
    const inARow = errors === 0 || isRobots ? 0 : (this.#errorsInARow.get(claim.origin) ?? 0) + errors;
    if (inARow > 0 && inARow < ERRORS_BEFORE_PROBE) this.#errorsInARow.set(claim.origin, inARow);
    else this.#errorsInARow.delete(claim.origin);
    if (inARow < ERRORS_BEFORE_PROBE) return outcome;
    return { ...outcome, site: robotsWish(attempt) };
  }
}
