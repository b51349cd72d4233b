import { setTimeout as sleep } from "node:timers/promises";
import { startFollowingCode } from "../../libs/control/follow-code.ts";
import { startRetention } from "../../libs/control/retention/apply-retention.ts";
import { startScheduler } from "../../libs/control/scheduling/scheduler.ts";
import { openPglite } from "../../libs/ledger/db/embedded/pglite.ts";
import { checkLedger, type MigrationListener } from "../../libs/ledger/db/migrate.ts";
import { DataDirectory } from "../../libs/runtime/data-directory.ts";
import { Embedded } from "../../libs/runtime/embedded.ts";
import type { SourceCode } from "../../libs/runtime/source-code.ts";
import { ConflictError } from "../../libs/util/errors.ts";
import type { PeriodicTask } from "../../libs/util/periodic-task.ts";
import type { Settings } from "../../libs/util/settings.ts";
import type { Log } from "../../libs/util/telemetry/log.ts";
import type { Coordinator } from "./fleet.ts";

const WAIT_FOR_DIRECTORY_MS = 15_000;
const POLL_MS = 100;

/** Waits out a short command, but not another coordinator or a crawl. */
async function takeOver(directory: DataDirectory, log: Log): Promise<void> {
  for (let waitedMs = 0; !directory.tryToOwn(); waitedMs += POLL_MS) {
    if (waitedMs === 0) log.info("Waiting for another Creel process to leave the data directory");
    if (waitedMs >= WAIT_FOR_DIRECTORY_MS) {
      throw new ConflictError(
        `Another Creel process is using ${directory.path}. Wait for it, or set CREEL_DATA_DIR to another folder`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** With no services set, the coordinator is the whole pipeline, on a data directory. */
export async function embeddedCoordinator(
  settings: Settings,
  code: SourceCode,
  log: Log,
  onMigration: MigrationListener,
): Promise<Coordinator> {
  const directory = new DataDirectory(settings.CREEL_DATA_DIR);
  await takeOver(directory, log);
  const embedded = new Embedded(directory, openPglite(directory.ledger), settings, code, log);
  let opened: Promise<unknown>;
  // The probes must be answered during a migration, or a supervisor would end it.
  await new Promise((proceed, fail) => {
    opened = embedded.open((step) => proceed(onMigration(step)));
    opened.then(proceed, fail);
  });
  const tasks: PeriodicTask[] = [];
  return {
    backends: embedded.backends,
    ownership: embedded.coordination.ownership,
    handlers: embedded.handlers,
    check: () => opened.then(() => checkLedger(embedded.backends.ledger)),
    async start() {
      await embedded.watchAll();
      tasks.push(
        startFollowingCode(embedded.backends, code.catalog),
        startScheduler(embedded.coordination),
        startRetention(embedded.coordination),
      );
    },
    async stop(graceMs) {
      await Promise.all(tasks.map((task) => task.stop()));
      await embedded.close(graceMs);
    },
  };
}
