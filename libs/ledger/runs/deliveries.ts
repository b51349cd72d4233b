import type { SourceSettings } from "../../handlers/source/settings.ts";
import { anyRowOf, inMs, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db } from "../db/sql.ts";

export interface Delivery {
  id: string;
  source: string;
  payload: string;
  /** Counting this one. */
  attempts: number;
  webhook: NonNullable<SourceSettings["webhook"]>;
}

/** Each is held back for `leaseMs`, and comes again after that unless it is settled. */
export function claimDeliveries(session: Session, leaseMs: number): Promise<Delivery[]> {
  const due = db
    .selectFrom("deliveries")
    .select("id")
    .where("dueAt", "<=", NOW)
    .orderBy("dueAt")
    .limit(10)
    .forUpdate()
    .skipLocked();
  return session.rows(
    db
      .updateTable("deliveries")
      .from("runs")
      .set({ dueAt: inMs(leaseMs) })
      .whereRef("runs.id", "=", "deliveries.run")
      .where("deliveries.id", "=", anyRowOf(due))
      .returning((eb) => [
        "deliveries.id",
        "source",
        "payload",
        eb("attempts", "+", 1).as("attempts"),
        eb.ref("settings", "->").key("webhook").$notNull().as("webhook"),
      ]),
  );
}

export async function finishDelivery(session: Session, id: string): Promise<void> {
  await session.rows(db.deleteFrom("deliveries").where("id", "=", id));
}

export async function postponeDelivery(session: Session, id: string, waitMs: number, error: string): Promise<void> {
  await session.rows(
    db
      .updateTable("deliveries")
      .set((eb) => ({ attempts: eb("attempts", "+", 1), dueAt: inMs(waitMs), lastError: error }))
      .where("id", "=", id),
  );
}

export function pendingDeliveries(session: Session) {
  return session.rows(db.selectFrom("deliveries").select(["run", "attempts", "lastError"]).orderBy("run"));
}
