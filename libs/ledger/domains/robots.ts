/**
 * robots.txt is fetched by a request of its own, so leases, tokens, redirects and retries need no second mechanism.
 * While that request is open its site hands out no other. It is also how a site that has gone quiet is tested.
 */

import type { SiteEvent } from "../../model/fetch-steps.ts";
import { proxyKey } from "../../model/identity.ts";
import type { Ending } from "../../model/request.ts";
import { digest } from "../../util/digest.ts";
import { batched } from "../db/batched.ts";
import { anyOf, givenKeys, inMs } from "../db/fragments.ts";
import type { Transaction } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import { addWakeups } from "./wakeups.ts";

/** Above any priority that a source can give. */
export const ROBOTS_PRIORITY = 2_000_000_000;
const KEEP_MS = 24 * 3600 * 1000;

type Wish = Extract<SiteEvent, { event: "ask-robots" }>;

/** Null where the host did not resolve. */
export const readRobots = batched(async (session, origins: readonly string[]) => {
  const rows = await session.rows(
    db.selectFrom("robots").select(["origin", "body"]).where("origin", "=", anyOf(origins, "text")),
  );
  const bodies = new Map(rows.map(({ origin, body }) => [origin, body]));
  return origins.map((origin) => bodies.get(origin) ?? null);
});

function keepRobots(transaction: Transaction, bodies: ReadonlyMap<string, Buffer | null>): void {
  if (bodies.size === 0) return;
  transaction.send(sql`
    insert into robots (origin, edition, body, expires_at)
    select origin, gen_random_uuid(), body, case when body is null then now() else ${inMs(KEEP_MS)} end
    from unnest(${[...bodies.keys()]}::text[], ${[...bodies.values()]}::bytea[]) as read (origin, body) order by origin
    on conflict (origin) do update set edition = excluded.edition, body = excluded.body, expires_at = excluded.expires_at`);
}

/** Does nothing where robots.txt has been read since the asker looked. */
function askRobots(transaction: Transaction, run: number, wishes: readonly Wish[]): void {
  if (wishes.length === 0) return;
  const rows = wishes.map(({ origin, seenEdition, proxy }) => ({
    site: origin,
    seen: seenEdition,
    proxy: proxyKey(proxy) ?? "",
    key: digest("robots", origin),
    details: JSON.stringify({ handler: "", data: seenEdition, proxy }),
  }));
  transaction.send(sql`
    with closed as (
      update sites set awaits_robots = true from ${givenKeys(rows, "site text, seen uuid, proxy text, key uuid, details text")}
      where ${isSiteOf(run, sql`site`)} and not awaits_robots and (dead is null or dead ->> 'onlyBy' <> proxy)
        and (select edition from robots where origin = site and expires_at > now() and edition is distinct from seen) is null
      returning origin, domain, key, details
    ), asked as (
      insert into discovered_requests (run, key, response_key, kind, url, details, is_start, depth, priority)
      select ${run}, key, key, 'robots', origin || '/robots.txt', details, false, 0, ${ROBOTS_PRIORITY} from closed
      on conflict (run, key) do update set details = excluded.details returning id, key
    ), reopened as (
      delete from ended_requests where id = any(array(select id from asked))
    ), opened as (
      insert into frontier (id, run, kind, priority, response_key, origin, domain, state)
      -- Only a hash join can serve a full join, and a nested loop here would be quadratic.
      select id, ${run}, 'robots', ${ROBOTS_PRIORITY}, key, origin, domain, 'queued' from asked full join closed using (key)
      on conflict (id) do update set state = 'queued', attempts = 0, hop = null, cause = null, lease = null, due_at = null,
        response_key = excluded.response_key, origin = excluded.origin, domain = excluded.domain
      returning domain, state
    ) ${addWakeups("opened")}`);
}

/** Of `sites`: a look-up, though the statistics may still say that the run has no site. */
function isSiteOf(run: number, origin: Query): Query {
  return sql`sites.ctid = (select ctid from sites where run = ${run} and origin = ${origin})`;
}

/** What a batch changes of one site. */
interface SiteChange {
  site: string;
  /** Its request for robots.txt has ended. */
  opens?: boolean;
  hasAnswered?: boolean;
  delayMs?: number;
  ending?: Ending;
}

function changeOf(site: Exclude<SiteEvent, Wish>): Omit<SiteChange, "site"> {
  switch (site.event) {
    case "robots-read":
      return { opens: true, delayMs: site.crawlDelayMs };
    case "dead":
      return { opens: true, ending: site.ending };
    case "answered":
      return { hasAnswered: true };
    case "crawl-delay":
      return { delayMs: site.crawlDelayMs };
  }
}

export function recordSiteEvents(transaction: Transaction, run: number, events: readonly SiteEvent[]): void {
  if (events.length === 0) return;
  const changes = new Map<string, SiteChange>();
  const bodies = new Map<string, Buffer | null>();
  const wishes = new Map<string, Wish>();
  for (const site of events) {
    const { origin } = site;
    if (site.event === "ask-robots") wishes.set(origin, site);
    else changes.set(origin, { site: origin, ...changes.get(origin), ...changeOf(site) });
    if (site.event === "robots-read" && site.body) bodies.set(origin, site.body);
    // Kept so that a reparse skips the same links.
    if (site.event === "dead" && site.ending.cause === "dns") bodies.set(origin, null);
  }
  // In one order, so that two fetchers cannot each wait for a site that the other has.
  const origins = [...new Set(events.map(({ origin }) => origin))].sort();
  transaction.send(sql`
    select count((select true from sites where run = ${run} and origin = site for update)) from unnest(${origins}::text[]) as site`);
  keepRobots(transaction, bodies);
  if (changes.size > 0) {
    const columns = 'site text, opens boolean, "hasAnswered" boolean, "delayMs" float8, ending json';
    transaction.send(sql`
      update sites set awaits_robots = awaits_robots and opens is null, answered = answered or "hasAnswered" is true,
        crawl_delay_ms = coalesce("delayMs", crawl_delay_ms), dead = coalesce(ending, dead)
      from ${givenKeys([...changes.values()], columns)} where ${isSiteOf(run, sql`site`)}`);
  }
  askRobots(transaction, run, [...wishes.values()]);
}
