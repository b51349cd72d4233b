import { Backlog } from "./backlog.ts";
import { Thread, type ThreadOptions } from "./thread.ts";
import { nextTurn, type Turn } from "./turns.ts";

/** Three times as long as a thread keeps a batch, unless one page holds it up. A new thread gets twice this. */
const OVERDUE_MS = 1500;

export interface ThreadPoolOptions extends ThreadOptions {
  threads: number;
}

/**
 * `alone`: no other code runs meanwhile, so a crash of the process has one suspect. `afresh`: in a new thread, so that
 * nothing which ran earlier can be to blame.
 */
export type Isolation = "shared" | "alone" | "afresh";

/** The pool as one owner uses it. */
export interface Threads {
  readonly isClosed: boolean;
  use<Result>(work: (thread: Thread) => Promise<Result>, isolation?: Isolation): Promise<Result>;
}

/**
 * The threads in which sources' code runs, away from the thread that renews leases. They start when first needed, but
 * the last one's core is left to the rest of Creel until the backlog calls for it.
 */
export class ThreadPool implements Threads {
  readonly size: number;
  /** Told when a turn becomes overdue. */
  onOverdue: (() => void) | undefined;
  readonly #options: ThreadOptions;
  readonly #waiting: (Turn & { start(): void })[] = [];
  readonly #running: Turn[] = [];
  readonly #inTheWay = new Set<string>();
  readonly #idle: Thread[] = [];
  readonly #all = new Set<Thread>();
  readonly #backlog = new Backlog(() => this.#useEveryCore());
  #limit: number;
  #closed = false;

  constructor(options: ThreadPoolOptions) {
    this.size = options.threads;
    this.#options = options;
    this.#limit = Math.max(1, options.threads - 1);
  }

  get isClosed(): boolean {
    return this.#closed;
  }

  of(owner: string): Threads {
    const pool = this;
    return {
      get isClosed() {
        return pool.isClosed;
      },
      use: (work, isolation) => this.use(work, isolation, owner),
    };
  }

  /** How many threads an owner has, if it has had one of them for too long. Otherwise 0. */
  heldUpBy(owner: string): number {
    const turns = this.#running.filter((turn) => turn.owner === owner);
    return turns.some(({ isOverdue }) => isOverdue) ? turns.length : 0;
  }

  async use<Result>(
    work: (thread: Thread) => Promise<Result>,
    isolation: Isolation = "shared",
    owner = "",
  ): Promise<Result> {
    const turn = await this.#awaitTurn({ owner, isAlone: isolation === "alone", isOverdue: false });
    let thread: Thread | undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      if (this.#closed) throw new Error("The thread pool is closed");
      thread = this.#takeIdle(isolation === "afresh");
      timer = setTimeout(() => this.#markOverdue(turn), thread ? OVERDUE_MS : 2 * OVERDUE_MS);
      thread ??= new Thread(this.#options);
      this.#all.add(thread);
      return await work(thread);
    } finally {
      clearTimeout(timer);
      if (thread) this.#idle.push(thread);
      this.#running.splice(this.#running.indexOf(turn), 1);
      this.#startTurns();
      for (const spare of this.#idle.splice(this.size)) this.#discard(spare);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(Array.from(this.#all, (thread) => thread.close()));
  }

  #awaitTurn(wanted: Turn): Promise<Turn> {
    const backlog = this.#limit < this.size ? this.#backlog : undefined;
    backlog?.join();
    return new Promise((resolve) => {
      const start = (): void => {
        backlog?.leave();
        resolve(turn);
      };
      const turn = { ...wanted, start };
      this.#waiting.push(turn);
      this.#startTurns();
    });
  }

  #startTurns(): void {
    if (!this.#waiting.some(({ isAlone }) => isAlone)) this.#inTheWay.clear();
    else for (const { owner, isOverdue } of this.#running) if (isOverdue) this.#inTheWay.add(owner);
    for (;;) {
      const turn = nextTurn(this.#waiting, this.#running, this.#limit, this.#inTheWay);
      if (!turn) return;
      this.#waiting.splice(this.#waiting.indexOf(turn), 1);
      this.#running.push(turn);
      turn.start();
    }
  }

  #markOverdue(turn: Turn): void {
    turn.isOverdue = true;
    this.#startTurns();
    this.onOverdue?.();
  }

  #useEveryCore(): void {
    this.#limit = this.size;
    this.#startTurns();
  }

  #takeIdle(mustBeNew: boolean): Thread | undefined {
    for (let thread = this.#idle.pop(); thread; thread = this.#idle.pop()) {
      if (!mustBeNew && !thread.isSpent) return thread;
      this.#discard(thread);
      if (mustBeNew) break;
    }
    return undefined;
  }

  #discard(thread: Thread): void {
    this.#all.delete(thread);
    void thread.close();
  }
}
