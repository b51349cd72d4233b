import pg from "pg";
import { codeOf, ServiceError } from "../../util/errors.ts";
import { ReadOnlyServer, ServerSession, type SessionOptions } from "./server-session.ts";
import { SilenceWatch } from "./silence-watch.ts";
import { camelCase, compile, type Statement } from "./sql.ts";

/** Short, so that a connection begun while the server was out of reach does not outlast its return by much. */
const CONNECT_WITHIN_MS = 4000;
/**
 * Deadlocks, serialisation failures, two writers that each found a unique value free, and a statement that the
 * connection's last user was to have prepared.
 */
const CONFLICT = /^(40001|40P01|23505|26000)$/;
/**
 * SQLSTATEs that say nothing against the statement: connections, credentials, resources, shutdowns, no schema yet, and
 * internal errors, which is how Postgres reports a disk quota or a limit on file size.
 */
const OUTAGE = /^(08|25|28|3D|3F|40|53|55P03|57|58|42P01|42501|XX)/;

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
  /** Beside those of every ledger, each as `name = value`. A pooler would refuse them as start-up parameters. */
  settings?: string[];
  /** Says what is out of reach, why, and how to mend it. */
  describeOutage(error: unknown): string;
}

/** Statements run in the order of the calls, and go out without waiting for each other. */
export interface Connection extends Disposable {
  /** It leads to a pooler, and has its settings only inside a transaction. */
  readonly isPooled: boolean;
  /** Goes out as `send` does. */
  begin(): Promise<unknown>;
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

function toObjects<Row>({ fields, rows }: pg.QueryArrayResult): Row[] {
  // A script of several statements has no rows of its own.
  if (!rows?.length) return [];
  const names = fields.map(({ name }) => camelCase(name));
  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    names.forEach((name, index) => {
      row[name] = values[index];
    });
    return row as Row;
  });
}

/** pg's pool has one time limit for connecting and for waiting until a connection is free, and hands it to its clients. */
class PromptClient extends pg.Client {
  constructor(config: pg.ClientConfig = {}) {
    super({ ...config, connectionTimeoutMillis: CONNECT_WITHIN_MS });
  }
}

/** Connections to the ledger. It tells outages from refusals at the one place where both arise. */
export class Pool {
  readonly hasOneConnection: boolean;
  /** When a connection last broke, by `performance.now()`. */
  brokeAt = Number.NEGATIVE_INFINITY;
  /** When the server that last answered was started. */
  serverStartedAt = "";
  readonly #pool: pg.Pool;
  readonly #describeOutage: PoolOptions["describeOutage"];
  readonly #sessionOptions: SessionOptions;
  readonly #sessions = new WeakMap<pg.PoolClient, ServerSession>();
  readonly #silence: SilenceWatch | undefined;
  /** When a connection last proved silent or read-only. Those that were open by then most likely are too. */
  #ledAstrayAt = Number.NEGATIVE_INFINITY;

  constructor({ config, settings = [], describeOutage }: PoolOptions) {
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    types.setTypeParser(pg.types.builtins.NUMERIC, Number);
    types.setTypeParser(pg.types.builtins.UUID, (text: string) => text.replaceAll("-", ""));
    const isEmbedded = config.max === 1;
    const named = { ...config, application_name: "creel" };
    this.hasOneConnection = isEmbedded;
    this.#describeOutage = describeOutage;
    this.#sessionOptions = {
      settings: [...SESSION_SETTINGS, ...settings],
      isEmbedded,
      onServer: (startedAt) => {
        this.serverStartedAt = startedAt;
      },
    };
    this.#silence = isEmbedded ? undefined : new SilenceWatch(named);
    this.#pool = new pg.Pool({ ...named, types, pipeline: true, Client: isEmbedded ? pg.Client : PromptClient });
    // A broken connection shows in its next query, and the pool then replaces it.
    this.#pool.on("error", () => {});
    // Not after `connect` has resolved: a server that shuts down may say so in the packet that ends its greeting.
    this.#pool.on("connect", (client) =>
      client.on("error", () => {
        this.brokeAt = performance.now();
      }),
    );
  }

  async connect(): Promise<Connection> {
    const { client, session } = await this.#checkOut().catch(this.#explain);
    const { socket } = session;
    let isHeld = true;
    const release = (): void => {
      if (isHeld) client.release();
      isHeld = false;
    };
    const holdBack = (): void => {
      if (socket.writableCorked) return;
      socket.cork();
      process.nextTick(() => socket.uncork());
    };
    return {
      isPooled: session.isPooled,
      begin: () => {
        holdBack();
        return session.begin().catch(this.#explain);
      },
      rows: (query) => {
        holdBack();
        const answer = this.#query(session, query);
        socket.uncork();
        return answer;
      },
      send: (query) => {
        holdBack();
        return this.#query(session, query);
      },
      handOn: () => this.hasOneConnection && release(),
      [Symbol.dispose]: release,
    };
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #checkOut(): Promise<{ client: pg.PoolClient; session: ServerSession }> {
    const client = await this.#pool.connect();
    const session = this.#sessions.get(client) ?? this.#adopt(client);
    if (session.openedAt < this.#ledAstrayAt) {
      client.release(true);
      return this.#checkOut();
    }
    try {
      if (session.needsReview) await session.review();
    } catch (error) {
      client.release(true);
      throw error;
    }
    return { client, session };
  }

  #adopt(client: pg.PoolClient): ServerSession {
    const session = new ServerSession(client, this.#sessionOptions);
    this.#sessions.set(client, session);
    this.#silence?.watch(session, () => {
      this.#ledAstrayAt = performance.now();
      session.socket.destroy(new Error("it does not answer"));
    });
    return session;
  }

  #query<Row>(session: ServerSession, query: Statement<Row>): Promise<Row[]> {
    const { text, values } = compile(query);
    return session.query(text, values, query.hasOnePlan).then(toObjects<Row>, this.#explain);
  }

  readonly #explain = (error: unknown): never => {
    const code = codeOf(error) ?? "";
    if (error instanceof pg.DatabaseError && !OUTAGE.test(code) && !CONFLICT.test(code)) throw error;
    if (code === ReadOnlyServer.CODE) this.#ledAstrayAt = performance.now();
    throw new ServiceError(this.#describeOutage(error), { cause: error });
  };
}
