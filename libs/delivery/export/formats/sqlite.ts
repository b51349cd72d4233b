import driver, { type JSValue } from "node-sqlite3-wasm";
import type { ExportedRecord } from "../../../model/exported-record.ts";
import { type Column, columnsFor, distinctNames, ignoringCase, quoted, SQLITE_TYPES } from "../columns.ts";
import { tooManyFields } from "../fields.ts";
import type { Format } from "../format.ts";
import { ScratchDatabase } from "../scratch-database.ts";

// SQLite, as it is usually built, cannot open a table of more than 2,000 columns.
const MAX_FIELDS = 1_980;

type Insert = (record: ExportedRecord) => void;

export const sqlite: Format = {
  needsFields: true,
  async *write(records, { fields, hasUsage }) {
    await using database = await ScratchDatabase.open();
    const tableNames = distinctNames([...fields.keys()], "kind_", ignoringCase, (name) => name.startsWith("sqlite_"));
    const inserts = new Map<string, Insert>();
    for (const [kind, ofKind] of fields) {
      if (ofKind.size > MAX_FIELDS) throw tooManyFields(`The kind ${JSON.stringify(kind)} has`, MAX_FIELDS);
      inserts.set(
        kind,
        createTable(database, tableNames.get(kind) ?? kind, columnsFor(ofKind, ignoringCase, hasUsage)),
      );
    }
    for await (const record of records) inserts.get(record.kind)?.(record);
    yield* database.bytes();
  },
};

function createTable(database: ScratchDatabase, table: string, columns: Column[]): Insert {
  const definitions = columns.map(({ name, type }) => `${quoted(name)} ${SQLITE_TYPES[type]}`);
  database.run(`CREATE TABLE ${quoted(table)} (${definitions.join(", ")}, PRIMARY KEY (id))`);
  const insert = database.prepare(`INSERT INTO ${quoted(table)} VALUES (${columns.map(() => "?").join(", ")})`);
  return (record) => insert(columns.map((column) => cellFor(column, record)));
}

/** The definition that `createTable` gives every table. A copy of one, or one with an added column, has another. */
const EXPORTED_TABLE =
  /\("kind" TEXT, "id" TEXT, .*"provenance_licenseAttribution" TEXT, ("provenance_usage" TEXT, )?PRIMARY KEY \(id\)\)$/s;

/** Names a table, view or trigger that is no part of an export. Indexes hold no data of their own, so they pass. */
export function foreignObjectIn(path: string): string | undefined {
  const database = new driver.Database(path);
  try {
    // Only so does this build of SQLite open a database in WAL mode.
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    const objects = database.all(
      "SELECT type, name, sql FROM sqlite_master WHERE type <> 'index' AND name NOT GLOB 'sqlite_*'",
    ) as { type: string; name: string; sql: string }[];
    const isRenamed = (table: string): boolean =>
      !table.startsWith("kind_") && database.get(`SELECT 1 FROM ${quoted(table)} WHERE kind <> ?`, table) !== null;
    const foreign = objects.find(({ name, sql }) => !EXPORTED_TABLE.test(sql) || isRenamed(name));
    return foreign && `${foreign.type} ${JSON.stringify(foreign.name)}`;
  } finally {
    database.close();
  }
}

function cellFor(column: Column, record: ExportedRecord): JSValue {
  const value = column.valueIn(record);
  return column.type === "json" && value !== null ? JSON.stringify(value) : (value as JSValue);
}
