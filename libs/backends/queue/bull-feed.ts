import { randomUUID } from "node:crypto";
import { Worker as BullWorker, createRedisBackend, ErrorCode } from "bullmq";
import { codeOf } from "../../util/errors.ts";
import { REDIS_PATIENCE_MS, RedisConnection } from "../redis-connection.ts";
import type { JobFeed, TakenJob } from "./consumer-loop.ts";
import { ConsumerRoll } from "./consumer-roll.ts";
import type { Stage } from "./queue.ts";

/** A dead consumer's jobs run elsewhere within the sum of these two, which is before its leases run out. */
const LOCK_MS = 4000;
const UPKEEP_INTERVAL_MS = 1000;

/** The job was flushed, or handed to another consumer. Either way it is no longer this one's to finish. */
const LOST_JOB_CODES = new Set<string | undefined>(
  [ErrorCode.JobNotExist, ErrorCode.JobLockNotExist, ErrorCode.JobNotInState, ErrorCode.JobLockMismatch].map(String),
);

/**
 * Takes BullMQ's jobs by hand, since its own loop cannot ask for room before each take. The blocking wait and the
 * stall check are driven from here too: BullMQ's own versions back off for seconds after a lost connection.
 */
export class BullFeed<Job> implements JobFeed<Job> {
  readonly #redis: RedisConnection;
  readonly #blockingRedis: RedisConnection;
  readonly #bull: BullWorker<Job>;
  readonly #roll: ConsumerRoll;
  readonly #id = randomUUID();
  readonly #onError: (error: unknown) => void;
  /** By lock token, because ids start again from 1 after a flush. */
  readonly #lockedJobIds = new Map<string, string>();
  readonly #upkeepTimer = setTimeout(() => this.#keepUp(), UPKEEP_INTERVAL_MS);
  #closed = false;

  constructor(stage: Stage, redis: RedisConnection, redisUrl: string, onError: (error: unknown) => void) {
    this.#redis = redis;
    this.#onError = onError;
    this.#roll = new ConsumerRoll(stage, redis);
    this.#bull = new BullWorker<Job>(
      stage,
      null,
      {
        ...bullOptions(redis),
        lockDuration: LOCK_MS,
        // BullMQ skips a check that comes sooner than this after the last, and timers can fire a little early.
        stalledInterval: UPKEEP_INTERVAL_MS * 0.9,
        maxStalledCount: Number.MAX_SAFE_INTEGER,
      },
      // With no blocking connection of its own.
      (name, options) => createRedisBackend(name, options),
    ).on("error", ignoreConnectionFault);
    this.#blockingRedis = new RedisConnection(redisUrl);
    // At the start, and as soon as a Redis that may be empty is back. A failure is made good by the upkeep.
    this.#blockingRedis.client.on("ready", () => this.#signOn().catch(ignoreConnectionFault));
  }

  async wait(): Promise<void> {
    // BullMQ sets the marker whenever a job may be waiting. The time-out covers one that a dying consumer took.
    const marker = this.#bull.toKey("marker");
    const timeoutSeconds = REDIS_PATIENCE_MS / 2 / 1000;
    await this.#blockingRedis.run(() => this.#blockingRedis.client.bzpopmin(marker, timeoutSeconds));
  }

  async take(): Promise<TakenJob<Job> | undefined> {
    const token = randomUUID();
    const taken = await this.#redis.run(() => this.#bull.getNextJob(token, { block: false }));
    if (!taken?.id) return undefined;
    this.#lockedJobIds.set(token, taken.id);
    return {
      job: taken.data,
      finish: async () => {
        // If completing fails, the lock runs out and the stall check frees the job.
        this.#lockedJobIds.delete(token);
        await this.#redis.run(() => taken.moveToCompleted(null, token, false).catch(ignoreLostJob));
      },
    };
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#upkeepTimer);
    this.#blockingRedis.close();
    void this.#bull.close(true);
    await this.#roll.signOff(this.#id);
  }

  async #signOn(): Promise<void> {
    if (!this.#closed) await this.#roll.signOn(this.#id, LOCK_MS);
  }

  async #keepUp(): Promise<void> {
    try {
      await this.#signOn();
      await this.#redis.run(async () => {
        const locks = this.#lockedJobIds;
        if (locks.size > 0) await this.#bull.extendJobLocks([...locks.values()], [...locks.keys()], LOCK_MS);
        await this.#bull.getBackend().moveStalledJobsToWait();
      });
    } catch (error) {
      if (!this.#closed) this.#onError(error);
    }
    if (!this.#closed) this.#upkeepTimer.refresh();
  }
}

/** BullMQ's start-up checks are left out: one that is cut off by a lost connection fails every later call. */
export function bullOptions(redis: RedisConnection) {
  return { connection: redis.client, prefix: "creel:queue", skipVersionCheck: true, skipWaitingForReady: true };
}

/** BullMQ repeats its connection's errors as events. They are reported by the calls that they fail. */
export function ignoreConnectionFault(): void {}

function ignoreLostJob(error: unknown): void {
  if (!LOST_JOB_CODES.has(codeOf(error))) throw error;
}
