import { CreelError, ServiceError } from "../../util/errors.ts";
import type { Ledger, Session } from "./ledger.ts";
import { MIGRATIONS } from "./migration-steps.ts";
import { db, raw, sql } from "./sql.ts";

export const FORMAT_VERSION = MIGRATIONS.length;

/** Gets a sentence as each step begins, where there is data to migrate. */
export type MigrationListener = (step: string) => void;

const LOCK = sql`hashtext('creel migrations')`;

/** A step may take minutes, and a short stall of this process between two steps must not undo the earlier ones. */
export const LIFT_TIMEOUTS = sql`
  select set_config(name, case when name like 'idle%' then '1min' else '0' end, true) from pg_settings
  where name in ('idle_in_transaction_session_timeout', 'statement_timeout', 'lock_timeout', 'transaction_timeout')`;

/** Postgres would otherwise see a killed coordinator's step through, locks and all. Not every server can watch. */
export const WATCH_CLIENT = sql`
  do $$ begin set local client_connection_check_interval = '1s';
  exception when undefined_object or invalid_parameter_value then null; end $$`;

async function storedFormat(session: Session): Promise<number> {
  const [table] = await session.rows(sql`select from pg_class where oid = to_regclass('ledger_format')`);
  const [row] = table ? await session.rows(db.selectFrom("ledger_format").select("version")) : [];
  return row?.version ?? 0;
}

function refuseNewer(format: number): void {
  if (format > FORMAT_VERSION) {
    throw new CreelError(
      `The ledger has format ${format}, and this Creel reads up to ${FORMAT_VERSION}. Upgrade Creel`,
    );
  }
}

/** Early builds of 0.1.0 called other schemas format 1. `sites.answered` is the last column that the format gained. */
async function refuseEarlyBuild(session: Session): Promise<void> {
  const [column] = await session.rows(
    sql`select from pg_attribute where attrelid = to_regclass('sites') and attname = 'answered'`,
  );
  if (!column) {
    throw new CreelError(
      'The ledger was written by an early build of Creel 0.1.0, and cannot be migrated. Nothing in it was changed. Save its records with that build\'s "creel export", and then start afresh: set CREEL_DATA_DIR to a new folder, or on a fleet CREEL_DATABASE_URL and CREEL_STORE_URL to a new database and store',
    );
  }
}

/** Brings the schema up to date in one transaction, so a kill leaves it as it was. Any number of processes may call it at once. */
export async function migrate(ledger: Ledger, tell: MigrationListener = () => {}): Promise<void> {
  const found = await storedFormat(ledger);
  if (found === FORMAT_VERSION) return;
  await ledger.transaction(async (transaction) => {
    await transaction.rows(LIFT_TIMEOUTS);
    if (!ledger.hasOneConnection) await transaction.rows(WATCH_CLIENT);
    const [isFirst] = await transaction.rows(sql`select where pg_try_advisory_xact_lock(${LOCK})`);
    if (!isFirst && found > 0) tell("Waiting for another coordinator, which is migrating the ledger");
    await transaction.rows(sql`select pg_advisory_xact_lock(${LOCK})`);
    await transaction.rows(sql`create table if not exists ledger_format as select 0 as version`);
    const format = await storedFormat(transaction);
    refuseNewer(format);
    if (format === FORMAT_VERSION) return;
    if (format === 1) await refuseEarlyBuild(transaction);
    // Every writer of runs, requests or records holds one of these, so none writes behind a step that has passed.
    if (format > 0) await transaction.rows(sql`lock table runs, requests, responses`);
    const hasData = format > 0 && (await transaction.rows(sql`select from runs limit 1`)).length > 0;
    const steps = MIGRATIONS.slice(format).flatMap((readSteps) => readSteps());
    for (const [index, { title, script }] of steps.entries()) {
      if (hasData)
        tell(`Migrating the ledger to format ${FORMAT_VERSION}, step ${index + 1} of ${steps.length}: ${title}`);
      await transaction.rows(raw(script));
    }
    await transaction.rows(db.updateTable("ledger_format").set({ version: FORMAT_VERSION }));
  });
}

export async function checkLedger(ledger: Ledger): Promise<void> {
  const format = await storedFormat(ledger);
  refuseNewer(format);
  if (format < FORMAT_VERSION) {
    throw new ServiceError("The ledger has not been migrated yet. Start a coordinator of this version");
  }
}
