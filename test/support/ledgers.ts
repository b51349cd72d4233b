import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPglite } from "../../libs/ledger/db/embedded/pglite.ts";
import type { Ledger } from "../../libs/ledger/db/ledger.ts";
import { migrate } from "../../libs/ledger/db/migrate.ts";
import { openPostgres } from "../../libs/ledger/db/postgres.ts";
import { startPostgres } from "./services.ts";

async function sideOf(ledger: Ledger, remove: () => Promise<unknown>) {
  await migrate(ledger);
  return { ledger, close: () => ledger.close().then(remove) };
}

async function embedded() {
  const folder = await mkdtemp(join(tmpdir(), "creel-ledger-"));
  return sideOf(openPglite(join(folder, "ledger")), () => rm(folder, { recursive: true }));
}

async function ofFleet() {
  const postgres = await startPostgres();
  return sideOf(openPostgres(postgres.url), () => postgres.close());
}

/** Each opens an empty ledger. */
export const LEDGER_SIDES = [
  ["PGlite", embedded],
  ["Postgres", ofFleet],
] as const;
