import { cpus } from "node:os";

/** About what a new thread spends on loading and compiling. A shorter backlog would not repay that. */
const WARM_UP_MS = 1500;
/** With less of a core than this to spare, one more thread gains nothing. */
const USEFUL_CORES = 0.6;

type Clocks = Record<"now" | "ownBusy" | "machineIdle", number>;

function clocksMs(): Clocks {
  const { user, system } = process.cpuUsage();
  const machineIdle = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { now: performance.now(), ownBusy: (user + system) / 1000, machineIdle };
}

/** The work that waits for a thread. Says when one more would help: a core is idle meanwhile, or no work moves. */
export class Backlog {
  #waiting = 0;
  #hasMoved = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    /** How many the process is meant to use. */
    private readonly cores: number,
    private readonly onNeed: () => void,
  ) {}

  join(): void {
    if (++this.#waiting > 1) return;
    let before: Clocks | undefined;
    // The first tick only reads the clocks, which most waits are too short to be worth.
    this.#timer = setInterval(() => {
      const after = clocksMs();
      if (before && (!this.#hasMoved || this.#spareCores(before, after) > USEFUL_CORES)) this.onNeed();
      before = after;
      this.#hasMoved = false;
    }, WARM_UP_MS / 2);
  }

  leave(): void {
    this.#hasMoved = true;
    if (--this.#waiting === 0) clearInterval(this.#timer);
  }

  #spareCores(before: Clocks, after: Clocks): number {
    const perMs = (clock: keyof Clocks): number => (after[clock] - before[clock]) / (after.now - before.now);
    return Math.min(this.cores - perMs("ownBusy"), perMs("machineIdle"));
  }
}
