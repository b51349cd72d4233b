import type { Handlers, PublicName } from "../../libs/control/api/calls.ts";
import { publicHandlers } from "../../libs/control/api/handlers.ts";
import { FleetHealth } from "../../libs/control/fleet-health.ts";
import { FleetVersions } from "../../libs/control/fleet-versions.ts";
import { startFollowingCode } from "../../libs/control/follow-code.ts";
import { startRetention } from "../../libs/control/retention/apply-retention.ts";
import { startBackfiller } from "../../libs/control/scheduling/backfiller.ts";
import { startScheduler } from "../../libs/control/scheduling/scheduler.ts";
import { StoreOwnership } from "../../libs/control/store-ownership.ts";
import { Deliverer } from "../../libs/delivery/deliverer.ts";
import { type MigrationListener, migrate } from "../../libs/ledger/db/migrate.ts";
import { discardPreviews } from "../../libs/ledger/retention/drop-runs.ts";
import { knownSources } from "../../libs/ledger/runs/runs.ts";
import { parseNetworks } from "../../libs/net/address-guard.ts";
import { HttpEngine } from "../../libs/net/http-engine.ts";
import type { Stage } from "../../libs/pipeline/backends.ts";
import { within } from "../../libs/pipeline/outages.ts";
import { startSweep } from "../../libs/pipeline/sweep/sweep.ts";
import {
  checkLedgerAndQueue,
  closeBackends,
  locateLedger,
  openFleetBackends,
} from "../../libs/runtime/fleet-backends.ts";
import type { Service } from "../../libs/runtime/service.ts";
import type { SourceCode } from "../../libs/runtime/source-code.ts";
import { PeriodicTask } from "../../libs/util/periodic-task.ts";
import type { Settings } from "../../libs/util/settings.ts";
import type { Log } from "../../libs/util/telemetry/log.ts";

const PREVIEWS_EVERY_MS = 60_000;
const LEAVE_WITHIN_MS = 1000;

export type Coordinator = Service & { handlers: Handlers<PublicName>; ownership: StoreOwnership };

export function fleetCoordinator(
  settings: Settings,
  { catalog }: SourceCode,
  log: Log,
  onMigration: MigrationListener,
  storeOutage: () => string | undefined,
): Coordinator {
  const engine = new HttpEngine({ allowNetworks: parseNetworks(settings.CREEL_ALLOW_NETWORKS) });
  const backends = openFleetBackends("coordinator", settings, log);
  const running: Stage[] = [];
  const stopping = new AbortController();
  let sweep: PeriodicTask | undefined;
  const ownership = new StoreOwnership(backends, () => locateLedger(backends, settings));
  const versions = new FleetVersions(backends.ledger);
  const coordination = {
    backends,
    ownership,
    catalog,
    isFleet: true,
    retention: { runs: settings.CREEL_RETENTION_RUNS, days: settings.CREEL_RETENTION_DAYS },
    stopping: stopping.signal,
    sourceNamed: async (name: string) =>
      versions.forNewRun(await catalog.named(name, await knownSources(backends.ledger))),
    health: new FleetHealth(backends.queue, storeOutage),
    nudge: () => sweep?.nudge(),
  };
  return {
    backends,
    ownership,
    handlers: publicHandlers(coordination),
    async check() {
      if (!sweep) await migrate(backends.ledger, onMigration);
      await checkLedgerAndQueue(backends);
    },
    start() {
      sweep = startSweep(backends);
      running.push(
        sweep,
        startFollowingCode(backends, catalog, versions),
        startScheduler(coordination),
        startBackfiller(coordination),
        startRetention(coordination),
        new Deliverer(backends, { engine, trustsLiteralHosts: false, isAlone: false }),
        new PeriodicTask(log, PREVIEWS_EVERY_MS, () => discardPreviews(backends.ledger)),
      );
    },
    async stop(graceMs) {
      stopping.abort();
      await Promise.all(running.map((stage) => stage.stop(graceMs)));
      if (sweep)
        await within(
          LEAVE_WITHIN_MS,
          versions.leave().catch((error) => log.trouble(error)),
        );
      await Promise.all([engine.close(), closeBackends(backends)]);
    },
  };
}
