import type { RedisConnection } from "../redis-connection.ts";
import type { Stage } from "./queue.ts";

const NOW = `local clock = redis.call("TIME"); local now = clock[1] * 1000 + math.floor(clock[2] / 1000)`;

/** Redis checks its memory only at a script's first write, so with a removal first this works while it is full. */
const SIGN_ON = `${NOW}
  redis.call("ZREMRANGEBYSCORE", KEYS[1], "-inf", now)
  redis.call("ZADD", KEYS[1], now + ARGV[2], ARGV[1])`;

const COUNT = `${NOW}
  return redis.call("ZCOUNT", KEYS[1], now, "+inf")`;

/**
 * A stage's live consumers, scored by when each lapses on Redis's clock. BullMQ would count them by CLIENT LIST, which
 * managed servers forbid.
 */
export class ConsumerRoll {
  readonly #key: string;

  constructor(
    stage: Stage,
    private readonly redis: RedisConnection,
  ) {
    this.#key = `creel:consumers:${stage}`;
  }

  async signOn(id: string, forMs: number): Promise<void> {
    await this.redis.run(() => this.redis.client.eval(SIGN_ON, 1, this.#key, id, forMs));
  }

  /** Waits for no connection: where Redis cannot be told, the entry lapses. */
  async signOff(id: string): Promise<void> {
    await this.redis.client.zrem(this.#key, id).catch(() => {});
  }

  async count(): Promise<number> {
    return Number(await this.redis.run(() => this.redis.client.eval(COUNT, 1, this.#key)));
  }
}
