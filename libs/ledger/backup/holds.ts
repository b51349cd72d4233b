import { inMs, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

export const HOLD_MS = 120_000;

export const IS_BACKUP_UNDER_WAY = sql<boolean>`exists (select from backup_holds where until > now())`;

export async function isBackupUnderWay(session: Session): Promise<boolean> {
  return (await session.rows(db.selectNoFrom(IS_BACKUP_UNDER_WAY.as("isHeld"))))[0]?.isHeld ?? false;
}

export async function takeHold(session: Session, id: string): Promise<void> {
  await session.rows(db.insertInto("backup_holds").values({ id, until: inMs(HOLD_MS) }));
}

/** False where it has lapsed, which is for good. */
export async function renewHold(session: Session, id: string): Promise<boolean> {
  const renewed = db.updateTable("backup_holds").set({ until: inMs(HOLD_MS) });
  return (await session.rows(renewed.where("id", "=", id).where("until", ">", NOW).returning("id"))).length > 0;
}

/** Lapsed ones go with it. */
export async function releaseHold(session: Session, id: string): Promise<void> {
  await session.rows(db.deleteFrom("backup_holds").where((eb) => eb.or([eb("id", "=", id), eb("until", "<", NOW)])));
}
