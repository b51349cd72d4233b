/** Puts a ledger of an earlier format where a Creel will find it, with no Creel running yet. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { FolderStore } from "../../../libs/backends/store/folder-store.ts";
import { S3Store } from "../../../libs/backends/store/s3-store.ts";
import type { Store } from "../../../libs/backends/store/store.ts";
import { openPglite } from "../../../libs/ledger/db/embedded/pglite.ts";
import type { Ledger } from "../../../libs/ledger/db/ledger.ts";
import { openPostgres } from "../../../libs/ledger/db/postgres.ts";
import { raw } from "../../../libs/ledger/db/sql.ts";
import type { Fleet } from "../../support/fleet.ts";

export function storeOf({ dir, servers, serviceEnv }: Fleet): Store {
  if (!servers) return new FolderStore(join(dir, ".creel/store"));
  Object.assign(process.env, servers.s3.env);
  return new S3Store({ url: `${serviceEnv.CREEL_STORE_URL}`, endpoint: servers.s3.url });
}

export async function copyStore(from: Store, to: Store): Promise<void> {
  await to.check();
  for await (const { name, size } of from.list())
    await to.put(name, await from.read(name, { offset: 0, length: size }));
  await Promise.all([from.close(), to.close()]);
}

/** Embedded, no process may own the data directory meanwhile. */
export async function withLedger<Result>(
  { dir, serviceEnv }: Fleet,
  work: (ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  const url = serviceEnv.CREEL_DATABASE_URL;
  if (!url) mkdirSync(join(dir, ".creel"), { recursive: true });
  const ledger = url ? openPostgres(url) : openPglite(join(dir, ".creel/ledger"));
  return work(ledger).finally(() => ledger.close());
}

export async function loadLedger(creel: Fleet, script: string): Promise<void> {
  await withLedger(creel, (ledger) => ledger.rows(raw(`drop schema public cascade; create schema public; ${script}`)));
}
