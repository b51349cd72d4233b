import { setImmediate as nextEventLoopTurn } from "node:timers/promises";
import { ServiceError } from "../../util/errors.ts";
import { ConsumerLoop, type JobFeed, type TakenJob } from "./consumer-loop.ts";
import { jobKey } from "./job-key.ts";
import type { Consumer, Jobs, Queue, QueueStatus, Stage, Worker } from "./queue.ts";

/** The queue of an embedded Creel, for the consumers of one process. */
export class MemoryQueue implements Queue {
  readonly #lines: { [S in Stage]: Line<Jobs[S]> } = {
    discover: new Line(),
    fetch: new Line(),
    browser: new Line(),
    parse: new Line(),
  };
  readonly #consumers: Consumer[] = [];
  #closed = false;

  async wake<S extends Stage>(stage: S, jobs: readonly Jobs[S][]): Promise<void> {
    this.#assertOpen();
    for (const job of jobs) this.#lines[stage].add(job);
  }

  consume<S extends Stage>(stage: S, worker: Worker<Jobs[S]>): Consumer {
    const consumer = new ConsumerLoop(this.#lines[stage].openFeed(), worker);
    this.#consumers.push(consumer);
    return consumer;
  }

  async status(stage: Stage): Promise<QueueStatus> {
    this.#assertOpen();
    return this.#lines[stage].status();
  }

  async check(): Promise<void> {
    this.#assertOpen();
  }

  async close(): Promise<void> {
    await Promise.all(this.#consumers.map((consumer) => consumer.close()));
    this.#closed = true;
  }

  #assertOpen(): void {
    if (this.#closed) throw new ServiceError("The queue has been closed.");
  }
}

/** One stage's jobs, first in, first out. */
class Line<Job extends Jobs[Stage]> {
  readonly #waiting = new Map<string, Job>();
  /** A Map's iterator sees later entries. A new one for each take would step over all the deleted ones again. */
  readonly #front = this.#waiting.entries();
  readonly #active = new Map<string, { runAgain: boolean }>();
  readonly #sleepers: (() => void)[] = [];
  #consumers = 0;

  add(job: Job): void {
    const key = jobKey(job);
    const active = this.#active.get(key);
    if (active) {
      active.runAgain = true;
      return;
    }
    this.#waiting.set(key, { ...job });
    for (const wake of this.#sleepers.splice(0)) wake();
  }

  openFeed(): JobFeed<Job> {
    this.#consumers += 1;
    return {
      wait: async () => {
        if (this.#waiting.size === 0) await new Promise<void>((wake) => this.#sleepers.push(wake));
      },
      take: async () => this.#take(),
      close: () => {
        this.#consumers -= 1;
      },
    };
  }

  status(): QueueStatus {
    return { waiting: this.#waiting.size, active: this.#active.size, consumers: this.#consumers };
  }

  #take(): TakenJob<Job> | undefined {
    // An iterator that once reaches the end stays there.
    const entry = this.#waiting.size > 0 ? this.#front.next().value : undefined;
    if (!entry) return undefined;
    const [key, job] = entry;
    const active = { runAgain: false };
    this.#waiting.delete(key);
    this.#active.set(key, active);
    return {
      job,
      finish: async () => {
        // Otherwise a job that keeps waking itself would starve timers and sockets.
        await nextEventLoopTurn();
        this.#active.delete(key);
        if (active.runAgain) this.add(job);
      },
    };
  }
}
