/** What a sync keeps in the database itself, so that it commits with the rows. */
import { ConflictError } from "../../util/errors.ts";
import type { Database } from "./database.ts";
import { STATE_TABLE, type TableLayout } from "./layout.ts";

const STATE_MARK = "creel_sync_key";

export interface SyncKey {
  source: string;
  prefix: string;
}

export interface SyncState {
  cursor: string;
  tables: TableLayout[];
}

export async function readState(database: Database, { source, prefix }: SyncKey): Promise<SyncState | undefined> {
  const table = database.table(STATE_TABLE);
  const found = await database.find(STATE_TABLE);
  if (!found) {
    await database.query(`create table ${table} (
      source text not null, prefix text not null, cursor text not null, run text not null,
      synced_at ${database.types.timestamp} not null, tables text not null,
      constraint "${STATE_MARK}" primary key (source, prefix))`);
  } else if (!found.marks.includes(STATE_MARK)) {
    throw new ConflictError(
      `The database has a table "${STATE_TABLE}" that Creel did not make. Rename it, or sync to another database`,
    );
  }
  const [row] = await database.query<{ cursor: string; tables: string }>(
    `select cursor, tables from ${table} where source = $1 and prefix = $2`,
    [source, prefix],
  );
  return row && { cursor: row.cursor, tables: JSON.parse(row.tables) };
}

export async function writeState(
  database: Database,
  { source, prefix }: SyncKey,
  { cursor, run, tables }: SyncState & { run: string },
): Promise<void> {
  await database.query(
    `insert into ${database.table(STATE_TABLE)} (source, prefix, cursor, run, synced_at, tables) values ($1, $2, $3, $4, $5, $6)
    on conflict (source, prefix) do update
    set cursor = excluded.cursor, run = excluded.run, synced_at = excluded.synced_at, tables = excluded.tables`,
    [source, prefix, cursor, run, new Date().toISOString(), JSON.stringify(tables)],
  );
}
