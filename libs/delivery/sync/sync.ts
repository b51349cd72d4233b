/** Keeps tables equal to a source's release. The rows, the columns and the cursor change in one transaction. */
import type { DeltaHead, DeltaRow } from "../../ledger/records/delta.ts";
import { ConflictError, UsageError } from "../../util/errors.ts";
import { type Survey, surveyFields } from "../export/fields.ts";
import type { Database } from "./database.ts";
import { canHold, columnsOf, type TableLayout } from "./layout.ts";
import { readState, writeState } from "./state.ts";
import { inspect, isIntact, makeRoom, type OwnTable } from "./tables.ts";

const ROWS_A_BATCH = 1000;
const TEXT_A_BATCH = 8 * 1024 * 1024;
/** The ids of a whole dataset, for a table that has rows already. It is temporary, and the others' names have a schema. */
const SEEN = "creel_sync_seen";

export type ReadDelta = (after: string | undefined) => Promise<DeltaHead & { rows: AsyncIterable<DeltaRow> }>;

export interface SyncOptions {
  source: string;
  /** A postgres:// URL, or the path of a SQLite file. */
  to: string;
  /** Goes before the name of each table. */
  prefix?: string | undefined;
  /** Compare every row, whatever the database's cursor says. */
  reload?: boolean | undefined;
  onWait?(): void;
  signal?: AbortSignal;
}

export interface SyncResult {
  source: string;
  /** The run whose release the tables now hold. */
  release: string;
  cursor: string;
  /** Every record was read, and not only those that changed. */
  reloaded: boolean;
  written: number;
  removed: number;
  /** By kind. */
  tables: Record<string, string>;
}

async function open(to: string, signal: AbortSignal | undefined): Promise<Database> {
  if (/^postgres(ql)?:\/\//i.test(to)) return (await import("./postgres.ts")).PostgresDatabase.open(to, signal);
  // A mistyped URL may hold a password, so it is neither repeated nor taken for a file's name.
  if (/^$|^-$|^:memory:$|^[\w+.-]{2,}:|\b(host|dbname|password)=/i.test(to))
    throw new UsageError("A sync goes to a postgres:// URL, or to the path of a SQLite file");
  return (await import("./sqlite.ts")).SqliteDatabase.open(to, signal);
}

async function* inBatchesOfOneKind(rows: AsyncIterable<DeltaRow>): AsyncGenerator<DeltaRow[]> {
  const batch: DeltaRow[] = [];
  let length = 0;
  for await (const row of rows) {
    if (batch.length >= ROWS_A_BATCH || length >= TEXT_A_BATCH || row.kind !== (batch[0] ?? row).kind) {
      yield batch.splice(0);
      length = 0;
    }
    batch.push(row);
    length += JSON.stringify(row.data).length;
  }
  if (batch.length > 0) yield batch;
}

async function countDeleted(database: Database, statement: string, values: string[]): Promise<number> {
  return (await database.query(`${statement} returning 1`, values)).length;
}

/** `swept` are the tables that lose every row which is not among these. */
async function write(database: Database, tables: TableLayout[], rows: AsyncIterable<DeltaRow>, swept: TableLayout[]) {
  const byKind = new Map(tables.map((table) => [table.kind, table]));
  const isSwept = new Set(swept.map(({ kind }) => kind));
  if (swept.length > 0) await database.query(`create temporary table ${SEEN} (kind text, id text)`);
  let [written, removed] = [0, 0];
  for await (const batch of inBatchesOfOneKind(rows)) {
    const table = byKind.get(batch[0]?.kind ?? "") as TableLayout;
    const columns = columnsOf(table);
    const standing = batch.filter((row) => row.data !== null);
    const gone = batch.filter((row) => row.data === null);
    const idsOf = (some: DeltaRow[]): string => JSON.stringify(some.map(({ id }) => id));
    const values = standing.map((record) => columns.map((column) => column.valueIn(record)));
    if (values.length > 0) await database.upsert(table, columns, values);
    written += values.length;
    if (gone.length > 0)
      removed += await countDeleted(
        database,
        `delete from ${database.table(table.name)} where id in (${database.listed})`,
        [idsOf(gone)],
      );
    if (isSwept.has(table.kind))
      await database.query(
        `insert into ${SEEN} (id, kind) select * from (${database.listed}) as ids, (select cast($2 as text)) as kinds`,
        [idsOf(standing), table.kind],
      );
  }
  for (const { name, kind } of swept) {
    const table = database.table(name);
    const unseen = `select id from ${table} except select id from ${SEEN} where kind = $1`;
    removed += await countDeleted(database, `delete from ${table} where id in (${unseen})`, [kind]);
  }
  if (swept.length > 0) await database.query(`drop table ${SEEN}`);
  return { written, removed };
}

/** Reads what has changed, or all of the dataset where a column must change its type. */
async function survey(
  readDelta: ReadDelta,
  after: string | undefined,
  tables: OwnTable[],
): Promise<Survey<DeltaRow> & DeltaHead> {
  const { rows, ...head } = await readDelta(after).catch((error) => {
    if (!(error instanceof ConflictError)) throw error;
    throw new ConflictError(
      `The database was synced before. ${error.message}. "creel sync --reload" makes its tables equal to this one`,
    );
  });
  const seen = await surveyFields(rows);
  const fits = ({ layout }: OwnTable): boolean => canHold(layout, seen.fields.get(layout.kind) ?? new Map());
  if (head.isWhole || (tables.every(isIntact) && tables.every(fits))) return { ...seen, ...head };
  await seen[Symbol.asyncDispose]();
  return survey(readDelta, undefined, tables);
}

export async function sync(readDelta: ReadDelta, options: SyncOptions): Promise<SyncResult> {
  const { source, to, prefix = "", reload, onWait = () => {}, signal } = options;
  await using database = await open(to.trim(), signal);
  // The cursor is read under the lock, so the second of two syncs finds the first's work done.
  await database.begin(onWait);
  const state = await readState(database, { source, prefix });
  const known: OwnTable[] = [];
  for (const layout of state?.tables ?? []) known.push(await inspect(database, layout));
  await using delta = await survey(readDelta, reload ? undefined : state?.cursor, known);
  const { cursor, run, isWhole } = delta;
  const tables = await makeRoom(database, prefix, known, delta);
  const swept = isWhole ? known.filter(({ present }) => present).map(({ layout }) => layout) : [];
  const counts = await write(database, tables, delta.records, swept);
  await writeState(database, { source, prefix }, { cursor, run, tables });
  await database.commit();
  const names = Object.fromEntries(tables.map(({ kind, name }) => [kind, name]));
  return { source, release: run, cursor, reloaded: isWhole, ...counts, tables: names };
}
