import type { Socket } from "node:net";
import type pg from "pg";
import type { Watched } from "./silence-watch.ts";

/** A plan that was made for a small table is ruinous for a large one, and a crawl grows them faster than `analyze` runs. */
const PLAN_LIFE_MS = 4000;
/** No table grows by more than the write-ahead log does, so embedded plans are kept until it has grown by this much. */
const PLAN_LIFE_LOG_BYTES = 512 * 1024;

/**
 * Left alone, Postgres plans a statement for each of its first five calls, and for all once its tables have grown. A plan
 * that is kept must not count on a table staying as small as it is now.
 */
const ONE_PLAN = "set plan_cache_mode = force_generic_plan; set enable_seqscan = off";
const PLANS_AS_USUAL = "reset plan_cache_mode; reset enable_seqscan";
const HAS_NO_PLAN = /^(begin|commit|rollback|set|reset|discard|fetch|close)\b/;

const ABOUT_SESSION = `select pg_backend_pid() as pid, current_setting('transaction_read_only') = 'on' as "isReadOnly",
  extract(epoch from pg_postmaster_start_time())::text as "startedAt"`;

interface About {
  pid: number;
  isReadOnly: boolean;
  startedAt: string;
}

export interface SessionOptions {
  /** Each is `name = value`. */
  settings: string[];
  /** PGlite has no pooler before it and no standby behind it, so there is nothing to find out. */
  isEmbedded: boolean;
  /** Hears when the server that answers was started, which tells one server from the next. */
  onServer(startedAt: string): void;
}

const preparedNames = new Map<string, string>();

const ONE_PLANNED_STATEMENT = /^\s*(select|with|insert|update|delete)\b[^;]*$/;

/** Planning costs more than running most of these statements, so each is prepared. A cursor's is never used again. */
function preparedName(text: string, values: unknown[]): string | undefined {
  if (values.length === 0 ? !ONE_PLANNED_STATEMENT.test(text) : text.startsWith("declare")) return undefined;
  if (!preparedNames.has(text)) preparedNames.set(text, `creel_${preparedNames.size}`);
  return preparedNames.get(text);
}

/**
 * What one connection has at the server. A direct one keeps its settings and prepared statements there. Behind a pooler
 * the next transaction may get another session, and another client this one, so nothing may outlive a transaction.
 */
export class ServerSession implements Watched {
  readonly openedAt = performance.now();
  isPooled = false;
  #pid: number | undefined;
  #reviewedAt: number | undefined;
  #plannedAtLogByte = Number.NEGATIVE_INFINITY;
  #unanswered = 0;
  /** Undefined where a rollback may have undone the setting. */
  #keepsOnePlan: boolean | undefined = false;

  constructor(
    private readonly client: pg.PoolClient,
    private readonly options: SessionOptions,
  ) {}

  get socket(): Socket {
    return this.client.connection.stream as Socket;
  }

  get needsReview(): boolean {
    return this.#reviewedAt === undefined || performance.now() - this.#reviewedAt > PLAN_LIFE_MS;
  }

  readonly isWaiting = (): boolean => this.#unanswered > 0;

  readonly pid = (): number | undefined => this.#pid;

  /** Sets a new session up, or drops an old one's plans. If this rejects, the connection must be closed. */
  async review(): Promise<void> {
    const isNew = this.#reviewedAt === undefined;
    if (this.options.isEmbedded) {
      await (isNew ? this.query(this.#setAll("session")) : this.#discardOutgrownPlans());
    } else {
      // In a transaction, since a pooler then closes its own connection to a read-only server when this one closes.
      const { pid, isReadOnly } = await this.#beginWith("discard plans");
      if (isReadOnly) throw new ReadOnlyServer();
      // A pooler makes up the process id that it announces.
      this.isPooled = pid !== (this.client as { processID?: number }).processID;
      await this.query(isNew && !this.isPooled ? `${this.#setAll("session")}; commit` : "commit");
    }
    this.#reviewedAt = performance.now();
  }

  begin(): Promise<unknown> {
    return this.isPooled ? this.#beginWith(this.#setAll("local")) : this.query("begin");
  }

  query(text: string, values: unknown[] = [], hasOnePlan = false): Promise<pg.QueryArrayResult> {
    const name = this.isPooled ? undefined : preparedName(text, values);
    if (text.startsWith("rollback")) this.#keepsOnePlan = undefined;
    if (!this.isPooled && hasOnePlan !== this.#keepsOnePlan && !HAS_NO_PLAN.test(text)) this.#keepOnePlan(hasOnePlan);
    return this.#counted(this.client.query({ text, values, name, rowMode: "array" }));
  }

  #keepOnePlan(keeps: boolean): void {
    this.#keepsOnePlan = keeps;
    // A fault shows again in the statement that follows.
    this.query(keeps ? ONE_PLAN : PLANS_AS_USUAL).catch(() => {});
  }

  async #discardOutgrownPlans(): Promise<void> {
    const { rows } = await this.query("select pg_current_wal_insert_lsn() - '0/0'");
    const logByte = Number(rows[0]?.[0]);
    if (logByte - this.#plannedAtLogByte < PLAN_LIFE_LOG_BYTES) return;
    await this.query("discard plans");
    this.#plannedAtLogByte = logByte;
  }

  async #beginWith(script: string): Promise<About> {
    if (this.isPooled) this.#pid = undefined;
    const results = await this.#counted(this.client.query(`begin; ${script}; ${ABOUT_SESSION}`));
    const about = (results as unknown as pg.QueryResult[]).at(-1)?.rows[0] as About;
    this.#pid = about.pid;
    this.options.onServer(about.startedAt);
    return about;
  }

  #setAll(scope: "session" | "local"): string {
    return this.options.settings.map((setting) => `set ${scope} ${setting}`).join("; ");
  }

  #counted<Answer>(answer: Promise<Answer>): Promise<Answer> {
    this.#unanswered += 1;
    answer.then(this.#onAnswer, this.#onFault);
    return answer;
  }

  readonly #onAnswer = (): void => {
    this.#unanswered -= 1;
  };

  readonly #onFault = (): void => {
    this.#unanswered -= 1;
    this.#keepsOnePlan = undefined;
  };
}

/** With the SQLSTATE that a write would get. */
export class ReadOnlyServer extends Error {
  static readonly CODE = "25006";
  readonly code = ReadOnlyServer.CODE;

  constructor() {
    super("the server is read-only");
  }
}
