/** PGlite has no background processes, so Creel does the work of autovacuum and the checkpointer. */

import { RUN_IS_ACTIVE } from "../fragments.ts";
import type { Session } from "../ledger.ts";
import { identifier, type Query, sql } from "../sql.ts";

const CHECKPOINT_WAL_BYTES = 128 * 1024 * 1024;
/** A row's header and pointer, with their padding. */
const ROW_OVERHEAD_BYTES = 32;
/** A table is rewritten where it is this many times the size of its rows, and the gain is worth a new file. */
const BLOAT_FACTOR = 1.5;
const LEAST_GAIN_BYTES = 64 * 1024;
const LEAST_FRONTIER_BYTES = 1024 * 1024;

async function forTables(session: Session, command: Query, condition: Query): Promise<void> {
  const tables = await session.rows(sql<{ name: string }>`
    select relname as name from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace and ${condition}
    order by relpages`);
  for (const { name } of tables) await session.rows(sql`${command} ${identifier(name)}`);
}

/** An empty frontier's indexes would stay as large as the last crawl made them. */
function shrinkFrontier(session: Session): Promise<void> {
  return forTables(
    session,
    sql`vacuum full`,
    sql`relname = 'frontier' and pg_total_relation_size(oid) > ${LEAST_FRONTIER_BYTES}
      and case when not exists (select from runs where ${RUN_IS_ACTIVE}) then not exists (select from frontier) end`,
  );
}

/** During a crawl, which waits for each of these statements. */
export async function keepUp(session: Session): Promise<void> {
  await shrinkFrontier(session);
  await forTables(session, sql`vacuum`, sql`pg_stat_get_dead_tuples(oid) > 20000 + reltuples * 0.2`);
  await forTables(session, sql`analyze`, sql`pg_stat_get_mod_since_analyze(oid) > 2000 + reltuples * 2`);
  const [due] = await session.rows(sql`
    select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_WAL_BYTES}`);
  if (due) await session.rows(sql`checkpoint`);
}

/** The counts of dead rows end with the process, so what `keepUp` has put off would never be done. */
export async function vacuumBeforeClosing(session: Session): Promise<void> {
  await shrinkFrontier(session);
  await session.rows(sql`select pg_stat_force_next_flush()`);
  await forTables(session, sql`vacuum`, sql`pg_stat_get_dead_tuples(oid) > 500 + reltuples * 0.05`);
}

/** After a prune: frees the dead rows' space for new ones, and unless a crawl would wait for it, shrinks the files. */
export async function reclaimSpace(session: Session): Promise<void> {
  await forTables(session, sql`vacuum analyze`, sql`true`);
  const rowBytes = sql`${ROW_OVERHEAD_BYTES} + (
    select coalesce(sum(avg_width * (1 - null_frac)), 0) from pg_stats where schemaname = 'public' and tablename = relname)`;
  const fill = sql`coalesce((
    select option_value::float8 / 100 from pg_options_to_table(reloptions) where option_name = 'fillfactor'), 1)`;
  // Vacuum cuts the empty end off a table, and never off an index.
  const isBloated = sql`greatest(pg_relation_size(oid), pg_indexes_size(oid) / 3)
    > ${LEAST_GAIN_BYTES} + ${BLOAT_FACTOR}::float8 * reltuples * (${rowBytes}) / ${fill}`;
  await forTables(
    session,
    sql`vacuum full`,
    sql`${isBloated} and not exists (select from runs where ${RUN_IS_ACTIVE})`,
  );
  // Analysing and rewriting leave dead rows in Postgres's own tables.
  await session.rows(sql`vacuum pg_statistic, pg_class, pg_attribute, pg_index, pg_depend, pg_type`);
  await session.rows(sql`checkpoint`);
}
