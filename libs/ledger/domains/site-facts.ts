import type { Backoff, RateLimit } from "../../backends/rate-limits/buckets.ts";
import type { SiteFailure } from "../../model/fetch-steps.ts";
import type { SessionFacts } from "../../model/session.ts";
import type { RefusalHistory } from "../../policy/fetch/refusals.ts";
import { isOffline, msBetween } from "../db/fragments.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { BACKOFF } from "./domains.ts";
import { registerSites } from "./sites.ts";

/** What the ledger knows of an origin and its domain, for one run, as a claim is made. */
export interface ClaimedSite extends RefusalHistory {
  run: number;
  origin: string;
  domain: string;
  offline: boolean;
  /** The origin has given this run a healthy answer. */
  wasAlive: boolean;
  /** For how long the domain has refused this run without a healthy answer. */
  refusedForMs: number;
  dead: SiteFailure | null;
  /** Why an operator has blocked the domain. */
  blocked: string | null;
  crawlDelayMs: number;
  robotsEdition: string | null;
  robotsFresh: boolean;
  hasCookies: boolean;
  session?: SessionFacts | null;
  /** The auto engine has lately needed the browser here. */
  neededBrowser: boolean;
  rateLimit: RateLimit;
  backoff: Backoff;
  /** No request has ever been claimed for the domain, so its bucket may start full. */
  untouched: boolean;
}

/** Of `domains` and one of its `runs`: the strictest of all that crawl it now. */
const RATE_LIMIT = sql`(
  select json_build_object('intervalMs', max(greatest(peers.interval_ms, shared.crawl_delay_ms, domains.set_interval_ms)),
    'concurrency', min(peers.concurrency), 'adaptive', bool_or(peers.adaptive))
  from sites shared cross join lateral (select * from runs where id = shared.run offset 0) as peers
  where shared.domain = domains.name
    and (peers.state = 'running' and peers.attended and not ${isOffline("peers")} or peers.id = runs.id))`;

/** Of `sites` with its `runs`, `domains` and `robots`. */
export const SITE = sql<ClaimedSite>`json_build_object(
  'run', sites.run, 'origin', sites.origin, 'domain', sites.domain, 'offline', ${isOffline("runs")},
  'wasAlive', sites.answered,
  'refusedForMs', case when domains.refusing_since is null then 0
    else ${msBetween(sql`greatest(domains.refusing_since, runs.resumed_at)`, sql`now()`)} end,
  'refusedInARow', domains.refused_in_a_row, 'hasBrokenPages', sites.has_broken_pages,
  'dead', sites.dead, 'blocked', domains.blocked, 'crawlDelayMs', sites.crawl_delay_ms,
  'robotsEdition', robots.edition, 'robotsFresh', coalesce(robots.expires_at > now(), false),
  'hasCookies', (select true from cookies where (run, domain) = (sites.run, sites.domain) limit 1) is not null,
  'session', case when runs.awaits_login is not null then (
    select json_build_object('loginUrls', login_urls, 'tokens', tokens, 'proxy', proxy) from sessions where run = runs.id) end,
  'neededBrowser', (select expires_at > now() from browser_needs where (source, origin) = (runs.source, sites.origin)) is true,
  'rateLimit', ${RATE_LIMIT}, 'backoff', ${BACKOFF}, 'untouched', not domains.claimed)`;

/** For an origin that a claimed page navigates to. */
export async function claimSite(ledger: Ledger, run: number, origin: string): Promise<ClaimedSite> {
  await ledger.transaction(async (transaction) => registerSites(transaction, run, [[origin, 0]]));
  const [row] = await ledger.rows(
    db
      .selectFrom("sites")
      .innerJoin("runs", "runs.id", "sites.run")
      .innerJoin("domains", "domains.name", "sites.domain")
      .leftJoin("robots", "robots.origin", "sites.origin")
      .select(SITE.as("site"))
      .where("sites.run", "=", run)
      .where("sites.origin", "=", origin),
  );
  if (!row) throw new Error(`Run ${run} has ended`);
  // Nothing here marks the domain as claimed, so its bucket may not start full.
  return { ...row.site, untouched: false };
}
