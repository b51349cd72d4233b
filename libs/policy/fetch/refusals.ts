/** What a response says of its domain: whether a 429 or 503 speaks for the site or for one page, and when to find out. */
import type { AttemptFacts, SiteFacts } from "./attempt.ts";
import type { Head } from "./redirects.ts";

/** After this many refusals in a row, the whole site may be refusing. */
const DOUBTFUL_REFUSALS = 2;

export type RefusalHistory = Pick<SiteFacts, "refusedInARow" | "hasBrokenPages"> & { backoff: { refusals: number } };

/** How a response was taken. */
export interface Reception {
  answer: { kind: "refused"; retryAfterMs: number | null } | { kind: "healthy" | "error" | "silent" | "unused" };
  /** The domain's, once it had learned of the answer. Null where the rate limiter could not be told. */
  backoff: { pausedForMs: number; delayMs: number } | null;
  /** It is a block page. */
  isChallenge: boolean;
  /** A refusal that was put down to the page, and paused nothing. */
  isBrokenPage: boolean;
}

export function answerKind({ status, headers }: Head, isChallenge: boolean): "healthy" | "error" | "refused" {
  if (status === 429 || (status === 503 && (!isChallenge || "retry-after" in headers))) return "refused";
  return status < 400 || status === 404 || status === 410 ? "healthy" : "error";
}

/** Whether the response is a 503 that is the page's own fault, and so pauses no other. */
export function isPagesOwnFault({ claim, isRobots }: AttemptFacts, status: number, isChallenge: boolean): boolean {
  if (status !== 503 || isChallenge || isRobots) return false;
  return claim.site.refusedInARow < DOUBTFUL_REFUSALS && (claim.singledOut || claim.site.hasBrokenPages);
}

/** Whether the next request should be a canary. Only every other pause ends with one, since it may be broken itself. */
export function needsCanary({ refusedInARow, backoff }: RefusalHistory): boolean {
  return refusedInARow >= DOUBTFUL_REFUSALS && backoff.refusals % 2 === 0;
}
