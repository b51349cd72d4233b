import { Queue as Bull } from "bullmq";
import { isOutOfMemory, RedisConnection } from "../redis-connection.ts";
import { BullFeed, bullOptions, ignoreConnectionFault } from "./bull-feed.ts";
import { ConsumerLoop } from "./consumer-loop.ts";
import { ConsumerRoll } from "./consumer-roll.ts";
import { jobKey } from "./job-key.ts";
import type { Consumer, Jobs, Queue, QueueStatus, Stage, Worker } from "./queue.ts";

/** Small enough that a great wake holds up neither this process nor Redis's other clients. */
const JOBS_PER_ADD = 500;

/** The queue of a fleet: one BullMQ queue for each stage. */
export class BullQueue implements Queue {
  readonly #redisUrl: string;
  readonly #redis: RedisConnection;
  readonly #stages: Record<Stage, Bull>;
  readonly #consumers: Consumer[] = [];

  constructor(redisUrl: string) {
    this.#redisUrl = redisUrl;
    // Not auto-pipelined: each take follows the answer to the last, so gathering them would only delay them.
    this.#redis = new RedisConnection(redisUrl);
    this.#stages = {
      discover: this.#open("discover"),
      fetch: this.#open("fetch"),
      browser: this.#open("browser"),
      parse: this.#open("parse"),
    };
  }

  async wake<S extends Stage>(stage: S, jobs: readonly Jobs[S][]): Promise<void> {
    for (let start = 0; start < jobs.length; start += JOBS_PER_ADD) {
      const batch = jobs.slice(start, start + JOBS_PER_ADD).map((job) => ({
        name: stage,
        data: job,
        // A job is completed even when its work was rejected, so no failed ones pile up.
        opts: { deduplication: { id: jobKey(job), keepLastIfActive: true }, removeOnComplete: true },
      }));
      const add = () => this.#redis.run(() => this.#stages[stage].addBulk(batch));
      await add().catch(async (error) => {
        if (isOutOfMemory(error)) await this.#shed().then(add);
        throw error;
      });
    }
  }

  consume<S extends Stage>(stage: S, worker: Worker<Jobs[S]>): Consumer {
    const feed = new BullFeed<Jobs[S]>(stage, this.#redis, this.#redisUrl, (error) => worker.onError(error));
    const consumer = new ConsumerLoop(feed, worker);
    this.#consumers.push(consumer);
    return consumer;
  }

  async status(stage: Stage): Promise<QueueStatus> {
    const [{ wait = 0, active = 0 }, consumers] = await Promise.all([
      this.#redis.run(() => this.#stages[stage].getJobCounts("wait", "active")),
      new ConsumerRoll(stage, this.#redis).count(),
    ]);
    return { waiting: wait, active, consumers };
  }

  check(): Promise<void> {
    return this.#redis.check();
  }

  async close(): Promise<void> {
    await Promise.all(this.#consumers.map((consumer) => consumer.close()));
    await Promise.all(Object.values(this.#stages).map((bull) => bull.close()));
    this.#redis.close();
  }

  /**
   * A full Redis lets no job be taken, so if jobs are what fills it, it stays full. The sweep re-creates those that are
   * dropped here, and nothing reads BullMQ's events.
   */
  async #shed(): Promise<void> {
    for (const bull of Object.values(this.#stages))
      await this.#redis.run(() => Promise.all([this.#redis.client.del(bull.toKey("events")), bull.drain()]));
  }

  #open(stage: Stage): Bull {
    // With no settings kept in Redis, a flush loses none. BullMQ's default trims each event stream to 10,000.
    return new Bull(stage, { ...bullOptions(this.#redis), skipMetasUpdate: true }).on("error", ignoreConnectionFault);
  }
}
