import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Connection, isConflict, Pool, type PoolOptions } from "./pool.ts";
import { identifier, literal, type Statement, sql } from "./sql.ts";
import { compiledOnce } from "./statement-template.ts";

const CONFLICT_ATTEMPTS = 8;
const CURSOR_ROWS = 500;
const COMMIT = compiledOnce(() => sql`commit`);

/** The ledger, or one transaction in it. */
export interface Session {
  rows<Row>(query: Statement<Row>): Promise<Row[]>;
}

/** Its statements run in the order of the calls, so those that need nothing of each other can share a round trip. */
export interface Transaction extends Session {
  /** For a write whose answer is not needed. If it fails, so does all that follows it, and the commit. */
  send(query: Statement): void;
}

async function retryingConflicts<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!isConflict(error) || attempt === CONFLICT_ATTEMPTS) throw error;
      await sleep(Math.random() * 10 * attempt);
    }
  }
}

/** Resolves once the commit has been sent. */
async function transact<Result>(
  connection: Connection,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<{ result: Result; committed: Promise<unknown> }> {
  let earlier: Promise<unknown> = Promise.resolve();
  let isOver = false;
  const inTurn = <Answer>(ask: () => Promise<Answer>): Promise<Answer> => {
    // Where one of two parts that run side by side has failed, the other must not go on outside the transaction.
    if (isOver) return Promise.reject(new Error("The transaction is over"));
    const own = ask();
    // After a failure Postgres only says that there was one, so the first is what every later statement throws.
    own.catch(() => {});
    const answer = earlier.then(() => own);
    earlier = answer;
    return answer;
  };
  const transaction: Transaction = {
    rows: (query) => inTurn(() => connection.rows(query)),
    send: (query) => void inTurn(() => connection.send(query)).catch(() => {}),
  };
  try {
    inTurn(connection.begin).catch(() => {});
    const result = await work(transaction);
    // After a failure this is a rollback.
    const committed = transaction.rows(COMMIT);
    isOver = true;
    return { result, committed };
  } catch (error) {
    isOver = true;
    // A lost connection has rolled back already.
    await connection.rows(sql`rollback`).catch(() => {});
    throw error;
  }
}

/** One statement in a transaction of its own, in one round trip. */
async function transactOne<Row>(connection: Connection, query: Statement<Row>, setting?: Statement): Promise<Row[]> {
  const { result, committed } = await transact(connection, async (transaction) => {
    if (setting) transaction.send(setting);
    return { rows: transaction.rows(query) };
  });
  connection.handOn();
  return (await Promise.all([result.rows, committed]))[0];
}

/** Runs, requests, responses and records. The operations on it are this folder's functions. */
export class Ledger implements Session {
  readonly hasOneConnection: boolean;
  readonly #pool: Pool;

  constructor(options: PoolOptions) {
    this.#pool = new Pool(options);
    this.hasOneConnection = this.#pool.hasOneConnection;
  }

  /** Whether what was written without a sync at `time` is in doubt. All that shows of a crash is a broken connection. */
  mayHaveCrashedSince(time: number): boolean {
    return this.#pool.brokeAt >= time;
  }

  /** Changes when another server takes over, which may lack the last commits. */
  get serverId(): string {
    return this.#pool.serverStartedAt;
  }

  rows<Row>(query: Statement<Row>): Promise<Row[]> {
    return this.#withConnection((connection) => {
      if (connection.isPooled) return transactOne(connection, query);
      const answer = connection.rows(query);
      connection.handOn();
      return answer;
    });
  }

  /** One statement under a `set local`, in one round trip. */
  rowsUnder<Row>(setting: Statement, query: Statement<Row>): Promise<Row[]> {
    return this.#withConnection((connection) => transactOne(connection, query, setting));
  }

  /**
   * `work` may run more than once, so it must have no effect outside the transaction. `wakeNext` is called as soon as
   * any later statement would see the work. With one connection that is before the commit's answer, which may be no.
   */
  transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    wakeNext?: (result: Result) => void,
  ): Promise<Result> {
    return this.#withConnection(async (connection) => {
      const { result, committed } = await transact(connection, work);
      connection.handOn();
      if (!this.hasOneConnection) await committed;
      wakeNext?.(result);
      await committed;
      return result;
    });
  }

  /** A result of any size from one snapshot, in constant memory, holding no snapshot or lock meanwhile. */
  async *stream<Row>(query: Statement<Row>): AsyncGenerator<Row[]> {
    const cursor = identifier(randomUUID());
    // A cursor lives in its connection. Where there is only one, others need it too, and it is the same every time.
    using pinned = this.hasOneConnection ? undefined : await this.#pool.connect();
    const session = pinned ?? this;
    const pooled = pinned?.isPooled ? pinned : undefined;
    try {
      await pooled?.begin();
      await session.rows(sql`declare ${cursor} no scroll cursor with hold for ${query}`);
      // An empty transaction holds nothing back, and keeps a pooler from giving the session away.
      await pooled?.rows(sql`commit and chain; set local idle_in_transaction_session_timeout = 0`);
      for (;;) {
        const rows = await session.rows(sql<Row>`fetch ${literal(CURSOR_ROWS)} from ${cursor}`);
        if (rows.length > 0) yield rows;
        if (rows.length < CURSOR_ROWS) return;
      }
    } finally {
      // A lost connection has closed its cursors already.
      await pooled?.rows(sql`rollback and chain`).catch(() => {});
      await session.rows(sql`close ${cursor}`).catch(() => {});
      await pooled?.rows(sql`commit`).catch(() => {});
    }
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  #withConnection<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    return retryingConflicts(async () => {
      using connection = await this.#pool.connect();
      return await work(connection);
    });
  }
}
