/** Whether a request that failed is tried again, and when. */

import { sendsCredentials } from "../../model/after-posts.ts";
import type { FaultKind } from "../../model/faults.ts";
import type { FetchDecision } from "../../model/fetch-steps.ts";
import { proxyKey } from "../../model/identity.ts";
import { failed, isTransientError } from "../../model/request.ts";
import { isLoginStep, lapsed } from "../../model/session.ts";
import { hasSpareProxy } from "../session/lapses.ts";
import { MAX_TRIES_A_RUN } from "../session/login-attempts.ts";
import { type AttemptFacts, end, homeOrigin, timeLimitOf } from "./attempt.ts";
import type { Reception } from "./refusals.ts";
import { refusedTooLong, unresolved } from "./triage.ts";

const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 60_000;
/** A site that was answering gets about a minute to come back, before all that it has queued is failed. */
const EXTRA_ROBOTS_RETRIES = 3;
/** After a pause, others go before the request that was refused, to show whether the site or the request is at fault. */
const EXTRA_WAIT_MS = 1500;

function hasRetryLeft({ claim, run, details, isRobots }: AttemptFacts): boolean {
  // Its credentials would not be sent again, and it is better to end with the cause.
  if (isLoginStep(details) && sendsCredentials(details) && claim.attempts + 1 >= MAX_TRIES_A_RUN) return false;
  return claim.attempts < run.settings.retries + (isRobots && claim.site.wasAlive ? EXTRA_ROBOTS_RETRIES : 0);
}

function retry(attempt: AttemptFacts, cause: string, reason: string, atLeastMs = 0): FetchDecision | null {
  if (!hasRetryLeft(attempt)) return null;
  const { claim, isRobots, jitter } = attempt;
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** claim.attempts, LONGEST_BACKOFF_MS) * (0.5 + jitter / 2);
  return {
    next: { state: "waiting", waitMs: Math.max(backoffMs, atLeastMs), attempts: claim.attempts + 1, cause, reason },
    counts: isRobots ? {} : { "network.retries": 1 },
  };
}

function giveUp(attempt: AttemptFacts, cause: string, reason: string): FetchDecision {
  const tries = `after ${attempt.claim.attempts + 1} attempt(s)`;
  if (cause === "proxy" && hasSpareProxy(attempt)) return end(attempt, lapsed(`${reason}, ${tries}`));
  if (!attempt.isRobots) return end(attempt, failed(cause, `${reason}, ${tries}`));
  const unreachable = `robots.txt of ${homeOrigin(attempt)} is unreachable ${tries}, which forbids everything`;
  const onlyBy = cause === "proxy" ? proxyKey(attempt.details.proxy) : undefined;
  return end(
    attempt,
    onlyBy ? { ...failed(cause, `${reason}, ${tries}`), onlyBy } : failed("unreachable", `${unreachable}: ${reason}`),
  );
}

export function retryOrGiveUp(attempt: AttemptFacts, cause: string, reason: string): FetchDecision {
  return retry(attempt, cause, reason) ?? giveUp(attempt, cause, reason);
}

function putBack(attempt: AttemptFacts, status: number, waitMs: number, usesRetry: boolean): FetchDecision | null {
  const reason = `HTTP ${status}`;
  if (usesRetry) return retry(attempt, "refused", reason, waitMs);
  return {
    next: { state: "waiting", waitMs, attempts: attempt.claim.attempts, cause: "refused", reason },
    counts: { "network.refusals": 1 },
  };
}

/**
 * What follows from an error status, or null where the response stands. A 429 or 503 is about the domain and uses no
 * retry, unless the domain answers others well.
 */
export function afterErrorStatus(attempt: AttemptFacts, status: number, reception: Reception): FetchDecision | null {
  const { claim, isRobots } = attempt;
  const { answer, backoff, isChallenge, isBrokenPage } = reception;
  if (isChallenge) return null;
  if (answer.kind !== "refused")
    return isTransientError(status) && !isRobots ? retry(attempt, "status", `HTTP ${status}`) : null;
  if (isBrokenPage) {
    // Only the page waits for its Retry-After, and no run waits long for one broken page.
    const waitMs = Math.max(answer.retryAfterMs ?? 0, EXTRA_WAIT_MS);
    return waitMs > LONGEST_BACKOFF_MS ? null : putBack(attempt, status, waitMs, claim.singledOut);
  }
  if (!backoff) return null;
  const hopeless = refusedTooLong(attempt, Math.max(backoff.pausedForMs, 1));
  if (hopeless) return end(attempt, hopeless);
  if (isRobots) return putBack(attempt, status, 0, status === 503 && answer.retryAfterMs === null);
  const waitMs = Math.max(backoff.pausedForMs, backoff.delayMs, claim.site.rateLimit.intervalMs) + EXTRA_WAIT_MS;
  return putBack(attempt, status, waitMs, claim.singledOut);
}

const SIZE_LIMIT_OF_KIND: Record<string, string> = {
  download: "maxDownloadBytes",
  sitemap: "maxSitemapBytes",
  feed: "maxSitemapBytes",
};

export interface Fault {
  kind: FaultKind;
  reason: string;
  /** The body kept coming, so the time-out would come again. */
  isEndless: boolean;
}

export function afterFault(attempt: AttemptFacts, { kind, reason, isEndless }: Fault): FetchDecision {
  const { claim, url } = attempt;
  // A name that resolved a moment ago is more likely our own network's trouble.
  if (kind === "dns" && !claim.site.wasAlive) return end(attempt, unresolved(url));
  if (kind === "too-large")
    return end(attempt, failed(kind, `${reason} (limits.${SIZE_LIMIT_OF_KIND[claim.kind] ?? "maxBytes"})`));
  if (kind === "address" || kind === "certificate" || kind === "invalid" || kind === "middleware")
    return end(attempt, failed(kind, reason));
  const { seconds, setting } = timeLimitOf(attempt);
  const named = kind === "timeout" ? `${reason} (${setting} is ${seconds})` : reason;
  return isEndless ? giveUp(attempt, kind, named) : retryOrGiveUp(attempt, kind, named);
}
