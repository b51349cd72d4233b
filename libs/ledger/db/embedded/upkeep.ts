/** PGlite has no background processes, so Creel does the work of autovacuum and the checkpointer. */

import { blockRanges } from "../../retention/batches.ts";
import { RUN_IS_ACTIVE } from "../fragments.ts";
import type { Session } from "../ledger.ts";
import { db, identifier, type Query, sql } from "../sql.ts";

const CHECKPOINT_WAL_BYTES = 128 * 1024 * 1024;
/** A row's header and pointer, with their padding. */
const ROW_OVERHEAD_BYTES = 32;
/** A table is rewritten where it is this many times the size of its rows, and the gain is worth a new file. */
const BLOAT_FACTOR = 1.5;
const LEAST_GAIN_BYTES = 64 * 1024;
const LEAST_FRONTIER_BYTES = 1024 * 1024;

const MANY_DEAD_ROWS = sql`pg_stat_get_dead_tuples(oid) > 20000 + reltuples * 0.2`;
const IS_IDLE = sql<boolean>`not exists (select from runs where ${RUN_IS_ACTIVE})`;

function tablesWhere(session: Session, condition: Query) {
  const tables = sql<{ name: string; deadRows: number }>`(
    select relname as name, pg_stat_get_dead_tuples(oid) as dead_rows from pg_class
    where case when relkind = 'r' and relnamespace = 'public'::regnamespace then ${condition} end order by relpages)`;
  return session.rows(db.selectFrom(tables.as("tables")).selectAll());
}

async function forTables(session: Session, command: Query, condition: Query): Promise<void> {
  for (const { name } of await tablesWhere(session, condition)) await session.rows(sql`${command} ${identifier(name)}`);
}

/** Reading a page also clears its dead rows away. So this does in short statements most of what would make the next one long. */
async function hasLiveRows(session: Session, table: string, least = 1): Promise<boolean> {
  let live = 0;
  for await (const range of blockRanges(session, table)) {
    const rows = db.selectFrom(identifier(table).as("t")).where(range.$castTo<boolean>());
    const [counted] = await session.rows(rows.select(({ fn }) => fn.countAll<number>().as("count")));
    live += counted?.count ?? 0;
    if (live >= least) return true;
  }
  return false;
}

/** An empty frontier's indexes would stay as large as the last crawl made them. */
async function shrinkFrontier(session: Session): Promise<void> {
  const [large] = await session.rows(sql`
    select where pg_total_relation_size('frontier') > ${LEAST_FRONTIER_BYTES}
      and ${IS_IDLE} and not exists (select from cutoffs)`);
  if (!large || (await hasLiveRows(session, "frontier"))) return;
  await session.rows(sql`do $$ begin if not exists (select from frontier) then truncate frontier; end if; end $$`);
}

/** During a crawl, which waits for each of these statements. */
export async function keepUp(session: Session): Promise<void> {
  // A prune ends with `reclaimSpace`, which has less to do for what is left out here.
  const [isPruning] = await session.rows(sql`select from run_deletions where ${IS_IDLE} limit 1`);
  if (isPruning) return;
  await shrinkFrontier(session);
  // Vacuum would read its indexes whole, for rows that are all about to go.
  const isBeingCleared = sql`relname = 'staged_records' or relname = 'frontier' and exists (select from cutoffs where is_final)`;
  await forTables(session, sql`vacuum`, sql`${MANY_DEAD_ROWS} and not (${isBeingCleared})`);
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
  await shrinkFrontier(session);
  await session.rows(sql`select pg_stat_force_next_flush()`);
  // Copying the few rows that are left is quicker than taking the many out of each index.
  for (const { name, deadRows } of await tablesWhere(session, sql`${MANY_DEAD_ROWS} and ${IS_IDLE}`))
    if (!(await hasLiveRows(session, name, deadRows))) await session.rows(sql`vacuum full ${identifier(name)}`);
  await forTables(session, sql`vacuum analyze`, sql`true`);
  const rowBytes = sql`${ROW_OVERHEAD_BYTES} + (
    select coalesce(sum(avg_width * (1 - null_frac)), 0) from pg_stats where schemaname = 'public' and tablename = relname)`;
  const fill = sql`coalesce((
    select option_value::float8 / 100 from pg_options_to_table(reloptions) where option_name = 'fillfactor'), 1)`;
  // Vacuum cuts the empty end off a table, and never off an index.
  const size = sql`greatest(pg_relation_size(oid), pg_indexes_size(oid) / 3)`;
  const isBloated = sql`case when ${size} > ${LEAST_GAIN_BYTES}
    then ${size} > ${LEAST_GAIN_BYTES} + ${BLOAT_FACTOR}::float8 * reltuples * (${rowBytes}) / ${fill} end`;
  await forTables(session, sql`vacuum full`, sql`${isBloated} and ${IS_IDLE}`);
  // Analysing and rewriting leave dead rows in Postgres's own tables.
  await session.rows(sql`vacuum pg_statistic, pg_class, pg_attribute, pg_index, pg_depend, pg_type`);
  await session.rows(sql`checkpoint`);
}
