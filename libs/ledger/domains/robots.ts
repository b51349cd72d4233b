/**
 * robots.txt is fetched by a request of its own, so leases, tokens, redirects and retries need no second mechanism.
 * While that request is open its site hands out no other. It is also how a site that has gone quiet is tested.
 */

import { randomUUID } from "node:crypto";
import type { SiteEvent } from "../../model/fetch-steps.ts";
import { proxyKey } from "../../model/identity.ts";
import { digest } from "../../util/digest.ts";
import { inMs } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import { addWakeups } from "./wakeups.ts";

/** Above any priority that a source can give. */
export const ROBOTS_PRIORITY = 2_000_000_000;
const KEEP_MS = 24 * 3600 * 1000;

/** Null where the host did not resolve. */
export async function readRobots(session: Session, origin: string): Promise<Buffer | null> {
  const [row] = await session.rows(db.selectFrom("robots").select("body").where("origin", "=", origin));
  return row?.body ?? null;
}

function keepRobots(transaction: Transaction, origin: string, body: Buffer | null): void {
  transaction.send(sql`
    insert into robots (origin, edition, body, expires_at) values (${origin}, ${randomUUID()}, ${body}, ${inMs(body ? KEEP_MS : 0)})
    on conflict (origin) do update set edition = excluded.edition, body = excluded.body, expires_at = excluded.expires_at`);
}

/** Does nothing where robots.txt has been read since the asker looked. */
function askRobots(transaction: Transaction, run: number, wish: Extract<SiteEvent, { event: "ask-robots" }>): void {
  const { origin, seenEdition, proxy } = wish;
  const key = digest("robots", origin);
  transaction.send(sql`
    with closed as (
      update sites set awaits_robots = true
      where run = ${run} and origin = ${origin} and not awaits_robots
        and (dead is null or dead ->> 'onlyBy' <> ${proxyKey(proxy) ?? ""})
        and (select edition from robots where origin = ${origin} and expires_at > now() and edition is distinct from ${seenEdition}::uuid) is null
      returning origin, domain
    ), asked as (
      insert into discovered_requests (run, key, response_key, kind, url, details, is_start, depth, priority)
      select ${run}, ${key}, ${key}, 'robots', origin || '/robots.txt', ${JSON.stringify({ handler: "", data: seenEdition, proxy })},
        false, 0, ${ROBOTS_PRIORITY}
      from closed on conflict (run, key) do update set details = excluded.details returning id, run, kind, priority, response_key
    ), reopened as (
      delete from ended_requests where id = (select id from asked)
    ), opened as (
      insert into frontier (id, run, kind, priority, response_key, origin, domain, state)
      select *, 'queued' from asked, closed
      on conflict (id) do update set state = 'queued', attempts = 0, hop = null, cause = null, lease = null, due_at = null,
        response_key = excluded.response_key, origin = excluded.origin, domain = excluded.domain
      returning domain, state
    ) ${addWakeups("opened")}`);
}

export function recordSiteEvent(transaction: Transaction, run: number, site: SiteEvent): void {
  const update = (changes: Query) =>
    transaction.send(sql`update sites set ${changes} where run = ${run} and origin = ${site.origin}`);
  switch (site.event) {
    case "ask-robots":
      askRobots(transaction, run, site);
      return;
    case "robots-read":
      if (site.body) keepRobots(transaction, site.origin, site.body);
      update(sql`awaits_robots = false, crawl_delay_ms = ${site.crawlDelayMs}`);
      return;
    case "dead":
      // Kept so that a reparse skips the same links.
      if (site.ending.cause === "dns") keepRobots(transaction, site.origin, null);
      update(sql`awaits_robots = false, dead = ${JSON.stringify(site.ending)}`);
      return;
    case "answered":
      update(sql`answered = true`);
      return;
    case "crawl-delay":
      update(sql`crawl_delay_ms = ${site.crawlDelayMs}`);
  }
}
