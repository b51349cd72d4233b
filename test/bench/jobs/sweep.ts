import { MemoryQueue } from "../../../libs/backends/queue/memory-queue.ts";
import { FolderStore } from "../../../libs/backends/store/folder-store.ts";
import { openPglite } from "../../../libs/ledger/db/embedded/pglite.ts";
import type { Ledger } from "../../../libs/ledger/db/ledger.ts";
import { openPostgres } from "../../../libs/ledger/db/postgres.ts";
import { sql } from "../../../libs/ledger/db/sql.ts";
import { registerSites } from "../../../libs/ledger/domains/sites.ts";
import { startSweep } from "../../../libs/pipeline/sweep/sweep.ts";
import { Log } from "../../../libs/util/telemetry/log.ts";
import { Metrics } from "../../../libs/util/telemetry/metrics.ts";
import { serve } from "../../site/serve.ts";
import { until } from "../../support/until.ts";
import { SOURCE } from "../rig/creel.ts";
import { figure, median, under } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { onEachSide, withCoordinator } from "../rig/ledger.ts";

const SITES = 300_000;
const SITES_A_BATCH = 5_000;
/** The first sweeps find that the new sites have no work. */
const SWEEPS = { first: 20, timed: 21 };

/** Entered as a commit does, but with no request left: nobody could crawl so many sites on loopback in good time. */
async function addFinishedSites(ledger: Ledger, run: number, count: number): Promise<void> {
  for (let done = 0; done < count; done += SITES_A_BATCH) {
    const origins = Array.from({ length: Math.min(SITES_A_BATCH, count - done) }, (_, index): [string, number] => [
      `http://site-${done + index}.invalid`,
      1,
    ]);
    await ledger.transaction(async (transaction) => registerSites(transaction, run, origins));
  }
  await ledger.rows(sql`analyze`);
}

async function sweepMs(ledger: Ledger, folder: string): Promise<number> {
  const log = new Log(console);
  const queue = new MemoryQueue();
  const backends = {
    ledger,
    queue,
    store: new FolderStore(folder),
    log,
    metrics: new Metrics(),
    environmentOf: () => ({}),
  };
  const times: number[] = [];
  let finished = 0;
  backends.metrics.lostLeases.inc = () => void finished++;
  for (let round = 0; round < SWEEPS.first + SWEEPS.timed; round++) {
    // It sweeps at once, and stops when that sweep is over.
    const startMs = performance.now();
    await startSweep(backends).stop();
    times.push(performance.now() - startMs);
  }
  await queue.close();
  // A task that is stopping reports no fault, but only a sweep that got through the ledger counts its leases.
  if (finished < times.length) throw new Error("A sweep failed.");
  return median(times.slice(SWEEPS.first));
}

/** A run is left open, and its services are killed. The sweep then runs here, with nobody to fetch what it wakes. */
export const sweep: Job = (options) =>
  onEachSide(options, (side) =>
    closing(
      serve(() => {}),
      (silent) =>
        withCoordinator(side, {}, async ({ workspace, ledgerDir }) => {
          workspace.source(SOURCE, `start: ["${silent.url}/"], handlers: { parse() {} }`);
          const { run } = await workspace.api("/runs", { source: SOURCE });
          await until("the run to begin", () => silent.log.length > 0);
          await Promise.all(workspace.members.map(({ running }) => running.kill()));
          const url = workspace.serviceEnv.CREEL_DATABASE_URL;
          return closing(url ? openPostgres(url) : openPglite(ledgerDir), async (ledger) => {
            await addFinishedSites(ledger, Number(run), scaled(SITES, options));
            return [figure("a sweep", await sweepMs(ledger, workspace.dir), "ms", under(10))];
          });
        }),
    ),
  );
