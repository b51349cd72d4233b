import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import type { Counts } from "../../model/counts.ts";
import type { FetchDecision } from "../../model/fetch-steps.ts";
import { pageUrl } from "../../model/identity.ts";
import type { Ending, Exchange, Hop, RequestDetails } from "../../model/request.ts";
import { mayUseBrowser } from "../../model/routes.ts";
import { withoutLikelySession } from "../../model/session-ids.ts";
import { type AttemptFacts, end } from "../../policy/fetch/attempt.ts";
import type { RunContext } from "./run-context.ts";

/** A claimed request, unpacked: one hop of it, about to be settled. */
export class Attempt implements AttemptFacts {
  readonly details: RequestDetails;
  readonly hop: Hop | null;
  readonly exchange: Exchange;
  readonly url: URL;
  readonly jitter = Math.random();
  /** What its page asked for in the browser, which counts however the attempt ends. */
  readonly tally: Counts = {};
  readonly #earlierUrl: string | undefined;

  constructor(
    readonly claim: FetchClaim,
    readonly run: RunContext,
  ) {
    this.details = JSON.parse(claim.details);
    this.hop = claim.hop === null ? null : JSON.parse(claim.hop);
    this.exchange = this.hop ?? { url: claim.url, ...this.details };
    this.url = new URL(this.exchange.url);
    this.#earlierUrl = claim.stored?.url ?? claim.earlierUrl ?? undefined;
  }

  /** What its response is called. A browser may have gone on from this attempt's URL. */
  pageUrl(landed = this.url.href): string {
    const { knownAs = this.claim.url } = this.details;
    const isAsked = this.exchange.url === this.claim.url && (landed === this.url.href || landed === this.#earlierUrl);
    if (isAsked) return pageUrl(knownAs, this.#earlierUrl);
    // What looks like a session id is one if the site added it on the way.
    const asked = new URL(knownAs);
    const isAdded = withoutLikelySession(asked) === asked;
    return pageUrl(isAdded ? withoutLikelySession(new URL(landed)).href : landed, this.#earlierUrl);
  }

  /** Whether what comes back may have to go through the browser. */
  get mayRender(): boolean {
    return this.claim.kind === "page" && mayUseBrowser(this.details);
  }

  get isRobots(): boolean {
    return this.claim.kind === "robots";
  }

  outcome(decision: FetchDecision): FetchOutcome {
    return { claim: this.claim, ...decision };
  }

  toBrowser(): FetchOutcome {
    return this.outcome({ next: { state: "queued", browser: true } });
  }

  end(ending: Ending): FetchOutcome {
    return this.outcome(end(this, ending));
  }
}
