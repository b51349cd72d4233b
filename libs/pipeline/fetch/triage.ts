/** Settles what can be settled without the network. */
import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { type Ending, failed, skipped } from "../../model/request.ts";
import { formatDuration } from "../../util/duration.ts";
import type { Attempt } from "./attempt.ts";
import { toUnmarked } from "./redirects.ts";
import type { RobotsCache } from "./robots-cache.ts";

export type Plan =
  | { to: "settle"; outcome: FetchOutcome }
  | { to: "reuse"; stored: NonNullable<FetchClaim["stored"]> }
  | { to: "send"; crawlDelayMs: number };

const FORBIDDEN = skipped("robots", "robots.txt forbids it");

export function unresolved(url: URL): Ending {
  return skipped("dns", `the host ${url.hostname} does not resolve`);
}

/** Where the domain has refused, or asks to be left alone, for longer than the run will wait. */
export function refusedTooLong({ claim, run }: Attempt, pausedForMs: number): Ending | null {
  const { refusalSeconds } = run.settings.limits;
  const totalMs = claim.site.refusedForMs + pausedForMs;
  if (pausedForMs === 0 || totalMs <= refusalSeconds * 1000) return null;
  const reason = `${claim.site.domain} refuses requests (HTTP 429 or 503) for ${formatDuration(totalMs)}`;
  return failed("refused", `${reason}, which is past limits.refusalSeconds of ${refusalSeconds}`);
}

function canReuse(attempt: Attempt, stored: NonNullable<FetchClaim["stored"]>): boolean {
  const lacksBody = stored.status < 300 && stored.sha256 === null && attempt.accepts(stored.headers);
  if (lacksBody) return false;
  return (
    stored.own ||
    (!attempt.claim.site.offline &&
      !attempt.claim.probe &&
      Date.now() - Date.parse(stored.fetchedAt) < (attempt.details.reuseMs ?? Number.NEGATIVE_INFINITY))
  );
}

/** Why a replay has no response for a request: as in the crawl, if that can be told, and else as a failure. */
async function whyMissing(attempt: Attempt, robots: RobotsCache): Promise<Ending> {
  const { claim, run, url } = attempt;
  if (claim.site.robotsEdition) {
    const rules = await robots.rulesFor(attempt);
    if (!rules) return unresolved(url);
    if (!run.ignoresRobots && !rules.allows(url.href)) return FORBIDDEN;
  }
  if (run.replaysCappedRun) return skipped("maxPages", "the run that is replayed had reached limits.maxPages");
  return failed("missing", 'the store has no response for it. "creel retry" fetches what is missing');
}

export async function triage(attempt: Attempt, robots: RobotsCache): Promise<Plan> {
  const { claim, run, url } = attempt;
  const end = (ending: Ending): Plan => ({ to: "settle", outcome: attempt.end(ending) });
  if (claim.stored && canReuse(attempt, claim.stored)) return { to: "reuse", stored: claim.stored };
  if (claim.site.offline && run.replaysUnmarkedRun && attempt.details.after && !attempt.hop)
    return { to: "settle", outcome: { claim, next: toUnmarked(attempt) } };
  if (claim.site.offline) return end(await whyMissing(attempt, robots));
  if (claim.site.blocked !== null)
    return end(failed("operator", `an operator has blocked ${claim.site.domain}: ${claim.site.blocked}`));
  const hopeless =
    (attempt.isRobots ? null : claim.site.dead) ?? refusedTooLong(attempt, claim.site.backoff.pausedForMs);
  if (hopeless) return end(hopeless);

  const { origin } = claim;
  if (attempt.isRobots) {
    const editionSeenByAsker = attempt.details.data;
    const readMeanwhile = !attempt.hop && claim.site.robotsFresh && claim.site.robotsEdition !== editionSeenByAsker;
    if (!readMeanwhile) return { to: "send", crawlDelayMs: 0 };
    return {
      to: "settle",
      outcome: { claim, next: { state: "done" }, site: { event: "robots-read", origin, crawlDelayMs: 0 } },
    };
  }
  if (run.ignoresRobots) return { to: "send", crawlDelayMs: 0 };

  const rules = claim.site.robotsFresh ? await robots.rulesFor(attempt) : null;
  if (!rules) {
    const site = { event: "ask-robots", origin, seenEdition: claim.site.robotsEdition } as const;
    return { to: "settle", outcome: { claim, next: { state: "queued" }, site } };
  }
  if (!rules.allows(url.href)) return end(FORBIDDEN);
  const { refusalSeconds } = run.settings.limits;
  if (rules.crawlDelayMs > refusalSeconds * 1000) {
    const delay = formatDuration(rules.crawlDelayMs);
    return end(
      failed(
        "refused",
        `robots.txt asks for ${delay} between requests, past limits.refusalSeconds of ${refusalSeconds}`,
      ),
    );
  }
  return { to: "send", crawlDelayMs: rules.crawlDelayMs };
}
