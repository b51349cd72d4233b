import { Redis, type RedisOptions } from "ioredis";
import { messageOf, ServiceError, UsageError } from "../util/errors.ts";

/** How long a call waits for a connection, and a connection for an answer. A blocking command must block for less. */
export const REDIS_PATIENCE_MS = 2000;

const MAX_RECONNECT_DELAY_MS = 500;

/**
 * A connection that mends itself and fails fast. A command is sent at most once, and never after its call has been
 * rejected, so nothing stale reaches Redis when it comes back.
 */
export class RedisConnection {
  /** Send its commands inside `run`. */
  readonly client: Redis;
  readonly #address: string;
  readonly #awaitingConnection = new Set<() => void>();
  #connectionFault: unknown;
  #closed = false;

  constructor(url: string, options: Pick<RedisOptions, "connectionName" | "enableAutoPipelining"> = {}) {
    const { href, host } = parseRedisUrl(url);
    this.#address = host;
    this.client = new Redis(href, {
      ...options,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      connectTimeout: REDIS_PATIENCE_MS,
      socketTimeout: REDIS_PATIENCE_MS,
      disconnectTimeout: 0,
      retryStrategy: (attempt) => Math.min(attempt * 50, MAX_RECONNECT_DELAY_MS),
    });
    let attemptHasFailed = false;
    this.client.on("connecting", () => {
      attemptHasFailed = false;
    });
    this.client.on("error", (error) => {
      // An attempt's later errors only follow from its first.
      if (attemptHasFailed) return;
      attemptHasFailed = true;
      this.#connectionFault = error;
      // ioredis would go on in database 0 after a refused SELECT.
      if (this.client.status === "connect") this.client.disconnect(true);
    });
    this.client.on("ready", () => {
      this.#connectionFault = undefined;
      this.#stopAwaitingConnection();
    });
  }

  /** Calls `commands` once connected, and turns any failure into a ServiceError. */
  async run<Result>(commands: () => Promise<Result>): Promise<Result> {
    if (this.client.status !== "ready" && !this.#closed) await this.#awaitConnection();
    if (this.#closed) throw new ServiceError(`The connection to Redis at ${this.#address} has been closed.`);
    if (this.client.status !== "ready") throw this.#failure();
    try {
      return await commands();
    } catch (error) {
      throw this.#failure(this.client.status === "ready" ? error : undefined);
    }
  }

  async check(): Promise<void> {
    await this.run(() => this.client.ping());
  }

  close(): void {
    this.#closed = true;
    this.client.disconnect();
    this.#stopAwaitingConnection();
  }

  #awaitConnection(): Promise<void> {
    return new Promise((resolve) => {
      const stop = () => {
        clearTimeout(timer);
        this.#awaitingConnection.delete(stop);
        resolve();
      };
      const timer = setTimeout(stop, REDIS_PATIENCE_MS);
      this.#awaitingConnection.add(stop);
    });
  }

  #stopAwaitingConnection(): void {
    for (const stop of this.#awaitingConnection) stop();
  }

  /** The fault is not kept as a `cause`: it carries its command's arguments, which for AUTH are the password. */
  #failure(commandFault?: unknown): ServiceError {
    const reason = messageOf(commandFault ?? this.#connectionFault ?? "no connection");
    return new ServiceError(
      `Cannot use Redis at ${this.#address} (${reason}). Check that it is running and that CREEL_REDIS_URL is right.`,
    );
  }
}

function parseRedisUrl(text: string): URL {
  const url = URL.parse(text);
  const hasRawPassword = /%(?![\da-f]{2})|[?#].*@/i.test(text);
  if (url?.host && /^rediss?:$/.test(url.protocol) && /^\/?\d*$/.test(url.pathname) && !hasRawPassword) return url;
  // The text is not repeated, since it may hold a password.
  throw new UsageError(
    "CREEL_REDIS_URL must look like redis://[user:password@]host[:port][/database], or rediss:// for TLS. " +
      "Percent-encode any / ? # or % in the password.",
  );
}
