import { availableParallelism, cpus } from "node:os";

/** About the CPU that a new thread spends on loading and compiling. Until as much has gone unused, waiting is cheaper. */
const WARM_UP_MS = 3000;
/** Longer than a thread keeps a batch, unless one page holds it up. */
const TICK_MS = 750;

type Clocks = Record<"now" | "ownBusy" | "machineIdle", number>;

function clocksMs(): Clocks {
  const { user, system } = process.cpuUsage();
  const machineIdle = cpus().reduce((sum, { times }) => sum + times.idle, 0);
  return { now: performance.now(), ownBusy: (user + system) / 1000, machineIdle };
}

/** In a container, not all that the machine leaves idle is this process's to use. */
function unusedCpuMs(before: Clocks, after: Clocks): number {
  const passed = (clock: keyof Clocks): number => after[clock] - before[clock];
  return Math.min(passed("machineIdle"), passed("now") * availableParallelism() - passed("ownBusy"));
}

/** The work that waits for a thread. Says when one more would help: CPU goes unused meanwhile, or no work moves. */
export class Backlog {
  #waiting = 0;
  #hasMoved = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly onNeed: () => void) {}

  join(): void {
    if (++this.#waiting > 1) return;
    let first: Clocks | undefined;
    // The clocks are first read at a tick, which most waits do not last for.
    this.#timer = setInterval(() => {
      if (!first) first = clocksMs();
      else if (!this.#hasMoved || unusedCpuMs(first, clocksMs()) > WARM_UP_MS) this.onNeed();
      this.#hasMoved = false;
    }, TICK_MS);
  }

  leave(): void {
    this.#hasMoved = true;
    if (--this.#waiting === 0) clearInterval(this.#timer);
  }
}
