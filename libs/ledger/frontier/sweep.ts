/** What the coordinator asks on its timer, to re-create whatever jobs were lost. */

import { type Counts, requestCounts } from "../../model/counts.ts";
import { type FetchQueue, inMs, isFor, RUN_IS_ACTIVE, WITHOUT_SYNC, wakeAt } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { SILENT_IN_TRANSACTION_MS } from "../db/postgres.ts";
import { sql } from "../db/sql.ts";
import { COUNT_PARTS, sumCounts, UNPARSED } from "../runs/count-shards.ts";

/** A domain with work that has made no claim for this long is woken again. */
export const WAKE_AGAIN_MS = 3000;
const DOMAINS_A_SWEEP = 20_000;

/** Ends the waits that are over, and with `leases` takes back the requests whose lease has run out. */
export async function reviveRequests(session: Session, leases: "lapsed" | "all" | "none"): Promise<{ lost: number }> {
  const due = {
    lapsed: sql`due_at <= now()`,
    all: sql`(due_at <= now() or state <> 'waiting')`,
    none: sql`due_at <= now() and state = 'waiting'`,
  };
  const [revived] = await session.rows(sql<{ lost: number }>`
    with due as (
      select id, state from requests where due_at is not null and ${due[leases]} order by due_at for update skip locked
    ), revived as (
      update requests set state = case state when 'parsing' then 'fetched' else 'queued' end,
        suspect = suspect or state = 'parsing', lease = null, due_at = null
      where id = any(array(select id from due)) and ${WITHOUT_SYNC} returning run, origin
    ), woken as (
      update domains set wake_at = null, browser_wake_at = null where name = any(array(
        select name from domains where name in (select domain from sites join revived using (run, origin)) for update skip locked))
    )
    select count(*) filter (where state <> 'waiting') as lost from due`);
  return revived ?? { lost: 0 };
}

/**
 * Ends the sessions of processes that stopped midway through sending a statement or reading its answer, and hold locks.
 * Postgres counts those as active, and has no time-out for them.
 */
export async function endStalledSessions(ledger: Ledger): Promise<void> {
  if (ledger.hasOneConnection) return;
  await ledger.rows(sql`
    select pg_terminate_backend(pid) from pg_stat_activity
    where datname = current_database() and usename = current_user and application_name = 'creel'
      and backend_xid is not null and wait_event_type = 'Client' and state_change < ${inMs(-SILENT_IN_TRANSACTION_MS)}`);
}

export interface DueDomain {
  domain: string;
  intervalMs: number;
  concurrency: number;
}

/** The domains that have requests to claim and may have no turn. Each is then left alone for a while. */
export function takeDueDomains(session: Session, queue: FetchQueue = "fetch"): Promise<DueDomain[]> {
  return session.rows(sql<DueDomain>`
    with due as (
      select domain, max(runs.interval_ms) as interval_ms, min(runs.concurrency) as concurrency
      from sites join runs on runs.id = sites.run join domains on domains.name = sites.domain
      where ${RUN_IS_ACTIVE} and runs.discovered and coalesce(${wakeAt(queue)} <= now(), true)
        and (select true from requests where (run, origin) = (sites.run, sites.origin) and state = 'queued' and ${isFor(queue)}
             order by priority desc, id limit 1)
      group by domain order by min(${wakeAt(queue)}) nulls first limit ${DOMAINS_A_SWEEP}
    ), taken as (
      update domains set ${wakeAt(queue)} = ${inMs(WAKE_AGAIN_MS)}
      where name = any(array(select name from domains where name = any(array(select domain from due)) for update skip locked))
        and ${WITHOUT_SYNC}
    )
    select * from due`);
}

/** Makes a run's domains due at once, as when it is resumed. */
export async function makeDomainsDue(session: Session, run: number): Promise<void> {
  await session.rows(sql`
    update domains set wake_at = null, browser_wake_at = null where name = any(array(
      select name from domains where name in (select domain from sites where run = ${run}) for update skip locked))`);
}

/** The active runs that a parser should look at: to discover, to parse, to check or to judge. */
export async function runsForParsers(session: Session): Promise<{ run: number; discovered: boolean }[]> {
  const runs = await session.rows(sql<{ run: number; discovered: boolean; busy: boolean; counts: Counts[] }>`
    select id as run, discovered, ${COUNT_PARTS} as counts, ${UNPARSED} > 0 or settings -> 'periodicChecks' is not null as busy
    from runs where ${RUN_IS_ACTIVE}`);
  return runs.map(sumCounts).filter(({ busy, counts }) => busy || requestCounts(counts).open === 0);
}
