import { readFileSync, readlinkSync } from "node:fs";

/** Linux's number for this thread, or 0 on another system. */
export function systemThreadId(): number {
  try {
    return Number(readlinkSync("/proc/thread-self").split("/").at(-1));
  } catch {
    return 0;
  }
}

/** How long a thread has in all been ready to run, with no core free for it. */
export function starvedMs(threadId: number): number {
  try {
    return Number(readFileSync(`/proc/self/task/${threadId}/schedstat`, "latin1").split(" ")[1]) / 1e6;
  } catch {
    return 0;
  }
}

/**
 * The time that a page is charged for. It counts ticks and not the clock, so that time in which the whole process was
 * stopped is not the handler's. Nor is time in which its neighbours, or other programs, had every core.
 */
export class PageClock {
  page = 0;
  #chargedMs = 0;
  #last: { at: number; starvedMs: number } | undefined;

  constructor(private readonly tickMs: number) {}

  /** Gives the charge so far, for the page that is now in hand. */
  tick(page: number, now: { at: number; starvedMs: number }): number {
    if (page !== this.page) [this.page, this.#chargedMs, this.#last] = [page, 0, undefined];
    const last = this.#last ?? { at: now.at - this.tickMs, starvedMs: now.starvedMs };
    this.#last = now;
    // A long wait is reported only at its end, so a tick may give back what earlier ones charged.
    this.#chargedMs += Math.min(this.tickMs, now.at - last.at - (now.starvedMs - last.starvedMs));
    return this.#chargedMs;
  }
}
