/** Where a redirect leads, and whether it is followed. */

import { changesSite } from "../../model/after-posts.ts";
import { isSameSite, withoutCredentials } from "../../model/credentials.ts";
import type { HopStep } from "../../model/fetch-steps.ts";
import { normaliseUrl, requestKey, responseKey, toggleMark, variantOf } from "../../model/identity.ts";
import type { StoredResponse } from "../../model/request.ts";
import { type Ending, type Exchange, failed, type Hop, isListing, skipped } from "../../model/request.ts";
import { bareHost, isHttp } from "../../model/scope.ts";
import { hasSecret, lentSecrets } from "../../model/secrets.ts";
import { digest } from "../../util/digest.ts";
import type { AttemptFacts } from "./attempt.ts";

/** Stands in a stored redirect for the cookies that it set, so that a replay takes the same way. */
export const SETS_COOKIE = "creel-sets-cookie";

export type Head = Pick<StoredResponse, "status" | "headers">;

export function isRedirect({ status, headers }: Head): boolean {
  return [301, 302, 303, 307, 308].includes(status) && headers.location !== undefined;
}

/** The next request, by the Fetch standard's rules on methods and bodies. */
function nextExchange({ exchange, url: from }: AttemptFacts, { status, headers: answered }: Head, to: URL): Exchange {
  let { method, headers = {}, body, secrets } = exchange;
  if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
    [method, body] = [undefined, undefined];
    headers = Object.fromEntries(Object.entries(headers).filter(([name]) => !name.startsWith("content-")));
  }
  const lent = lentSecrets(answered).filter((name) => !secrets?.includes(name));
  if (lent.length > 0) secrets = [...(secrets ?? []), ...lent];
  if (!isSameSite(from, to)) [headers, secrets] = [withoutCredentials(headers), undefined];
  return { url: to.href, method, headers: Object.keys(headers).length ? headers : undefined, body, secrets };
}

/** Null where the response is no redirect, or leads to no HTTP URL. */
export function redirectTarget({ url: from }: AttemptFacts, head: Head): URL | null {
  const to = isRedirect(head) ? URL.parse(head.headers.location ?? "", from.href) : null;
  if (!to || !isHttp(to)) return null;
  [to.hash, to.username, to.password] = ["", "", ""];
  return to;
}

export function leavesHost({ url: from }: AttemptFacts, to: URL): boolean {
  return bareHost(to) !== bareHost(from);
}

/** Why a request may not go on to `to`. `isHostInScope` matters only where that is another host. */
export function whyNotFollowed(attempt: AttemptFacts, to: URL, isHostInScope: boolean): Ending | null {
  const { claim, run, hop } = attempt;
  const { maxRedirects, maxUrlLength } = run.settings.limits;
  if ((hop?.trail.length ?? 0) >= maxRedirects) {
    return skipped("redirect", `it redirects in a loop, or more often than limits.maxRedirects of ${maxRedirects}`);
  }
  if (to.href.length > maxUrlLength)
    return skipped("urlLength", `it redirects to a URL past limits.maxUrlLength of ${maxUrlLength}`);
  if (attempt.isRobots) return null;
  const sameHost = !leavesHost(attempt, to);
  const refusal = run.scope.refusal(to, { leadsToPages: claim.isStart || isListing(claim.kind) });
  const inScope = refusal ? refusal === "domain" && sameHost && claim.isStart : sameHost || isHostInScope;
  return inScope ? null : skipped("scope", `it redirects out of scope, to ${to.href}`);
}

/** Moves a request that came after a POST to the one response that a run of format 1 has for its URL. */
export function toUnmarked({ claim, exchange, details }: AttemptFacts): HopStep {
  const { url, method, headers, body, secrets } = exchange;
  const state = { trail: [claim.responseKey], stateful: false, foreign: false, unmarked: true };
  const key = toggleMark(claim.responseKey, details);
  const landedKey = requestKey(key, variantOf(claim.kind, details));
  const hop = { url, method, headers, body, secrets, ...state };
  return { state: "queued", hop, responseKey: key, landedKey, movesScope: false };
}

/**
 * Moves the request to its next hop, which is queued like any request: for its own domain's robots.txt and tokens.
 * `isStartHost` says whether the hop's host, where it is another, is in the run's scope.
 */
export function followRedirect(attempt: AttemptFacts, head: Head, isStartHost: boolean): HopStep | Ending {
  const { claim, run, hop, url: from } = attempt;
  const { status, headers } = head;
  const to = redirectTarget(attempt, head);
  if (!to) return skipped("redirect", `it redirects to "${headers.location?.slice(0, 200)}", which is no HTTP URL`);

  const movesScope = claim.isStart && (status === 301 || status === 308) && !run.settings.scope.domains;
  const refusal = whyNotFollowed(attempt, to, movesScope || isStartHost);
  if (refusal) return refusal;
  const exchange = nextExchange(attempt, head, to);
  const leavesSite = !isSameSite(from, to);
  if (leavesSite && exchange.body && (hasSecret(exchange.body) || /passw/i.test(exchange.body))) {
    return failed("redirect", `it redirects to ${to.origin}, and its credentials are not sent to another site`);
  }

  const trail = [...(hop?.trail ?? []), claim.responseKey];
  const { engine, rendering, proxy } = attempt.details;
  const plainKey = responseKey(run.settings.name, normaliseUrl(to), { ...exchange, engine, rendering, proxy });
  const unmarked = hop?.unmarked;
  const sharedKey = unmarked ? plainKey : toggleMark(plainKey, attempt.details);
  const stateful =
    Boolean(hop?.stateful || attempt.exchange.method || headers[SETS_COOKIE] || attempt.isRobots) ||
    claim.probe === "again" ||
    trail.includes(sharedKey);
  const key = stateful ? digest(claim.responseKey, plainKey) : sharedKey;
  const next: Hop = { ...exchange, trail, stateful, foreign: Boolean(hop?.foreign) || leavesSite, unmarked };
  const isLater = !run.replaysUnmarkedRun && (attempt.details.after !== undefined || changesSite(attempt.details));
  const landedKey = requestKey(key, variantOf(claim.kind, attempt.details), isLater);
  return { state: "queued", hop: next, responseKey: key, landedKey, movesScope };
}
