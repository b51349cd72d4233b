import { BullQueue } from "../backends/queue/bull-queue.ts";
import { S3Store } from "../backends/store/s3-store.ts";
import { requireOwnStore } from "../control/store-ownership.ts";
import { databaseId } from "../ledger/db/identity.ts";
import { checkLedger } from "../ledger/db/migrate.ts";
import { openPostgres } from "../ledger/db/postgres.ts";
import type { Backends } from "../pipeline/backends.ts";
import { requireSettings, type Settings } from "../util/settings.ts";
import type { Log } from "../util/telemetry/log.ts";
import { Metrics } from "../util/telemetry/metrics.ts";

export const FLEET_SETTINGS = ["CREEL_DATABASE_URL", "CREEL_REDIS_URL", "CREEL_STORE_URL"] as const;

/** Nothing connects before it is used, so the services may start in any order. */
export function openFleetBackends(service: string, settings: Settings, log: Log): Backends {
  const urls = requireSettings(settings, service, [...FLEET_SETTINGS]);
  return {
    store: new S3Store({ url: urls.CREEL_STORE_URL, endpoint: settings.CREEL_S3_ENDPOINT }),
    ledger: openPostgres(urls.CREEL_DATABASE_URL),
    queue: new BullQueue(urls.CREEL_REDIS_URL),
    log,
    metrics: new Metrics(),
    environmentOf: () => process.env,
  };
}

export async function checkLedgerAndQueue({ ledger, queue }: Backends): Promise<void> {
  await checkLedger(ledger);
  await queue.check();
}

export async function checkWorkerBackends(backends: Backends): Promise<void> {
  // In turn: side by side, a ledger that fails at once would leave checks of the store to pile up on it.
  await checkLedgerAndQueue(backends);
  await backends.store.check();
  await requireOwnStore(backends);
}

/** A clone of a whole server keeps its databases' ids, so the address counts too. */
export async function locateLedger({ ledger }: Pick<Backends, "ledger">, settings: Settings): Promise<string> {
  const { host, pathname } = new URL(
    requireSettings(settings, "coordinator", ["CREEL_DATABASE_URL"]).CREEL_DATABASE_URL,
  );
  return `${host}${pathname} ${await databaseId(ledger)}`;
}

export async function closeBackends({ ledger, queue, store }: Backends): Promise<void> {
  await Promise.all([queue.close(), ledger.close(), store.close()]);
}
