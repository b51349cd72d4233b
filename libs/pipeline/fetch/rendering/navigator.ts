import { setTimeout as sleep } from "node:timers/promises";
import type { RateLimit } from "../../../backends/rate-limits/buckets.ts";
import { type ClaimedSite, claimSite } from "../../../ledger/domains/site-facts.ts";
import { askRobotsOf } from "../../../ledger/frontier/browser.ts";
import { domainOf } from "../../../model/domain.ts";
import { type Ending, failed } from "../../../model/request.ts";
import { whyNotFollowed } from "../../../policy/fetch/redirects.ts";
import { robotsWish } from "../../../policy/fetch/triage.ts";
import { formatDuration } from "../../../util/duration.ts";
import { CreelError } from "../../../util/errors.ts";
import type { Backends } from "../../backends.ts";
import { throughOutages } from "../../outages.ts";
import { wake } from "../../wake.ts";
import { Attempt } from "../attempt.ts";
import type { HaltWatch } from "../halt-watch.ts";
import { isOtherStartHost } from "../outcomes.ts";
import type { Permit, RateLimiter } from "../rate-limiter.ts";
import type { RobotsCache } from "../robots-cache.ts";
import { StalePermit } from "../transmit.ts";
import { planFor } from "../triage.ts";

const POLL_MS = 200;
/** How long a page waits for the robots.txt of another domain. */
const THIRD_PARTY_MS = 15_000;
/** A call waits out a pause of up to this long, and is refused in a longer one. */
const LONGEST_PAUSE_MS = 15_000;
const ROBOTS_UNREAD = failed("unreachable", "its robots.txt did not come in time, which forbids everything");

function attemptAt({ claim, run, url }: Attempt, site: ClaimedSite): Attempt {
  return new Attempt({ ...claim, origin: url.origin, site }, run);
}

/** Ends a page that is being rendered, with no retry. */
export class PageEnded extends CreelError {
  constructor(readonly ending: Ending) {
    super(ending.reason);
  }
}

/** robots.txt allows it. The attempt knows its URL's site. */
export interface Cleared {
  attempt: Attempt;
  rateLimit: RateLimit;
}

export interface Admission {
  attempt: Attempt;
  permit: Permit;
}

/** Takes what a browser asks for the way of any request: robots.txt, and then its domain's budget. */
export class Navigator {
  constructor(
    private readonly backends: Backends,
    private readonly limiter: RateLimiter,
    private readonly halts: HaltWatch,
    private readonly robots: RobotsCache,
  ) {}

  /** For a document, which must be in scope too. `wanted` is the page's claim, at the document's URL. */
  async admit(page: Attempt, wanted: Attempt, signal: AbortSignal): Promise<Admission | Ending> {
    const refusal = whyNotFollowed(page, wanted.url, await isOtherStartHost(page, wanted.url));
    if (refusal) return refusal;
    for (;;) {
      const cleared = await this.#clear(wanted, await this.#siteOf(wanted, Number.POSITIVE_INFINITY, signal));
      if ("reason" in cleared) return { ...cleared, reason: `it goes on to ${wanted.url.href}: ${cleared.reason}` };
      const { attempt, rateLimit } = cleared;
      await sleep(attempt.claim.site.backoff.pausedForMs, undefined, { signal });
      for (;;) {
        const entry = await this.limiter.enter(attempt.claim, rateLimit, "document");
        if (!("waitMs" in entry)) return { attempt, permit: entry };
        if (entry.on === "halt") break;
        await sleep(entry.waitMs, undefined, { signal });
      }
      await this.#afterHalt(page, signal);
    }
  }

  /** `sites` is what the page has learnt so far, by origin, so that it asks the ledger once for each. */
  async clearCall(
    page: Attempt,
    wanted: Attempt,
    sites: Map<string, Promise<ClaimedSite>>,
    signal: AbortSignal,
  ): Promise<Cleared | Ending> {
    const { origin } = wanted.url;
    const patienceMs = domainOf(wanted.url) === page.claim.site.domain ? Number.POSITIVE_INFINITY : THIRD_PARTY_MS;
    const site = sites.get(origin) ?? this.#siteOf(wanted, patienceMs, signal);
    sites.set(origin, site);
    return this.#clear(wanted, await site);
  }

  async admitCall(page: Attempt, { attempt, rateLimit }: Cleared, signal: AbortSignal): Promise<Admission | Ending> {
    const { domain } = attempt.claim.site;
    for (;;) {
      signal.throwIfAborted();
      const entry = await this.limiter.enter(attempt.claim, rateLimit, "call");
      if (!("waitMs" in entry)) return { attempt, permit: entry };
      if (entry.on === "pause" && entry.waitMs > LONGEST_PAUSE_MS) {
        return failed(
          "refused",
          `${domain} has asked for a pause, which lasts another ${formatDuration(entry.waitMs)}`,
        );
      }
      if (entry.on === "halt") await this.#afterHalt(page, signal);
      if (this.halts.isBlocked(domain)) return failed("operator", `an operator has blocked ${domain}`);
      await sleep(entry.waitMs, undefined, { signal });
    }
  }

  /** Waits until the site's robots.txt has been read, by a request of its own, or has proved unreadable. */
  async #siteOf(wanted: Attempt, patienceMs: number, signal: AbortSignal): Promise<ClaimedSite> {
    const { ledger, log } = this.backends;
    const run = wanted.run.id;
    const giveUpAt = performance.now() + patienceMs;
    for (;;) {
      const site = await throughOutages(log, signal, () => claimSite(ledger, run, wanted.url.origin));
      const cleared = await this.#clear(wanted, site);
      if (cleared !== ROBOTS_UNREAD || performance.now() > giveUpAt) return site;
      await throughOutages(log, signal, () => askRobotsOf(ledger, run, robotsWish(attemptAt(wanted, site))));
      wake(this.backends, "fetch", [{ domain: site.domain, lane: 0 }]);
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  async #clear(wanted: Attempt, site: ClaimedSite): Promise<Cleared | Ending> {
    const attempt = attemptAt(wanted, site);
    const plan = await planFor(attempt, this.robots);
    if (plan.to === "send") {
      const intervalMs = Math.max(site.rateLimit.intervalMs, plan.crawlDelayMs);
      return { attempt, rateLimit: { ...site.rateLimit, intervalMs } };
    }
    const next = plan.to === "settle" ? plan.outcome.next : undefined;
    return next?.state === "skipped" || next?.state === "failed" ? next : ROBOTS_UNREAD;
  }

  /** A page that is halted itself is handed back. One that needs another, paused domain waits for it. */
  async #afterHalt({ claim }: Attempt, signal: AbortSignal): Promise<void> {
    if (!(await this.halts.confirm(claim.run, claim.site.domain))) throw new StalePermit();
    await sleep(POLL_MS, undefined, { signal });
  }
}
