/** A restore opens the ledger and the store itself, since no coordinator may be at work on them. */
import { FolderStore } from "../backends/store/folder-store.ts";
import type { RestoreTarget } from "../control/backup/restore.ts";
import { ConflictError, UsageError } from "../util/errors.ts";
import { requireSettings, type Settings } from "../util/settings.ts";
import { DataDirectory } from "./data-directory.ts";

type Opened = RestoreTarget & AsyncDisposable;

async function openServers(settings: Settings): Promise<Opened> {
  const urls = requireSettings(settings, "restore to a fleet", ["CREEL_DATABASE_URL", "CREEL_STORE_URL"]);
  const [{ S3Store }, { openPostgres }, { locateLedger }] = await Promise.all([
    import("../backends/store/s3-store.ts"),
    import("../ledger/db/postgres.ts"),
    import("./fleet-backends.ts"),
  ]);
  const ledger = openPostgres(urls.CREEL_DATABASE_URL);
  const store = new S3Store({ url: urls.CREEL_STORE_URL, endpoint: settings.CREEL_S3_ENDPOINT });
  const { host, pathname } = new URL(urls.CREEL_DATABASE_URL);
  return {
    ledger,
    store,
    locate: () => locateLedger({ ledger }, settings),
    label: `The fleet at ${host}${pathname}`,
    mend: "Set CREEL_DATABASE_URL to a new database, and CREEL_STORE_URL to a new bucket or prefix",
    [Symbol.asyncDispose]: async () => void (await Promise.all([ledger.close(), store.close()])),
  };
}

async function openDirectory(settings: Settings): Promise<Opened> {
  const directory = new DataDirectory(settings.CREEL_DATA_DIR);
  const mend = "Set CREEL_DATA_DIR to a new folder";
  if (!directory.tryToOwn()) throw new ConflictError(`Another Creel process is using ${directory.path}. ${mend}`);
  const ledger = (await import("../ledger/db/embedded/pglite.ts")).openPglite(directory.ledger);
  const store = new FolderStore(directory.store);
  return {
    ledger,
    store,
    locate: async () => directory.locateLedger(),
    label: `The data directory ${directory.path}`,
    mend,
    [Symbol.asyncDispose]: () => ledger.close().finally(() => directory.disown()),
  };
}

export function openRestoreTarget(settings: Settings): Promise<Opened> {
  if (settings.CREEL_DATABASE_URL ?? settings.CREEL_STORE_URL) return openServers(settings);
  if (settings.CREEL_COORDINATOR_URL === undefined) return openDirectory(settings);
  throw new UsageError(
    "A restore does not go through a coordinator. For a fleet, set CREEL_DATABASE_URL and CREEL_STORE_URL as its services have them. For a data directory, unset CREEL_COORDINATOR_URL",
  );
}
