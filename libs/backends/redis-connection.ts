import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { messageOf, ServiceError, UsageError } from "../util/errors.ts";

/** How long a call waits for a connection, and a connection for an answer. A blocking command must block for less. */
export const REDIS_PATIENCE_MS = 2000;

const MAX_RECONNECT_DELAY_MS = 500;

/** From a primary that has become a replica. Not anchored, since Redis 6 puts a script's name before its error. */
const NOT_THE_PRIMARY = /\b(READONLY|MASTERDOWN|UNBLOCKED)\b/;
const OUT_OF_MEMORY = /\bOOM\b/;
const UNKNOWN_AUTHORITY = /self.signed certificate|unable to (get local issuer|verify the first) certificate/;

const MENDS: [RegExp, string][] = [
  [NOT_THE_PRIMARY, "Work resumes when a failover is over. Otherwise check that CREEL_REDIS_URL names the primary."],
  [OUT_OF_MEMORY, "Raise its maxmemory, or free some of its memory."],
  [UNKNOWN_AUTHORITY, "If a private authority signed its certificate, name that one's file in NODE_EXTRA_CA_CERTS."],
];

export function isOutOfMemory(error: unknown): boolean {
  return OUT_OF_MEMORY.test(messageOf(error));
}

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

  constructor(url: string, options: Pick<RedisOptions, "enableAutoPipelining"> = {}) {
    const { href, host, hostname, protocol } = parseRedisUrl(url);
    this.#address = host;
    this.client = new Redis(href, {
      ...options,
      // Node sends no server name unless it is told to, and servers that share an address choose a certificate by it.
      ...(protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, "")) && { tls: { servername: hostname } }),
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      connectTimeout: REDIS_PATIENCE_MS,
      socketTimeout: REDIS_PATIENCE_MS,
      disconnectTimeout: 0,
      retryStrategy: (attempt) => Math.min(attempt * 50, MAX_RECONNECT_DELAY_MS),
      // A failover moves the name, and leaves open connections where they were.
      reconnectOnError: (error) => {
        if (!NOT_THE_PRIMARY.test(error.message)) return false;
        this.#connectionFault = error;
        return true;
      },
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

  /** Writes, since a replica and a Redis that is full both answer a PING. */
  async check(): Promise<void> {
    await this.run(() => this.client.set("creel:check", "", "PX", 1));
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
    const mend =
      MENDS.find(([cause]) => cause.test(reason))?.[1] ?? "Check that it is running and that CREEL_REDIS_URL is right.";
    return new ServiceError(`Cannot use Redis at ${this.#address} (${reason}). ${mend}`);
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
