/** A job only says where to look. The work itself is in the ledger, so a lost or doubled job does no harm. */
export interface Jobs {
  discover: { run: number };
  /** Fetch some of a domain's requests. `lane` numbers its parallel jobs: one for each request that may be in flight. */
  fetch: { domain: string; lane: number };
  /** The same, for the requests that need a browser. */
  browser: { domain: string; lane: number };
  parse: { run: number };
}

export type Stage = keyof Jobs;

export interface Worker<Job> {
  /** Resolves when there is room for one more job. Awaited before each take, so it alone bounds concurrency. */
  ready(): Promise<void>;
  /** Called before `ready` is asked again. The job is over when this settles, and is never retried. */
  work(job: Job): Promise<void>;
  /** Told of a rejected `work`, and of faults of the queue's own. Consuming goes on. */
  onError(error: unknown): void;
}

export interface Consumer {
  /** Takes no more jobs, even if `ready` never resolves, and waits for those in hand. */
  close(): Promise<void>;
}

export interface QueueStatus {
  waiting: number;
  active: number;
  consumers: number;
}

export interface Queue {
  /**
   * Adds jobs at the back. A job equal to a waiting one is dropped; one equal to an active one runs once more after
   * it. While the queue is out of reach this rejects with a ServiceError within a few seconds.
   */
  wake<S extends Stage>(stage: S, jobs: readonly Jobs[S][]): Promise<void>;
  consume<S extends Stage>(stage: S, worker: Worker<Jobs[S]>): Consumer;
  status(stage: Stage): Promise<QueueStatus>;
  /** Rejects with a ServiceError unless the queue can be used now. */
  check(): Promise<void>;
  close(): Promise<void>;
}
