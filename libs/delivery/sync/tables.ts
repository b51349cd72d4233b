/** Makes and alters a sync's tables, and no others. */
import { randomBytes } from "node:crypto";
import { ConflictError } from "../../util/errors.ts";
import { quoted } from "../export/columns.ts";
import type { Survey } from "../export/fields.ts";
import type { Database, TableColumn } from "./database.ts";
import { columnsOf, extend, nameTables, type TableLayout } from "./layout.ts";

export interface OwnTable {
  layout: TableLayout;
  /** The columns that it has. Undefined where it is still to be made, or has been dropped. */
  present: string[] | undefined;
}

export async function inspect(database: Database, layout: TableLayout): Promise<OwnTable> {
  const found = await database.find(layout.name);
  if (found && !found.marks.includes(layout.mark)) {
    throw new ConflictError(
      `The database has a table ${quoted(layout.name)} that this sync did not make, so nothing was changed. Rename that table, or give the sync a prefix for its own`,
    );
  }
  return { layout, present: found?.columns };
}

export function isIntact({ layout, present }: OwnTable): boolean {
  const names = new Set(present);
  return columnsOf(layout).every(({ name }) => names.has(name));
}

async function reshape(database: Database, { layout: before, present }: OwnTable, layout: TableLayout): Promise<void> {
  const table = database.table(layout.name);
  const definition = ({ name, type }: TableColumn): string => `${quoted(name)} ${database.types[type]}`;
  const columns = columnsOf(layout);
  if (!present) {
    const key = `constraint ${quoted(layout.mark)} primary key (id)`;
    await database.query(`create table ${table} (${[...columns.map(definition), key].join(", ")})`);
    return;
  }
  const types = new Map(columnsOf(before).map(({ name, type }) => [name, type]));
  for (const column of columns) {
    if (!present.includes(column.name)) await database.query(`alter table ${table} add ${definition(column)}`);
    else if (types.get(column.name) !== column.type) await database.retype(layout.name, column);
  }
}

/** Gives every kind and field that was seen its table and column. A type may change only where the survey `isWhole`. */
export async function makeRoom(
  database: Database,
  prefix: string,
  known: OwnTable[],
  { fields, hasUsage, isWhole }: Pick<Survey<unknown>, "fields" | "hasUsage"> & { isWhole: boolean },
): Promise<TableLayout[]> {
  const layouts = known.map(({ layout }) => layout);
  const newKinds = [...fields.keys()].filter((kind) => !layouts.some((layout) => layout.kind === kind));
  const tables = [...known];
  for (const [kind, name] of nameTables(newKinds, prefix, layouts, database.naming)) {
    const mark = `creel_${randomBytes(8).toString("hex")}`;
    tables.push(await inspect(database, { kind, name, mark, hasUsage, fields: [] }));
  }
  const extended: TableLayout[] = [];
  for (const table of tables) {
    const seen = { fields: fields.get(table.layout.kind) ?? new Map(), hasUsage, isWhole };
    const layout = extend(table.layout, seen, table.present ?? [], database.naming);
    await reshape(database, table, layout);
    extended.push(layout);
  }
  return extended;
}
