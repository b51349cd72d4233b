import type { Watchdog } from "./watchdog.ts";

/** Listens once to each signal. Thousands of requests may share one, and its list of listeners is searched in full. */
export class WatchdogsBySignal {
  readonly #watchdogs = new Map<AbortSignal, Set<Watchdog>>();

  readonly #onAbort = ({ target }: Event): void => {
    const signal = target as AbortSignal;
    for (const watchdog of this.#watchdogs.get(signal) ?? []) watchdog.stop(signal.reason);
  };

  add(signal: AbortSignal, watchdog: Watchdog): void {
    const sharing = this.#watchdogs.get(signal) ?? new Set();
    if (sharing.size === 0) signal.addEventListener("abort", this.#onAbort);
    this.#watchdogs.set(signal, sharing.add(watchdog));
  }

  delete(signal: AbortSignal, watchdog: Watchdog): void {
    const sharing = this.#watchdogs.get(signal);
    sharing?.delete(watchdog);
    if (sharing?.size !== 0) return;
    this.#watchdogs.delete(signal);
    signal.removeEventListener("abort", this.#onAbort);
  }

  stopAll(reason: unknown): void {
    for (const sharing of this.#watchdogs.values()) for (const watchdog of sharing) watchdog.stop(reason);
  }
}
