/** An embedded process works only on the runs that a command is waiting for. Each takes one run's id, or none for all. */

import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { makeDomainsDue } from "../domains/wakeups.ts";

function openRuns(id: number | undefined) {
  return sql`state in ('running', 'paused') and id = coalesce(${id ?? null}::integer, id)`;
}

export async function watchRuns(session: Session, id?: number): Promise<void> {
  const runs = await session.rows(sql<{ id: number }>`
    update runs set attended = true, resumed_at = now() where not attended and ${openRuns(id)} returning id`);
  for (const run of runs) await makeDomainsDue(session, run.id);
}

export async function unwatchRuns(session: Session, id?: number): Promise<void> {
  await session.rows(sql`update runs set attended = false where attended and ${openRuns(id)}`);
}
