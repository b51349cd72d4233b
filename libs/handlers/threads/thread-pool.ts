import { Semaphore } from "async-mutex";
import { Backlog } from "./backlog.ts";
import { Thread, type ThreadOptions } from "./thread.ts";

export interface ThreadPoolOptions extends ThreadOptions {
  threads: number;
}

/**
 * `alone`: no other code runs meanwhile, so a crash of the process has one suspect. `afresh`: alone, and in a new
 * thread, so that nothing which ran earlier can be to blame either.
 */
export type Isolation = "shared" | "alone" | "afresh";

/**
 * The threads in which sources' code runs, away from the thread that renews leases. They start when first needed, but
 * the last one's core is left to the rest of Creel until the backlog calls for it.
 */
export class ThreadPool {
  readonly size: number;
  readonly #options: ThreadOptions;
  readonly #semaphore: Semaphore;
  readonly #idle: Thread[] = [];
  readonly #all = new Set<Thread>();
  readonly #backlog = new Backlog(() => this.#useEveryCore());
  #reservedCore: Promise<[number, () => void]> | undefined;
  #closed = false;

  constructor(options: ThreadPoolOptions) {
    this.size = options.threads;
    this.#options = options;
    this.#semaphore = new Semaphore(options.threads);
    if (options.threads > 1) this.#reservedCore = this.#semaphore.acquire();
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  use<Result>(work: (thread: Thread) => Promise<Result>, isolation: Isolation = "shared"): Promise<Result> {
    if (isolation !== "shared") this.#useEveryCore();
    const backlog = this.#reservedCore && this.#backlog;
    backlog?.join();
    return this.#semaphore.runExclusive(
      async () => {
        backlog?.leave();
        const thread = this.#take(isolation === "afresh");
        try {
          return await work(thread);
        } finally {
          this.#idle.push(thread);
        }
      },
      isolation === "shared" ? 1 : this.size,
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(Array.from(this.#all, (thread) => thread.close()));
  }

  #useEveryCore(): void {
    void this.#reservedCore?.then(([, release]) => release());
    this.#reservedCore = undefined;
  }

  #take(mustBeNew: boolean): Thread {
    if (this.#closed) throw new Error("The thread pool is closed");
    for (let thread = this.#idle.pop(); thread; thread = this.#idle.pop()) {
      if (!mustBeNew && !thread.isSpent) return thread;
      this.#all.delete(thread);
      void thread.close();
    }
    const thread = new Thread(this.#options);
    this.#all.add(thread);
    return thread;
  }
}
