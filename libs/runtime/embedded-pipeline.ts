import { setTimeout as sleep } from "node:timers/promises";
import { MemoryBuckets } from "../backends/rate-limits/memory-buckets.ts";
import { Deliverer } from "../delivery/deliverer.ts";
import { keepUp } from "../ledger/db/embedded/upkeep.ts";
import type { Backends, Stage } from "../pipeline/backends.ts";
import { Engines } from "../pipeline/fetch/engines.ts";
import { Fetcher } from "../pipeline/fetch/fetcher.ts";
import { Parser } from "../pipeline/parse/parser.ts";
import { startSweep } from "../pipeline/sweep/sweep.ts";
import { PeriodicTask } from "../util/periodic-task.ts";
import type { Settings } from "../util/settings.ts";
import type { SourceCode } from "./source-code.ts";

const UPKEEP_EVERY_MS = 2000;

/** A fleet's three services in one process. Loaded only by a command that has work for them. */
export class EmbeddedPipeline implements Stage {
  readonly #engines: Engines;
  readonly #buckets = new MemoryBuckets();
  readonly #stages: Stage[];
  readonly #sweep: PeriodicTask;
  readonly #upkeep: PeriodicTask;
  readonly #deliverer: Deliverer;

  constructor(backends: Backends, settings: Settings, { threadPool, catalog }: SourceCode) {
    const engines = new Engines(settings, backends.log, async () => catalog);
    const fetching = {
      buckets: this.#buckets,
      engines,
      servesPlain: true,
      concurrency: settings.CREEL_FETCH_CONCURRENCY,
      trustsLiteralStarts: true,
    };
    this.#engines = engines;
    this.#stages = [new Fetcher(backends, fetching), new Parser(backends, threadPool, catalog)];
    this.#sweep = startSweep(backends, engines.browserLack);
    // The wait comes first, since a ledger that has just been opened has counted nothing yet.
    this.#upkeep = new PeriodicTask(backends.log, 0, (signal) =>
      sleep(UPKEEP_EVERY_MS, undefined, { signal }).then(() => keepUp(backends.ledger)),
    );
    this.#deliverer = new Deliverer(backends, { engine: engines.http, trustsLiteralHosts: true, isAlone: true });
  }

  nudge(): void {
    this.#sweep.nudge();
  }

  async stop(graceMs: number): Promise<void> {
    await Promise.all([this.#sweep.stop(), this.#upkeep.stop(), ...this.#stages.map((stage) => stage.stop(graceMs))]);
    await this.#deliverer.stop(graceMs);
    await Promise.all([this.#engines.close(), this.#buckets.close()]);
  }
}
