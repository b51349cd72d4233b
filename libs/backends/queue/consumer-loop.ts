import { setTimeout as sleep } from "node:timers/promises";
import type { Consumer, Worker } from "./queue.ts";

const RETRY_DELAY_MS = 100;

export interface TakenJob<Job> {
  job: Job;
  finish(): Promise<void>;
}

/** One consumer's view of one stage's jobs. */
export interface JobFeed<Job> {
  /** Resolves when a job may be waiting. */
  wait(): Promise<void>;
  take(): Promise<TakenJob<Job> | undefined>;
  /** Called once, after the last job has finished. */
  close(): void | Promise<void>;
}

/** Hands a feed's jobs to a worker, with exactly one `ready` before each `work`. */
export class ConsumerLoop<Job> implements Consumer {
  readonly #feed: JobFeed<Job>;
  readonly #worker: Worker<Job>;
  readonly #inHand = new Set<Promise<void>>();
  #taking: Promise<boolean> | undefined;
  #closing: Promise<void> | undefined;

  constructor(feed: JobFeed<Job>, worker: Worker<Job>) {
    this.#feed = feed;
    this.#worker = worker;
    // The worker is first called after its owner has got hold of this consumer.
    queueMicrotask(() => this.#consume());
  }

  close(): Promise<void> {
    this.#closing ??= this.#drain();
    return this.#closing;
  }

  async #consume(): Promise<void> {
    let hasRoom = false;
    let expectsJob = false;
    while (!this.#closing) {
      try {
        if (!hasRoom) await this.#worker.ready();
        hasRoom = true;
        if (!expectsJob) await this.#feed.wait();
        if (this.#closing) return;
        this.#taking = this.#startNextJob();
        expectsJob = await this.#taking;
        hasRoom = !expectsJob;
      } catch (error) {
        if (this.#closing) return;
        expectsJob = false;
        this.#worker.onError(error);
        await sleep(RETRY_DELAY_MS);
      }
    }
  }

  async #startNextJob(): Promise<boolean> {
    const taken = await this.#feed.take();
    if (!taken) return false;
    const running = this.#run(taken).finally(() => this.#inHand.delete(running));
    this.#inHand.add(running);
    return true;
  }

  async #run({ job, finish }: TakenJob<Job>): Promise<void> {
    try {
      await this.#worker.work(job);
    } catch (error) {
      this.#worker.onError(error);
    }
    await finish().catch((error) => this.#worker.onError(error));
  }

  async #drain(): Promise<void> {
    // A job that is on its way is already this consumer's, and would otherwise sit until its lock ran out.
    await Promise.allSettled([this.#taking]);
    await Promise.all(this.#inHand);
    await this.#feed.close();
  }
}
