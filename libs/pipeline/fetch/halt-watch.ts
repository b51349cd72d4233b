import { HALTS_VALID_MS, readHalts } from "../../ledger/domains/halts.ts";
import type { Backends } from "../backends.ts";

const READ_EVERY_MS = HALTS_VALID_MS / 4;

/** Which runs and domains an operator has halted, as one fetcher last read it. No request starts on an old reading. */
export class HaltWatch {
  #askedAt = Number.NEGATIVE_INFINITY;
  #activeRuns = new Set<number>();
  #haltedDomains = new Set<string>();
  #blockedDomains = new Set<string>();
  #reading: Promise<void> | undefined;
  #watchers = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly backends: Backends) {}

  /** Keeps the reading fresh meanwhile. An idle fetcher asks nothing. */
  async during(work: () => Promise<void>): Promise<void> {
    if (this.#watchers++ === 0)
      this.#timer = setInterval(() => this.#read().catch((error) => this.backends.log.trouble(error)), READ_EVERY_MS);
    try {
      await work();
    } finally {
      if (--this.#watchers === 0) clearInterval(this.#timer);
    }
  }

  /** Whether a request may be written to its connection now. */
  allows(run: number, domain: string, withinMs = HALTS_VALID_MS): boolean {
    return (
      performance.now() - this.#askedAt < withinMs && this.#activeRuns.has(run) && !this.#haltedDomains.has(domain)
    );
  }

  /** As `allows`, but reads anew before it says no, or where the reading may run out while connecting. */
  async confirm(run: number, domain: string): Promise<boolean> {
    if (!this.allows(run, domain, HALTS_VALID_MS / 2)) await this.#read();
    return this.allows(run, domain);
  }

  isBlocked(domain: string): boolean {
    return this.#blockedDomains.has(domain);
  }

  #read(): Promise<void> {
    const askedAt = performance.now();
    this.#reading ??= readHalts(this.backends.ledger)
      .then(({ activeRuns, pausedDomains, blockedDomains }) => {
        this.#askedAt = askedAt;
        this.#activeRuns = new Set(activeRuns);
        this.#haltedDomains = new Set([...pausedDomains, ...blockedDomains]);
        this.#blockedDomains = new Set(blockedDomains);
      })
      .finally(() => {
        this.#reading = undefined;
      });
    return this.#reading;
  }
}
