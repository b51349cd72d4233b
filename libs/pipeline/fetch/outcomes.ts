/** What becomes of a request, given what came back. */

import type { Backoff } from "../../backends/rate-limits/buckets.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import type { StoredResponse } from "../../model/request.ts";
import { failed, skipped } from "../../model/request.ts";
import { EndlessBody, type FetchFault } from "../../net/engine.ts";
import { parseRobots } from "../../net/robots/robots.ts";
import type { Attempt } from "./attempt.ts";
import { followRedirect, isRedirect } from "./redirects.ts";
import { refusedTooLong, unresolved } from "./triage.ts";

const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;
/** A site that was answering gets about a minute to come back, before all that it has queued is failed. */
const EXTRA_PROBES = 3;
/** After a pause, others go before the request that was refused, to show whether the site or the request is at fault. */
const STAND_BACK_MS = 1500;

type How = "fetched" | "notModified" | "fromStore";

function retriesLeft({ claim, run, isRobots }: Attempt): boolean {
  return claim.attempts < run.settings.retries + (isRobots && claim.site.wasAlive ? EXTRA_PROBES : 0);
}

function retry({ claim, isRobots }: Attempt, cause: string, reason: string, atLeastMs = 0): FetchOutcome {
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** claim.attempts, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
  const next = {
    state: "waiting",
    waitMs: Math.max(backoffMs, atLeastMs),
    attempts: claim.attempts + 1,
    cause,
    reason,
  } as const;
  return { claim, next, counts: isRobots ? {} : { "network.retries": 1 } };
}

function giveUp(attempt: Attempt, cause: string, reason: string): FetchOutcome {
  const tries = `after ${attempt.claim.attempts + 1} attempt(s)`;
  if (!attempt.isRobots) return attempt.end(failed(cause, `${reason}, ${tries}`));
  return attempt.end(
    failed(
      "unreachable",
      `robots.txt of ${attempt.homeOrigin} is unreachable ${tries}, which forbids everything: ${reason}`,
    ),
  );
}

function robotsRead(attempt: Attempt, body: Buffer): FetchOutcome {
  const { settings, ignoresRobots } = attempt.run;
  const crawlDelayMs = ignoresRobots ? 0 : parseRobots(body, settings.userAgent).crawlDelayMs;
  return {
    claim: attempt.claim,
    next: { state: "done" },
    site: { event: "robots-read", origin: attempt.homeOrigin, body, crawlDelayMs },
  };
}

export function isPassingError(status: number): boolean {
  return status >= 500 || status === 408;
}

export async function afterRobots(
  attempt: Attempt,
  response: StoredResponse,
  body: Buffer | null,
): Promise<FetchOutcome> {
  const { claim, run } = attempt;
  if (isRedirect(response)) {
    const next = await followRedirect(attempt, response);
    // By RFC 9309, redirects that lead nowhere mean that there is no robots.txt.
    return "hop" in next ? { claim, next } : robotsRead(attempt, Buffer.alloc(0));
  }
  if (!isPassingError(response.status))
    return robotsRead(attempt, response.status < 300 && body ? body : Buffer.alloc(0));
  // A source that ignores robots.txt asked only to learn whether the site is there.
  if (run.ignoresRobots)
    return {
      claim,
      next: { state: "done" },
      site: { event: "robots-read", origin: attempt.homeOrigin, crawlDelayMs: 0 },
    };
  const reason = `HTTP ${response.status}`;
  return retriesLeft(attempt) ? retry(attempt, "status", reason) : giveUp(attempt, "status", reason);
}

/** For a response that stands, whether it has just come or was stored. Its verdict is the parser's. */
export async function afterResponse(attempt: Attempt, response: StoredResponse, how: How): Promise<FetchOutcome> {
  const { claim } = attempt;
  let outcome: FetchOutcome = { claim, next: { state: "fetched" } };
  if (isRedirect(response)) {
    const next = await followRedirect(attempt, response);
    if ("hop" in next) return { claim, next, counts: { "network.redirects": 1 } };
    outcome = attempt.end(next);
  } else if (response.status < 300 && !attempt.accepts(response.headers)) {
    outcome = attempt.end(
      skipped("type", `its type is ${mediaTypeOf(response.headers)}: name that in "accept", or use "download"`),
    );
  }
  outcome.counts ??= {};
  outcome.counts[`network.${how}`] = 1;
  return outcome;
}

/** Null where no retry is left, and the error page stands. */
export function afterPassingError(attempt: Attempt, status: number): FetchOutcome | null {
  return retriesLeft(attempt) ? retry(attempt, "status", `HTTP ${status}`) : null;
}

/** A 429 or 503 is about the domain and uses no retry, unless the domain answers others well. Null as above. */
export function afterRefusal(attempt: Attempt, status: number, stated: boolean, backoff: Backoff): FetchOutcome | null {
  const { claim, isRobots } = attempt;
  const hopeless = refusedTooLong(attempt, Math.max(backoff.pausedForMs, 1));
  if (hopeless) return attempt.end(hopeless);
  const waitMs = isRobots
    ? 0
    : Math.max(backoff.pausedForMs, backoff.delayMs, claim.site.rateLimit.intervalMs) + STAND_BACK_MS;
  return putBack(attempt, status, waitMs, isRobots ? status === 503 && !stated : claim.singledOut);
}

/** Only the page waits for its Retry-After, and no run waits long for one broken page. Null as above. */
export function afterBrokenPage(attempt: Attempt, status: number, retryAfterMs: number): FetchOutcome | null {
  if (retryAfterMs > LONGEST_BACKOFF_MS) return null;
  return putBack(attempt, status, Math.max(retryAfterMs, STAND_BACK_MS), attempt.claim.singledOut);
}

function putBack(attempt: Attempt, status: number, waitMs: number, usesRetry: boolean): FetchOutcome | null {
  const { claim } = attempt;
  const reason = `HTTP ${status}`;
  if (usesRetry) return retriesLeft(attempt) ? retry(attempt, "refused", reason, waitMs) : null;
  const next = { state: "waiting", waitMs, attempts: claim.attempts, cause: "refused", reason } as const;
  return { claim, next, counts: { "network.refusals": 1 } };
}

const LIMIT_OF_KIND: Record<string, string> = {
  download: "maxDownloadBytes",
  sitemap: "maxSitemapBytes",
  feed: "maxSitemapBytes",
};

export function afterFault(attempt: Attempt, fault: FetchFault, reason: string): FetchOutcome {
  const { kind } = fault;
  const { claim, url } = attempt;
  // A name that resolved a moment ago is more likely our own network's trouble.
  if (kind === "dns" && !claim.site.wasAlive) return attempt.end(unresolved(url));
  if (kind === "too-large")
    return attempt.end(failed(kind, `${reason} (limits.${LIMIT_OF_KIND[claim.kind] ?? "maxBytes"})`));
  if (kind === "address" || kind === "certificate" || kind === "invalid" || kind === "middleware")
    return attempt.end(failed(kind, reason));
  const limit = claim.kind === "download" ? "downloadSeconds" : "timeoutSeconds";
  const named = kind === "timeout" ? `${reason} (limits.${limit} is ${attempt.run.settings.limits[limit]})` : reason;
  const mayPass = !(fault instanceof EndlessBody);
  return mayPass && retriesLeft(attempt) ? retry(attempt, kind, named) : giveUp(attempt, kind, named);
}
