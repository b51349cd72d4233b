/** What the coordinator asks on its timer, to re-create whatever jobs were lost. */

import { requestCounts } from "../../model/counts.ts";
import { inMs, RUN_IS_ACTIVE, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { SILENT_IN_TRANSACTION_MS } from "../db/postgres.ts";
import { db, sql } from "../db/sql.ts";
import { addWakeups, wakeAtOnce } from "../domains/wakeups.ts";
import { COUNT_PARTS, sumCounts, UNPARSED } from "../runs/count-shards.ts";

/** Ends the waits that are over, and with `leases` takes back the requests whose lease has run out. */
export async function reviveRequests(session: Session, leases: "lapsed" | "all" | "none"): Promise<{ lost: number }> {
  const due = {
    lapsed: sql`due_at <= now()`,
    all: sql`(due_at <= now() or state <> 'waiting')`,
    none: sql`due_at <= now() and state = 'waiting'`,
  };
  const [revived] = await session.rows(sql<{ lost: number }>`
    with due as (
      select id, state from frontier where due_at is not null and ${due[leases]} order by due_at for update skip locked
    ), revived as (
      update frontier set state = case state when 'parsing' then 'fetched' else 'queued' end,
        suspect = suspect or state = 'parsing', lease = null, due_at = null
      where id = any(array(select id from due)) and ${WITHOUT_SYNC} returning domain, state
    ), added as (${addWakeups("revived")}), woken as (${wakeAtOnce("revived")})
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

/** The active runs that a parser should look at: to discover, to parse, to check or to judge. */
export async function runsForParsers(session: Session): Promise<{ run: number; discovered: boolean }[]> {
  const isBusy = sql<boolean>`${UNPARSED} > 0 or awaits_login is not null or settings -> 'periodicChecks' is not null`;
  const runs = await session.rows(
    db
      .selectFrom("runs")
      .select(["id as run", "discovered", COUNT_PARTS.as("counts"), isBusy.as("busy")])
      .where(RUN_IS_ACTIVE),
  );
  return runs.map(sumCounts).filter(({ busy, counts }) => busy || requestCounts(counts).open === 0);
}
