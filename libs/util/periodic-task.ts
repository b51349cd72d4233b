import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "./telemetry/log.ts";

/** Work that is repeated on a timer, never twice at once, and goes on after a fault. */
export class PeriodicTask {
  readonly #stopping = new AbortController();
  readonly #loop: Promise<void>;
  #rest = new AbortController();

  constructor(log: Log, everyMs: number, work: (signal: AbortSignal) => Promise<unknown>) {
    const { signal } = this.#stopping;
    this.#loop = (async () => {
      while (!signal.aborted) {
        const rest = new AbortController();
        this.#rest = rest;
        await work(signal).catch((error) => signal.aborted || log.trouble(error));
        await sleep(everyMs, undefined, { signal: rest.signal }).catch(() => {});
      }
    })();
  }

  /** Has it done again now, or as soon as the round in hand is over. */
  nudge(): void {
    this.#rest.abort();
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    this.nudge();
    return this.#loop;
  }
}
