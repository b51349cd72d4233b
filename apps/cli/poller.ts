import { Condition } from "../../libs/util/condition.ts";
import type { CoordinatorLine } from "./coordinator-line.ts";

/** A short run is seen to end at once, and a long one is not kept busy with questions. */
const POLL_MS = { least: 100, most: 1000, shareOfElapsed: 0.02 };
/** The owner of a data directory hears of the end, and asks only to show progress. */
const OWNER_POLL_MS = 500;

/** Says when to ask how a run is going. */
export class Poller implements Disposable {
  readonly #began = performance.now();
  readonly #due = new Condition();
  #isDue = false;

  constructor(
    private readonly line: CoordinatorLine,
    private readonly signal: AbortSignal,
  ) {
    line.onRunEnded = this.#askNow;
    signal.addEventListener("abort", this.#askNow);
  }

  async next(): Promise<void> {
    const least = this.line.isOwner ? OWNER_POLL_MS : POLL_MS.least;
    const share = (performance.now() - this.#began) * POLL_MS.shareOfElapsed;
    const timer = setTimeout(this.#askNow, Math.min(Math.max(share, least), POLL_MS.most));
    await this.#due.until(() => this.#isDue);
    clearTimeout(timer);
    this.#isDue = false;
  }

  [Symbol.dispose](): void {
    this.signal.removeEventListener("abort", this.#askNow);
  }

  readonly #askNow = (): void => {
    this.#isDue = true;
    this.#due.changed();
  };
}
