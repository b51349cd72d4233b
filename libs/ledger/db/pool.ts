import pg from "pg";
import { messageOf, ServiceError } from "../../util/errors.ts";
import { compile, type Statement } from "./sql.ts";

/** A plan that was made for a small table is ruinous for a large one, and a crawl grows them faster than `analyze` runs. */
const PLAN_LIFE_MS = 4000;
/**
 * Deadlocks, serialisation failures, two writers that each found a unique value free, and a statement that the
 * connection's last user was to have prepared.
 */
const CONFLICT = /^(40001|40P01|23505|26000)$/;
/**
 * SQLSTATEs that say nothing against the statement: connections, credentials, resources, shutdowns, no schema yet, and
 * internal errors, which is how Postgres reports a disk quota or a limit on file size.
 */
const OUTAGE = /^(08|25|28|3D|40|53|55P03|57|58|42P01|42501|XX)/;

const SESSION_SETTINGS = [
  // Compiling costs more than any of these statements.
  "jit = off",
  // Plain index scans mark a queue's dead entries as they pass, and bitmap scans do not.
  "enable_bitmapscan = off",
  "random_page_cost = 1.1",
  "work_mem = '32MB'",
];

export interface PoolOptions {
  config: pg.PoolConfig;
  /** Says what is out of reach, why, and how to mend it. */
  describeOutage(cause: string): string;
}

/** Statements run in the order of the calls, and go out without waiting for each other. */
export interface Connection extends Disposable {
  /** Goes out at once, so that Postgres works on it while the caller makes the next. */
  rows<Row>(query: Statement<Row>): Promise<Row[]>;
  /** Goes out with the next call of `rows`, or else at the end of this tick. */
  send(query: Statement): Promise<unknown>;
  /** Says that no statement follows. A pool's only connection then takes its next user's, which line up behind. */
  handOn(): void;
}

/** The database refused a statement for what it holds, so sending the same again cannot help. */
export function isRefusedWrite(error: unknown): boolean {
  return error instanceof pg.DatabaseError;
}

/** The statement lost to another writer, and may well succeed if it is sent again. */
export function isConflict(error: unknown): boolean {
  const cause = error instanceof ServiceError ? error.cause : undefined;
  return cause instanceof pg.DatabaseError && CONFLICT.test(cause.code ?? "");
}

const preparedNames = new Map<string, string>();

/** Planning costs more than running most of these statements, so each is prepared. A cursor's is never used again. */
function preparedName(text: string, values: unknown[]): string | undefined {
  if (values.length === 0 || text.startsWith("declare")) return undefined;
  if (!preparedNames.has(text)) preparedNames.set(text, `creel_${preparedNames.size}`);
  return preparedNames.get(text);
}

function toObjects<Row>({ fields, rows }: pg.QueryArrayResult): Row[] {
  // A script of several statements has no rows of its own.
  if (!rows?.length) return [];
  const names = fields.map(({ name }) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    for (const [index, name] of names.entries()) row[name] = values[index];
    return row as Row;
  });
}

/** Connections to the ledger. It tells outages from refusals at the one place where both arise. */
export class Pool {
  readonly hasOneConnection: boolean;
  /** When a connection last broke, by `performance.now()`. */
  brokeAt = Number.NEGATIVE_INFINITY;
  readonly #pool: pg.Pool;
  readonly #describeOutage: PoolOptions["describeOutage"];
  readonly #plannedAt = new WeakMap<pg.PoolClient, number>();

  constructor({ config, describeOutage }: PoolOptions) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    types.setTypeParser(pg.types.builtins.NUMERIC, Number);
    types.setTypeParser(pg.types.builtins.UUID, (text: string) => text.replaceAll("-", ""));
    this.hasOneConnection = config.max === 1;
    this.#describeOutage = describeOutage;
    this.#pool = new pg.Pool({ ...config, types, pipeline: true, application_name: "creel" });
    // A broken connection shows in its next query, and the pool then replaces it.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) =>
      client.on("error", () => {
        this.brokeAt = performance.now();
      }),
    );
  }

  async connect(): Promise<Connection> {
    const client = await this.#pool.connect().catch(this.#explain);
    await this.#refreshPlans(client).catch((error) => {
      client.release(true);
      this.#explain(error);
    });
    const { stream } = client.connection;
    let isHeld = true;
    const release = (): void => {
      if (isHeld) client.release();
      isHeld = false;
    };
    return {
      rows: (query) => {
        const answer = this.#query(client, query);
        stream.uncork();
        return answer;
      },
      send: (query) => {
        if (!stream.writableCorked) {
          stream.cork();
          process.nextTick(() => stream.uncork());
        }
        return this.#query(client, query);
      },
      handOn: () => this.hasOneConnection && release(),
      [Symbol.dispose]: release,
    };
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  #query<Row>(client: pg.PoolClient, query: Statement<Row>): Promise<Row[]> {
    const { text, values } = compile(query);
    return client
      .query({ text, values, name: preparedName(text, values), rowMode: "array" })
      .then(toObjects<Row>, this.#explain);
  }

  async #refreshPlans(client: pg.PoolClient): Promise<void> {
    const plannedAt = this.#plannedAt.get(client);
    if (plannedAt === undefined) await client.query(SESSION_SETTINGS.map((setting) => `set ${setting}`).join(";"));
    else if (performance.now() - plannedAt > PLAN_LIFE_MS) await client.query("discard plans");
    else return;
    this.#plannedAt.set(client, performance.now());
  }

  readonly #explain = (error: unknown): never => {
    const code = error instanceof pg.DatabaseError ? (error.code ?? "") : undefined;
    if (code !== undefined && !OUTAGE.test(code) && !CONFLICT.test(code)) throw error;
    throw new ServiceError(this.#describeOutage(messageOf(error)), { cause: error });
  };
}
