/** What becomes of a request whose response stands. `isStartHost` is as for `followRedirect`. */
import type { FetchDecision } from "../../model/fetch-steps.ts";
import { mediaTypeOf } from "../../model/media-type.ts";
import { isTransientError, skipped } from "../../model/request.ts";
import { LAPSED } from "../../model/session.ts";
import { USAGE_HEADERS } from "../../model/usage.ts";
import { lapseAt } from "../session/lapses.ts";
import { type AttemptFacts, accepts, end, homeOrigin, takesStatus } from "./attempt.ts";
import { followRedirect, type Head, isRedirect, redirectTarget, refreshOf } from "./redirects.ts";
import { retryOrGiveUp } from "./retries.ts";

export type Provenance = "fetched" | "notModified" | "fromStore";

/** What its status means is the parser's to say. */
export function afterResponse(attempt: AttemptFacts, head: Head, how: Provenance, isStartHost: boolean): FetchDecision {
  let decision: FetchDecision = { next: { state: "fetched" } };
  const refresh = refreshOf(attempt, head);
  if (refresh || (isRedirect(head) && !takesStatus(attempt, head.status))) {
    const next = followRedirect(attempt, head, isStartHost);
    if ("hop" in next) return { next, counts: { "network.redirects": 1 } };
    // A page that is shown before it refreshes is still there to be read, unless it only says to log in.
    if (!refresh?.seconds || next.cause === LAPSED) decision = end(attempt, next);
  } else if (isRedirect(head)) {
    // The handler has asked for the page's redirects, and one to the login is none of those.
    const to = redirectTarget(attempt, head);
    const lapse = to && lapseAt(attempt, to, false);
    if (lapse) decision = end(attempt, lapse);
  } else if (head.status < 300 && !accepts(attempt, head.headers)) {
    const advice = 'name that in "accept", or use "download"';
    decision = end(attempt, skipped("type", `its type is ${mediaTypeOf(head.headers)}: ${advice}`));
  }
  decision.counts ??= {};
  decision.counts[`network.${how}`] = 1;
  return decision;
}

export function afterRobots(
  attempt: AttemptFacts,
  head: Head,
  received: Buffer | null,
  crawlDelayOf: (robotsTxt: Buffer) => number,
): FetchDecision {
  const { ignoresRobots } = attempt.run;
  const read = (body?: Buffer): FetchDecision => {
    const crawlDelayMs = body && !ignoresRobots ? crawlDelayOf(body) : 0;
    return { next: { state: "done" }, site: { event: "robots-read", origin: homeOrigin(attempt), body, crawlDelayMs } };
  };
  if (isRedirect(head)) {
    const next = followRedirect(attempt, head, false);
    // By RFC 9309, redirects that lead nowhere mean that there is no robots.txt.
    return "hop" in next ? { next } : read(Buffer.alloc(0));
  }
  if (!isTransientError(head.status)) return read(head.status < 300 && received ? received : Buffer.alloc(0));
  // A source that ignores robots.txt asked only to learn whether the site is there.
  return ignoresRobots ? read() : retryOrGiveUp(attempt, "status", `HTTP ${head.status}`);
}

/** The headers of a stored response that a 304 has confirmed. Those that describe its body stay. */
export function revalidatedHeaders(stored: Head["headers"], fresh: Head["headers"]): Head["headers"] {
  const renewed = Object.entries(fresh).filter(
    ([name]) => !name.startsWith("content-") || USAGE_HEADERS.includes(name),
  );
  return { ...stored, ...Object.fromEntries(renewed) };
}
