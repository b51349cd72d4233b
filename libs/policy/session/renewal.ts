/**
 * What a run does about its session next.
 *
 *   live ──▶ draining ──▶ login ──▶ trial ──▶ live
 *               │           ▲         │
 *               └──────▶  check  ◀────┘ ──▶ live, without the pages that the site refuses; or failed
 *
 * A page that does not lapse says nothing of a login, since it may be public. Only one that has been seen both ways
 * proves that the login works, and without proof a run logs in three times at most.
 */

import { sendsCredentials } from "../../model/after-posts.ts";
import { type Counts, requestCounts } from "../../model/counts.ts";
import type { RequestDetails } from "../../model/request.ts";
import { isGuest, LAPSED, type SessionSettings } from "../../model/session.ts";
import { areManyWalled } from "../release/login-walls.ts";
import { formAt } from "./addresses.ts";
import { MAX_TRIES_A_RUN } from "./login-attempts.ts";

const MAX_LOGIN_STEPS = 50;
/** So many refused pages are enough to judge by before the run's end. */
const REFUSED_EARLY = 20;
/** Another login would meet the same, or must not be tried. */
const LASTING_CAUSES = ["attempts", "secret", "robots", "address", "blocked", "operator", "engine", "certificate"];

/**
 * `draining`: what was sent in the old session is finished first, so every later lapse is the new one's. `trial`: one
 * page that lapsed is asked for alone. `check`: pages that were read before are asked for again.
 */
export type Phase = "new" | "live" | "draining" | "login" | "trial" | "check" | "failed";

export interface Step {
  url: string;
  /** Where it was redirected to. */
  landedUrl: string | null;
  details: RequestDetails;
  state: string;
  cause: string | null;
  reason: string | null;
  status: number | null;
}

/** The `data` of a check. */
export type CheckedPage = { page: number; isSinceLogin: boolean };

export interface SessionEvidence {
  settings: SessionSettings;
  proxies: number;
  isReplay: boolean;
  counts: Counts;
  phase: Phase;
  /** Logins since the last proof. */
  tries: number;
  /** The count of attempts lets the credentials be sent again. */
  mayTryAgain: boolean;
  wasProved: boolean;
  hasBearer: boolean;
  /** How the last login ended, or why the session has failed. */
  outcome: string | null;
  /** Requests that were handed out, or that go first, have not ended. */
  isBusy: boolean;
  /** The requests of the login or the check. */
  steps: Step[];
  /** The first request that waits for the session. */
  lapsed: { url: string; reason: string } | null;
  /** Its cause is null where its page was read. */
  trial: Pick<Step, "cause"> | null;
}

export type Move =
  | { to: "wait" | "drain" | "check" }
  | { to: "logIn"; isProved?: boolean; switchesProxy?: boolean }
  | { to: "finishLogin"; outcome: string; formUrl: string | null }
  /**
   * `refuses` gives up the trial's page, or all that wait. `proof` is a page that only members get, and unlike the
   * trial's it earns no more logins, or every page that the account may not see would cost one.
   */
  | { to: "resume"; isProved?: boolean; refuses?: "trial" | "all"; proof?: number | undefined }
  | { to: "fail"; reason: string };

function isRefusal({ status }: Step): boolean {
  return status === 401 || status === 403;
}

/** Once the credentials are in, the page that the site goes on to need not be there, or be one that may be read. */
function hasFailed(step: Step): boolean {
  const { state, details, landedUrl } = step;
  if (state !== "skipped") return state === "failed";
  const isLanding = sendsCredentials(details) ? landedUrl !== null : details.after?.session === "loggedIn";
  return !isLanding || isRefusal(step);
}

function mayLogIn({ settings, tries, mayTryAgain }: SessionEvidence): boolean {
  return settings.hasLogin && tries < MAX_TRIES_A_RUN && mayTryAgain;
}

function afterLogin(seen: SessionEvidence): Move {
  const { steps, settings, tries } = seen;
  const [first, last] = [steps[0], steps.at(-1)];
  const failure = steps.find(hasFailed) ?? (last && isRefusal(last) ? last : undefined);
  const outcome = `${(last?.landedUrl ?? last?.url)?.replace(/\?.*/, "")} (${last?.status ? `HTTP ${last.status}` : last?.reason})`;
  if (!failure && (!settings.token || seen.hasBearer)) {
    const form = first && steps.length > 1 && !sendsCredentials(first.details) && first.landedUrl;
    return { to: "finishLogin", outcome, formUrl: form ? formAt(new URL(form)) : null };
  }
  // A proxy that cannot be reached has shown the site nothing.
  if (failure?.cause === "proxy" && seen.proxies > 1 && tries < MAX_TRIES_A_RUN + seen.proxies && seen.mayTryAgain)
    return { to: "logIn", switchesProxy: true };
  if (mayLogIn(seen) && !LASTING_CAUSES.includes(failure?.cause ?? "")) return { to: "logIn" };
  const cause = failure
    ? `${failure.url}: ${failure.reason ?? `HTTP ${failure.status}`}`
    : `it ended at ${outcome}, and gave no session.token`;
  return { to: "fail", reason: `the login failed${tries > 1 ? ` ${tries} times` : ""}: ${cause}` };
}

function afterCheck(seen: SessionEvidence): Move {
  const { steps, settings, trial, lapsed, tries, outcome } = seen;
  const pagesWhere = (test: (step: Step) => boolean, asGuest = false): CheckedPage[] =>
    steps
      .filter((step) => isGuest(step.details) === asGuest && test(step))
      .map(({ details }) => details.data as CheckedPage);
  const hasLapsed = ({ cause }: Step): boolean => cause === LAPSED;
  const lapsing = pagesWhere(hasLapsed);
  const served = pagesWhere(({ state, cause }) => state === "done" || cause === "type");
  if (lapsing.length === 0 && served.length > 0) {
    const proof = pagesWhere(hasLapsed, true).find(({ page }) => served.some((one) => one.page === page))?.page;
    return { to: "resume", refuses: trial ? "trial" : "all", proof };
  }
  if (settings.hasLogin && lapsing.some(({ isSinceLogin }) => isSinceLogin)) return { to: "logIn", isProved: true };
  if (mayLogIn(seen)) return { to: "logIn" };
  const sign = `${lapsed?.url}: ${lapsed?.reason}`;
  if (!settings.hasLogin) {
    const mend = settings.hasCookies ? "export session.cookies anew" : "give the source a session.login";
    return { to: "fail", reason: `the run is not logged in, so ${mend}: ${sign}` };
  }
  return {
    to: "fail",
    reason: `the login does not work: after ${tries} login(s), the last of which ended at ${outcome}, still ${sign}`,
  };
}

/** Where no page has proved the login, the pages that did not lapse may all be public. */
function whileLive({ counts, wasProved, lapsed, isReplay }: SessionEvidence): Move {
  if (lapsed) return isReplay ? { to: "resume", refuses: "all" } : { to: "drain" };
  const refused = counts["skipped.login"] ?? 0;
  const { done, open, discovered } = requestCounts(counts);
  const areMany =
    open === 0
      ? refused >= Math.max(done, 1) || areManyWalled(refused, discovered)
      : refused >= REFUSED_EARLY && areManyWalled(refused, discovered - open);
  if (wasProved || !areMany) return { to: "wait" };
  return {
    to: "fail",
    reason: `the login does not seem to work: ${refused} page(s) asked for one all the same, and ${done} did not. If the account may not see those, put them in scope.exclude`,
  };
}

export function nextMove(seen: SessionEvidence): Move {
  const { phase, trial } = seen;
  if (phase === "live") return whileLive(seen);
  if (phase === "new") return { to: "fail", reason: "the run could not start, so nothing was asked of the site" };
  if (phase === "failed") return { to: "fail", reason: seen.outcome ?? "" };
  if (seen.steps.length > MAX_LOGIN_STEPS) {
    return {
      to: "fail",
      reason: `the login follows more than ${MAX_LOGIN_STEPS} requests. Its handlers should follow only its own steps: put the pages to crawl in "start"`,
    };
  }
  if (seen.isBusy) return { to: "wait" };
  if (seen.counts.outOfTime) return { to: "resume", refuses: "all" };
  switch (phase) {
    case "draining":
      return { to: mayLogIn(seen) ? "logIn" : "check" };
    case "login":
      return afterLogin(seen);
    case "trial":
      return trial?.cause === LAPSED ? { to: "check" } : { to: "resume", isProved: trial?.cause === null };
    case "check":
      return afterCheck(seen);
  }
}
