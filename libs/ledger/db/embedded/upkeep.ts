/** PGlite has no background processes, so the sweep does the work of autovacuum and the checkpointer. */

import type { Session } from "../ledger.ts";
import { identifier, sql } from "../sql.ts";

const CHECKPOINT_WAL_BYTES = 128 * 1024 * 1024;

export async function keepUp(session: Session): Promise<void> {
  const stale = await session.rows(sql<{ name: string; bloated: boolean }>`
    select relname as name, bloated from pg_class, lateral (
      select pg_stat_get_dead_tuples(oid) > 20000 + reltuples * 0.2 as bloated,
        pg_stat_get_mod_since_analyze(oid) > 2000 + reltuples * 2 as changed
    ) as statistics
    where relkind = 'r' and relnamespace = 'public'::regnamespace and (bloated or changed)`);
  for (const { name, bloated } of stale)
    await session.rows(sql`${bloated ? sql`vacuum` : sql`analyze`} ${identifier(name)}`);
  const [due] = await session.rows(sql`
    select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_WAL_BYTES}`);
  if (due) await session.rows(sql`checkpoint`);
}
