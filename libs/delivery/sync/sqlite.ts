/** A file that others read while it is written needs SQLite's own locks, which its WebAssembly build does not take. */
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Driver from "libsql";
import { CreelError, codeOf, messageOf } from "../../util/errors.ts";
import { quoted, SQLITE_TYPES } from "../export/columns.ts";
import type { Database, FoundTable, TableColumn } from "./database.ts";

const BUSY_POLL_MS = 50;
const WAIT_FOR_READERS_MS = 60_000;
/** Readers are shut out only once the changed pages no longer fit. */
const CACHE_KIB = 64 * 1024;

function fault(path: string, error: unknown): CreelError {
  return new CreelError(`Cannot sync to ${path}: ${messageOf(error)}`);
}

export class SqliteDatabase implements Database {
  readonly naming = { maxColumns: 2000, maxNameBytes: Number.POSITIVE_INFINITY, reservedColumns: [] };
  readonly types = SQLITE_TYPES;
  readonly listed = "select value from json_each($1)";

  static async open(file: string, signal: AbortSignal | undefined): Promise<SqliteDatabase> {
    const path = resolve(file);
    try {
      await mkdir(dirname(path), { recursive: true });
      // SQLite's own waiting would stop the whole process.
      return new SqliteDatabase(new Driver(path, { timeout: 0 }), path, signal);
    } catch (error) {
      throw fault(path, codeOf(error) ? error : "it is a folder, or may not be written");
    }
  }

  private constructor(
    private readonly driver: Driver.Database,
    private readonly path: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async begin(onWait: () => void): Promise<void> {
    await this.#whenFree(`pragma cache_size = -${CACHE_KIB}; begin immediate`, Number.POSITIVE_INFINITY, onWait);
  }

  commit(): Promise<void> {
    return this.#whenFree("commit", WAIT_FOR_READERS_MS);
  }

  table(name: string): string {
    return `main.${quoted(name)}`;
  }

  async query<Row>(sql: string, values: string[] = []): Promise<Row[]> {
    return this.#attempt(() => {
      const statement = this.driver.prepare(sql);
      if (statement.columns().length > 0) return statement.all(values) as Row[];
      statement.run(values);
      return [];
    });
  }

  async find(name: string): Promise<FoundTable | undefined> {
    const [found] = await this.query<{ sql: string }>(
      "select sql from sqlite_master where name = $1 collate nocase and type <> 'trigger'",
      [name],
    );
    if (!found) return undefined;
    const columns = await this.query<{ name: string }>("select name from pragma_table_info($1)", [name]);
    return {
      columns: columns.map((column) => column.name),
      marks: Array.from(found.sql.matchAll(/constraint "(\w+)" primary key/gi), ([, mark = ""]) => mark),
    };
  }

  /** libSQL rewrites the column's definition in place, so its indexes and views stay, and any SQLite reads the file. */
  async retype(table: string, { name, type }: TableColumn): Promise<void> {
    await this.query(`update ${this.table(table)} set ${quoted(name)} = null`);
    await this.query(
      `alter table ${this.table(table)} alter column ${quoted(name)} to ${quoted(name)} ${this.types[type]}`,
    );
  }

  async upsert(table: { name: string }, columns: TableColumn[], rows: unknown[][]): Promise<void> {
    const names = columns.map(({ name }) => quoted(name));
    const cellOf = (value: unknown, index: number): unknown => {
      if (value !== null && columns[index]?.type === "json") return JSON.stringify(value);
      return typeof value === "boolean" ? Number(value) : value;
    };
    this.#attempt(() => {
      const statement = this.driver.prepare(
        `insert into ${this.table(table.name)} (${names.join(", ")}) values (${names.map(() => "?").join(", ")})
        on conflict (id) do update set ${names.map((name) => `${name} = excluded.${name}`).join(", ")}`,
      );
      for (const row of rows) statement.run(row.map(cellOf));
    });
  }

  #attempt<Result>(work: () => Result): Result {
    this.signal?.throwIfAborted();
    try {
      return work();
    } catch (error) {
      throw fault(this.path, error);
    }
  }

  async #whenFree(sql: string, patienceMs: number, onWait?: () => void): Promise<void> {
    for (let waitedMs = 0; ; waitedMs += BUSY_POLL_MS) {
      try {
        this.driver.exec(sql);
        return;
      } catch (error) {
        if (!codeOf(error)?.startsWith("SQLITE_BUSY") || waitedMs >= patienceMs) throw fault(this.path, error);
      }
      if (waitedMs === 0) onWait?.();
      await sleep(BUSY_POLL_MS, undefined, { signal: this.signal });
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      // The driver keeps a connection, and so its locks, until its last statement has been collected.
      if (this.driver.inTransaction) this.driver.exec("rollback");
    } finally {
      this.driver.close();
    }
  }
}
