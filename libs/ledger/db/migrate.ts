import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CreelError, ServiceError } from "../../util/errors.ts";
import { builtPath } from "../../util/package.ts";
import { initialSchema } from "../migrations/001-initial.ts";
import type { Ledger, Session } from "./ledger.ts";
import { raw, sql } from "./sql.ts";

/** A migration is a folder of SQL files, which run in the order of their names. */
function readMigration(name: string): string {
  const folder = join(dirname(builtPath("libs/ledger/db/migrate.js")), "../migrations", name);
  return readdirSync(folder)
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8"))
    .join("\n");
}

/** Only ever appended to: a released migration never changes. */
export const MIGRATIONS = [initialSchema, readMigration("002")];

export const FORMAT_VERSION = MIGRATIONS.length;

async function storedFormat(session: Session): Promise<number> {
  const [table] = await session.rows(sql`select 1 from pg_class where oid = to_regclass('ledger_format')`);
  const [row] = table ? await session.rows(sql<{ version: number }>`select version from ledger_format`) : [];
  return row?.version ?? 0;
}

/** Brings the schema up to date in one transaction. Any number of processes may call it at once. */
export async function migrate(ledger: Ledger): Promise<void> {
  if ((await storedFormat(ledger)) === FORMAT_VERSION) return;
  await ledger.transaction(async (transaction) => {
    await transaction.rows(sql`select pg_advisory_xact_lock(hashtext('creel migrations'))`);
    await transaction.rows(sql`create table if not exists ledger_format as select 0 as version`);
    const format = await storedFormat(transaction);
    if (format > FORMAT_VERSION) {
      throw new CreelError(
        `The ledger has format ${format}, and this Creel reads up to ${FORMAT_VERSION}. Upgrade Creel`,
      );
    }
    for (const migration of MIGRATIONS.slice(format)) await transaction.rows(raw(migration));
    await transaction.rows(sql`update ledger_format set version = ${FORMAT_VERSION}`);
  });
}

/** A newer format passes, so that old workers carry on during a rolling update. */
export async function checkLedger(ledger: Ledger): Promise<void> {
  if ((await storedFormat(ledger)) < FORMAT_VERSION) {
    throw new ServiceError("The ledger has not been migrated yet. Start a coordinator of this version");
  }
}
