import type { Jobs } from "../../backends/queue/queue.ts";
import { endBrowserRequests, runsAwaitingBrowser } from "../../ledger/frontier/browser.ts";
import { failed } from "../../model/request.ts";
import type { Backends } from "../backends.ts";

/** Long enough for a fleet's only browser fetcher to be restarted. */
const FLEET_PATIENCE_MS = 30_000;
const FLEET_LACK =
  "no fetcher has one: start one with Chromium (apt-get install chromium) and playwright-core, " +
  "and with CREEL_ENGINES unset or naming browser";

/** The sweep's part for the browser's queue. No run waits for a browser that nobody has. */
export class BrowserSweep {
  #unservedSince: number | undefined;

  /** `certainLack` says why an embedded process has no browser, which no wait would mend. */
  constructor(
    private readonly backends: Backends,
    private readonly certainLack?: string,
  ) {}

  async run(due: Jobs["browser"][]): Promise<void> {
    const { ledger, queue, log } = this.backends;
    const lastUnservedSince = this.#unservedSince;
    this.#unservedSince = undefined;
    const runs = await runsAwaitingBrowser(ledger);
    if (runs.length === 0) return;
    if ((await queue.status("browser")).consumers > 0) return queue.wake("browser", due);
    // Where nobody can write, no consumer can say that it is there.
    await queue.check();
    this.#unservedSince = lastUnservedSince ?? performance.now();
    if (!this.certainLack && performance.now() - this.#unservedSince < FLEET_PATIENCE_MS) {
      return log.trouble(`Pages wait for a browser, and ${FLEET_LACK}`);
    }
    const ending = failed("browser", `it needs a browser, and ${this.certainLack ?? FLEET_LACK}`);
    for (const run of runs) await endBrowserRequests(ledger, run, ending);
  }
}
