/** What the coordinator asks on its timer, to re-create whatever jobs were lost. */

import { requestCounts } from "../../model/counts.ts";
import { inMs, RUN_IS_ACTIVE, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { SILENT_IN_TRANSACTION_MS } from "../db/postgres.ts";
import { db, type Query, sql } from "../db/sql.ts";
import { compiledOnce } from "../db/statement-template.ts";
import { addWakeups, wakeAtOnce } from "../domains/wakeups.ts";
import { COUNT_PARTS, sumCounts, UNPARSED } from "../runs/count-shards.ts";

function reviving(isDue: Query) {
  return compiledOnce(
    () => sql<{ lost: number }>`
    with due as (
      select id, state from frontier where due_at is not null and ${isDue} order by due_at for update skip locked
    ), revived as (
      update frontier set state = case state when 'parsing' then 'fetched' else 'queued' end,
        suspect = suspect or state = 'parsing', lease = null, due_at = null
      where id = any(array(select id from due)) and ${WITHOUT_SYNC} returning domain, state
    ), added as (${addWakeups("revived")}), woken as (${wakeAtOnce("revived")})
    select count(*) filter (where state <> 'waiting') as lost from due`,
  );
}

const REVIVING = {
  lapsed: reviving(sql`due_at <= now()`),
  all: reviving(sql`(due_at <= now() or state <> 'waiting')`),
  none: reviving(sql`due_at <= now() and state = 'waiting'`),
};

/** Ends the waits that are over, and with `leases` takes back the requests whose lease has run out. */
export async function reviveRequests(session: Session, leases: keyof typeof REVIVING): Promise<{ lost: number }> {
  const [revived] = await session.rows(REVIVING[leases]);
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

const ACTIVE_RUNS = compiledOnce(() => {
  const isBusy = sql<boolean>`${UNPARSED} > 0 or awaits_login is not null or settings -> 'periodicChecks' is not null`;
  return db
    .selectFrom("runs")
    .select(["id as run", "discovered", COUNT_PARTS.as("counts"), isBusy.as("busy")])
    .where(RUN_IS_ACTIVE);
});

/** The active runs that a parser should look at: to discover, to parse, to check or to judge. */
export async function runsForParsers(session: Session): Promise<{ run: number; discovered: boolean }[]> {
  const runs = await session.rows(ACTIVE_RUNS);
  return runs.map(sumCounts).filter(({ busy, counts }) => busy || requestCounts(counts).open === 0);
}
