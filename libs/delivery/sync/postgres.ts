import pg from "pg";
import { withKnownSslMode } from "../../ledger/db/postgres.ts";
import { CreelError, codeOf, messageOf, UsageError } from "../../util/errors.ts";
import { quoted } from "../export/columns.ts";
import type { Database, FoundTable, TableColumn } from "./database.ts";

const CONNECT_WITHIN_MS = 10_000;
/** A B-tree takes no entry of over 2,704 bytes. */
const LONGEST_KEY_BYTES = 2600;
/** While a new column waits for a long query to end, all later readers of the table wait behind it. */
const LOCK_TIMEOUT = "30s";

const MENDS: Record<string, string> = {
  "0A000": "A field's type has changed. Drop what depends on its column, sync, and create that again",
  "55P03": "Another transaction has held one of the tables for too long. Sync again once it has ended",
};

export class PostgresDatabase implements Database {
  readonly naming = {
    maxColumns: 1600,
    maxNameBytes: 63,
    reservedColumns: ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"],
  };
  readonly types = {
    boolean: "boolean",
    integer: "bigint",
    double: "double precision",
    string: "text",
    timestamp: "timestamptz",
    json: "jsonb",
  };
  readonly listed = "select value from jsonb_array_elements_text($1::jsonb)";
  readonly #client: pg.Client;
  readonly #signal: AbortSignal | undefined;
  #schema = "";

  static async open(url: string, signal: AbortSignal | undefined): Promise<PostgresDatabase> {
    const database = new PostgresDatabase(url, signal);
    await database.#client.connect().catch(database.#explain);
    signal?.addEventListener("abort", database.#hangUp);
    return database;
  }

  private constructor(url: string, signal: AbortSignal | undefined) {
    this.#signal = signal;
    try {
      this.#client = new pg.Client({
        connectionString: withKnownSslMode(url),
        application_name: "creel sync",
        connectionTimeoutMillis: CONNECT_WITHIN_MS,
        keepAlive: true,
        keepAliveInitialDelayMillis: 5000,
      });
    } catch (error) {
      throw new UsageError(
        `The sync's URL cannot be used (${codeOf(error)}). Write it as postgres://user:password@host/database, with the password percent-encoded`,
      );
    }
    // A broken connection shows in the next statement.
    this.#client.on("error", () => {});
  }

  async begin(onWait: () => void): Promise<void> {
    // Whatever the database's default: the state must be read as it is once the lock is held.
    await this.query("begin isolation level read committed; set local jit = off");
    const [found] = await this.query<{ schema: string | null }>("select current_schema() as schema");
    if (!found?.schema) this.#explain("the user's search_path names no schema that it may use");
    this.#schema = found?.schema ?? "";
    const key = "hashtext('creel sync'), hashtext(current_schema())";
    if ((await this.query(`select where pg_try_advisory_xact_lock(${key})`)).length === 0) {
      onWait();
      await this.query(`select pg_advisory_xact_lock(${key})`);
    }
    await this.query(`set local lock_timeout = '${LOCK_TIMEOUT}'`);
  }

  async commit(): Promise<void> {
    await this.query("commit");
  }

  table(name: string): string {
    return `${quoted(this.#schema)}.${quoted(name)}`;
  }

  async query<Row>(sql: string, values?: string[]): Promise<Row[]> {
    this.#signal?.throwIfAborted();
    return (await this.#client.query(sql, values).catch(this.#explain)).rows;
  }

  async find(name: string): Promise<FoundTable | undefined> {
    const [found] = await this.query<FoundTable>(
      `select array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) as columns,
        array(select conname::text from pg_constraint where conrelid = c.oid) as marks
      from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = $1 and relname = $2`,
      [this.#schema, name],
    );
    return found;
  }

  async retype(table: string, { name, type }: TableColumn): Promise<void> {
    await this.query(`alter table ${this.table(table)} alter ${quoted(name)} type ${this.types[type]} using null`);
  }

  async upsert(
    { name, mark }: { name: string; mark: string },
    columns: TableColumn[],
    rows: unknown[][],
  ): Promise<void> {
    const table = this.table(name);
    const id = columns.findIndex((column) => column.name === "id");
    if (rows.some((row) => Buffer.byteLength(row[id] as string) > LONGEST_KEY_BYTES)) await this.#hashKey(table, mark);
    const names = columns.map((column) => quoted(column.name));
    const cells = columns.map(({ type }, index) =>
      type === "json" ? `nullif(value -> ${index}, 'null')` : `(value ->> ${index})::${this.types[type]}`,
    );
    await this.query(
      `with given (${names.join(", ")}) as materialized (select ${cells.join(", ")} from jsonb_array_elements($1::jsonb)),
      updated as (
        update ${table} as kept set ${names.map((column) => `${column} = given.${column}`).join(", ")}
        from given where kept.id = given.id returning kept.id)
      insert into ${table} (${names.join(", ")}) select * from given where id not in (select id from updated)`,
      [JSON.stringify(rows)],
    );
  }

  /** An id may be a URL of any length. A hash index keeps such ids unique, where a primary key cannot hold them. */
  async #hashKey(table: string, mark: string): Promise<void> {
    const isPrimary = "select from pg_constraint where conrelid = $1::regclass and conname = $2 and contype = 'p'";
    if ((await this.query(isPrimary, [table, mark])).length === 0) return;
    await this.query(
      `alter table ${table} drop constraint ${quoted(mark)}, add constraint ${quoted(mark)} exclude using hash (id with =), replica identity full`,
    );
  }

  readonly #hangUp = (): Promise<void> => this.#client.end();

  readonly #explain = (error: unknown): never => {
    const { host, port, database } = this.#client;
    const mend = MENDS[codeOf(error) ?? ""];
    throw new CreelError(
      `Cannot sync to Postgres at ${host}:${port}/${database}: ${messageOf(error)}${mend ? `. ${mend}` : ""}`,
    );
  };

  /** What was not committed is rolled back. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#signal?.removeEventListener("abort", this.#hangUp);
    await this.#hangUp();
  }
}
