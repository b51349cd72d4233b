import { LRUCache } from "lru-cache";

/** After this much work for one source, a parser looks whether the queue holds another's. */
const QUANTUM_MS = 1000;

/** A job from the moment that it is taken, until its pages are committed. */
export interface Batch {
  /** Known once it has been admitted. */
  source?: string;
  admittedAt?: number;
}

export interface ThreadUse {
  readonly size: number;
  heldUpBy(source: string): number;
}

/**
 * `later`: the job goes to the back of the queue. `refused`: it is dropped, since the source can use no more of this
 * parser for now. The sweep, or the source's next commit, brings it back.
 */
export type Verdict = "admitted" | "later" | "refused";

/** Shares one parser among sources, however slow their handlers are and however many runs they have open. */
export class Admission {
  readonly #batches = new Set<Batch>();
  readonly #rounds = new LRUCache<string, { workedMs: number; passedOver: Set<number> }>({ max: 1000 });

  constructor(
    private readonly threads: ThreadUse,
    private readonly now = () => performance.now(),
  ) {}

  get isIdle(): boolean {
    return this.#batches.size === 0;
  }

  /**
   * One batch more than there are threads, so that none idles during a read or a commit. Those of a source that holds up
   * its threads do not count, since the pool has others for the rest.
   */
  get hasRoom(): boolean {
    const moving = [...this.#batches].filter(({ source }) => source === undefined || !this.threads.heldUpBy(source));
    return moving.length <= this.threads.size;
  }

  begin(): Batch {
    const batch = {};
    this.#batches.add(batch);
    return batch;
  }

  admit(batch: Batch, { id, source }: { id: number; source: string }): Verdict {
    const heldUp = this.threads.heldUpBy(source);
    if (heldUp > 0 && [...this.#batches].filter((other) => other.source === source).length > heldUp) return "refused";
    const round = this.#rounds.get(source);
    if (round && round.workedMs >= QUANTUM_MS) {
      if (!round.passedOver.has(id)) {
        round.passedOver.add(id);
        return "later";
      }
      // A job that comes by again has let the whole queue go first.
      this.#rounds.delete(source);
    }
    Object.assign(batch, { source, admittedAt: this.now() });
    return "admitted";
  }

  end(batch: Batch): void {
    this.#batches.delete(batch);
    const { source, admittedAt } = batch;
    if (source === undefined || admittedAt === undefined) return;
    const round = this.#rounds.get(source) ?? { workedMs: 0, passedOver: new Set() };
    round.workedMs += this.now() - admittedAt;
    this.#rounds.set(source, round);
  }
}
