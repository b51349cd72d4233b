import { setTimeout as sleep } from "node:timers/promises";
import { claimSite } from "../../../ledger/domains/site-facts.ts";
import { askRobotsOf } from "../../../ledger/frontier/browser.ts";
import { domainOf } from "../../../model/domain.ts";
import type { Ending } from "../../../model/request.ts";
import { FetchFault } from "../../../net/engine.ts";
import { whyNotFollowed } from "../../../policy/fetch/redirects.ts";
import { robotsWish } from "../../../policy/fetch/triage.ts";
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

/** Ends a page that is being rendered, with no retry. */
export class PageEnded extends CreelError {
  constructor(readonly ending: Ending) {
    super(ending.reason);
  }
}

/** Takes a browser's navigation the way of any request: scope, then robots.txt, then a token and a slot. */
export class Navigator {
  constructor(
    private readonly backends: Backends,
    private readonly limiter: RateLimiter,
    private readonly halts: HaltWatch,
    private readonly robots: RobotsCache,
  ) {}

  /** `wanted` is the page's claim, at the navigation's URL. The attempt that comes back knows that URL's site. */
  async admit(
    page: Attempt,
    wanted: Attempt,
    signal: AbortSignal,
  ): Promise<{ attempt: Attempt; permit: Permit } | Ending> {
    const refusal = whyNotFollowed(page, wanted.url, await isOtherStartHost(page, wanted.url));
    if (refusal) return refusal;
    const { ledger, log } = this.backends;
    const { origin } = wanted.url;
    const run = page.run.id;
    for (;;) {
      const site = await throughOutages(log, signal, () => claimSite(ledger, run, origin));
      const attempt = new Attempt({ ...wanted.claim, origin, site }, page.run);
      const plan = await planFor(attempt, this.robots);
      if (plan.to === "send") {
        const rateLimit = { ...site.rateLimit, intervalMs: Math.max(site.rateLimit.intervalMs, plan.crawlDelayMs) };
        await sleep(site.backoff.pausedForMs, undefined, { signal });
        for (;;) {
          const entry = await this.limiter.enter(attempt.claim, rateLimit);
          if (!("waitMs" in entry)) return { attempt, permit: entry };
          if (entry.on === "halt") break;
          await sleep(entry.waitMs, undefined, { signal });
        }
        await this.#afterHalt(page, signal);
        continue;
      }
      const next = plan.to === "settle" ? plan.outcome.next : undefined;
      if (next?.state === "skipped" || next?.state === "failed") {
        return { ...next, reason: `it goes on to ${wanted.url.href}: ${next.reason}` };
      }
      await throughOutages(log, signal, () => askRobotsOf(ledger, run, robotsWish(attempt)));
      wake(this.backends, "fetch", [{ domain: site.domain, lane: 0 }]);
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  /** Sends what a page loads without a token, but never past an operator's halt. */
  async unlessHalted<Result>(
    page: Attempt,
    url: URL,
    signal: AbortSignal,
    send: (onSend: () => void) => Promise<Result>,
  ): Promise<Result> {
    const domain = domainOf(url);
    const onSend = (): void => {
      if (!this.halts.allows(page.run.id, domain)) throw new StalePermit();
    };
    for (;;) {
      try {
        if (await this.halts.confirm(page.run.id, domain)) return await send(onSend);
      } catch (error) {
        if (!(error instanceof StalePermit)) throw error;
      }
      await this.#afterHalt(page, signal);
      if (this.halts.isBlocked(domain)) throw new FetchFault("address", `An operator has blocked ${domain}`);
    }
  }

  /** A page that is halted itself is handed back. One that needs another, paused domain waits for it. */
  async #afterHalt({ claim }: Attempt, signal: AbortSignal): Promise<void> {
    if (!(await this.halts.confirm(claim.run, claim.site.domain))) throw new StalePermit();
    await sleep(POLL_MS, undefined, { signal });
  }
}
