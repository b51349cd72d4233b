import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { pageUrl } from "../../model/identity.ts";
import { isAccepted, mediaTypeOf } from "../../model/media-type.ts";
import {
  type Ending,
  type Exchange,
  endingFor,
  type Hop,
  isListing,
  type RequestDetails,
} from "../../model/request.ts";
import type { RunContext } from "./run-context.ts";

/** A claimed request, unpacked: one hop of it, about to be settled. */
export class Attempt {
  readonly details: RequestDetails;
  readonly hop: Hop | null;
  readonly exchange: Exchange;
  readonly url: URL;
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
    const knownAs =
      !this.hop && (landed === this.url.href || landed === this.#earlierUrl) ? this.details.knownAs : undefined;
    return pageUrl(knownAs ?? landed, this.#earlierUrl);
  }

  /** Whether what comes back may have to go through the browser. */
  get mayRender(): boolean {
    return this.claim.kind === "page" && (this.details.engine === "browser" || this.details.engine === "auto");
  }

  get isRobots(): boolean {
    return this.claim.kind === "robots";
  }

  /** The origin that a robots.txt request speaks for, wherever it was redirected. */
  get homeOrigin(): string {
    return new URL(this.claim.url).origin;
  }

  accepts(headers: Record<string, string>): boolean {
    return this.claim.kind !== "page" || this.claim.isStart || isAccepted(mediaTypeOf(headers), this.details.accept);
  }

  toBrowser(): FetchOutcome {
    return { claim: this.claim, next: { state: "queued", browser: true } };
  }

  /** Ends the request. Where that is a site's robots.txt, the site's other requests end the same way. */
  end(ending: Ending): FetchOutcome {
    const { claim } = this;
    if (this.isRobots)
      return { claim, next: { state: "done" }, site: { event: "dead", origin: this.homeOrigin, ending } };
    // A start request past the cap was passed over at the user's own word.
    const next = ending.cause === "maxPages" ? ending : endingFor(claim, ending);
    return {
      claim,
      next,
      ...(isListing(claim.kind) && next.state === "skipped" && { counts: { "partial.listing": 1 } }),
    };
  }
}
