/** What an operator can do to a backfill. Every change to one happens under its source's lock. */

import { ConflictError } from "../../util/errors.ts";
import { inside, type Started, type Starter } from "../db/idempotency.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import { cancelRun, pauseRun, resumeRun } from "../runs/control-run.ts";
import { lockSource } from "../runs/run-lock.ts";
import { type Backfill, getBackfill, hasEnded, WINDOWS } from "./backfills.ts";

function control(
  starter: Starter,
  id: number,
  change: (transaction: Transaction, backfill: Backfill) => Promise<void>,
): Promise<Started> {
  return starter.transaction(async (transaction) => {
    await lockSource(transaction, (await getBackfill(transaction, id)).source);
    await change(transaction, await getBackfill(transaction, id));
    return { id };
  });
}

export async function openRunsOf(session: Session, id: number): Promise<number[]> {
  const open = WINDOWS.select("w.run")
    .where("backfill", "=", id)
    .where("state", "in", ["running", "paused"])
    .orderBy("position");
  return (await session.rows(open)).flatMap(({ run }) => run ?? []);
}

function setHalt(halt: "paused" | "cancelled" | null, action: string, toRun: typeof pauseRun) {
  return (starter: Starter, id: number) =>
    control(starter, id, async (transaction, backfill) => {
      if (hasEnded(backfill)) throw new ConflictError(`Backfill ${id} cannot be ${action}: it is ${backfill.state}`);
      await transaction.rows(db.updateTable("backfills").set({ halt, problem: null }).where("id", "=", id));
      for (const run of await openRunsOf(transaction, id)) await toRun(inside(transaction), run);
    });
}

export const pauseBackfill = setHalt("paused", "paused", pauseRun);
export const resumeBackfill = setHalt(null, "resumed", resumeRun);
export const cancelBackfill = setHalt("cancelled", "cancelled", cancelRun);

/** Puts the windows that ended incomplete or cancelled back in line. */
export function retryBackfill(starter: Starter, id: number): Promise<Started> {
  return control(starter, id, async (transaction, backfill) => {
    const unfinished = WINDOWS.select("position")
      .where("backfill", "=", id)
      .where("state", "in", ["incomplete", "cancelled"]);
    await transaction.rows(
      db
        .updateTable("backfill_windows")
        .set({ due: true })
        .where("backfill", "=", id)
        .where("position", "in", unfinished),
    );
    if (hasEnded(backfill))
      await transaction.rows(db.updateTable("backfills").set({ halt: null }).where("id", "=", id));
  });
}

/** An embedded process starts the windows only of backfills that a command is waiting for. With no id, of all. */
export async function watchBackfills(session: Session, attended: boolean, id?: number): Promise<void> {
  const all = db.updateTable("backfills").set({ attended, problem: null }).where("attended", "<>", attended);
  await session.rows(id === undefined ? all : all.where("id", "=", id));
}
