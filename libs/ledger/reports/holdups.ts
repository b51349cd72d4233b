/** What holds up a running run. The cost does not grow with the length of its queue. */

import type { Holdups } from "../../policy/waiting.ts";
import { inMs, isOffline, msBetween, NOW, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";

/** For how long a parser's word that it lacks a run's code is believed. */
export const MISSED_CODE_MS = 6000;

export async function noteMissedCode(session: Session, run: number): Promise<void> {
  await session.rows(db.updateTable("runs").set({ codeMissedAt: NOW }).where("id", "=", run).where(WITHOUT_SYNC));
}

function iso(time: Query): Query<string | null> {
  return sql`to_char(${time} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

/** The requests that are in a worker's hands, or wait for a retry. The order keeps the planner on the index. */
const TIMED = sql`(
  select bool_or(state = 'parsing') as is_parsing, bool_or(state = 'fetching') as is_fetching,
    min(due_at) filter (where state = 'waiting') as next_retry_at,
    array_agg(distinct domain) filter (where state = 'waiting') as retried_domains
  from (select run, state, due_at, domain from frontier where due_at is not null order by due_at offset 0) as requests
  where run = runs.id)`;

const ONE_QUEUED = sql`(
  select json_build_object('domain', head.domain, 'intervalMs', case when ${isOffline("runs")} then 0
    else greatest(runs.interval_ms, sites.crawl_delay_ms, domains.set_interval_ms, domains.delay_ms) end) as pace
  from (select domain, origin from frontier where run = runs.id and due_at is null and state = 'queued' limit 1) as head
  left join sites on sites.run = runs.id and sites.origin = head.origin left join domains on name = head.domain)`;

const HALTED = sql<Holdups["halted"]>`(
  select coalesce(json_agg(halted), '[]') from (
    select name as domain, coalesce(held_until > now(), false) as "isHeld",
      ${iso(sql`nullif(greatest(held_until, paused_until), 'infinity')`)} as until
    from domains where (paused_until > now() or held_until > now()) and not ${isOffline("runs")}
      and (name = any(timed.retried_domains) or exists (
        select from frontier where domain = name and browser in (false, true) and run = runs.id and state = 'queued' offset 0))
    order by name limit 5
  ) as halted)`;

export async function readHoldups(session: Session, run: number): Promise<Holdups | undefined> {
  const oldestFetched = sql`(select min(fetched_at) from frontier where run = runs.id and state = 'fetched')`;
  const forBrowser = sql`select from frontier where run = runs.id and state = 'queued' and browser`;
  const unparsedForMs = sql<
    number | null
  >`case when ${oldestFetched} is not null then ${msBetween(oldestFetched, NOW)} end`;
  const [holdups] = await session.rows(
    db
      .selectFrom("runs")
      .crossJoinLateral(TIMED.as("timed"))
      .leftJoinLateral(ONE_QUEUED.as("queued"), (join) => join.onTrue())
      .select([
        sql<boolean>`coalesce(code_missed_at > ${inMs(-MISSED_CODE_MS)}, false)`.as("lacksCode"),
        unparsedForMs.as("unparsedForMs"),
        sql<boolean>`is_parsing is true`.as("isParsing"),
        sql<boolean>`is_fetching is true`.as("isFetching"),
        sql<boolean>`exists (${forBrowser})`.as("needsBrowser"),
        iso(sql`next_retry_at`).as("nextRetryAt"),
        HALTED.as("halted"),
        sql<Holdups["queued"]>`pace`.as("queued"),
      ])
      .where("id", "=", run),
  );
  return holdups;
}
