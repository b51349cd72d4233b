/** What an operator can do to a backfill. Every change to one happens under its source's lock. */

import { ConflictError } from "../../util/errors.ts";
import { inside, type Started, type Starter } from "../db/idempotency.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { cancelRun, pauseRun, resumeRun } from "../runs/control-run.ts";
import { lockSource } from "../runs/run-lock.ts";
import { type Backfill, type BackfillState, getBackfill, hasEnded, WINDOWS, windowsOf } from "./backfills.ts";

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
  const windows = await windowsOf(session, id);
  return windows.filter(({ state }) => state === "running" || state === "paused").map(({ run }) => Number(run));
}

function setHalt(halt: BackfillState | null, action: string, toRun: typeof pauseRun) {
  return (starter: Starter, id: number) =>
    control(starter, id, async (transaction, backfill) => {
      if (hasEnded(backfill)) throw new ConflictError(`Backfill ${id} cannot be ${action}: it is ${backfill.state}`);
      await transaction.rows(sql`update backfills set halt = ${halt}, problem = null where id = ${id}`);
      for (const run of await openRunsOf(transaction, id)) await toRun(inside(transaction), run);
    });
}

export const pauseBackfill = setHalt("paused", "paused", pauseRun);
export const resumeBackfill = setHalt(null, "resumed", resumeRun);
export const cancelBackfill = setHalt("cancelled", "cancelled", cancelRun);

/** Puts the windows that ended incomplete or cancelled back in line. */
export function retryBackfill(starter: Starter, id: number): Promise<Started> {
  return control(starter, id, async (transaction, backfill) => {
    await transaction.rows(sql`
      update backfill_windows set due = true where backfill = ${id} and position in (
        select position from backfills b cross join lateral ${WINDOWS} as w
        where b.id = ${id} and state in ('incomplete', 'cancelled'))`);
    if (hasEnded(backfill)) await transaction.rows(sql`update backfills set halt = null where id = ${id}`);
  });
}

/** An embedded process starts the windows only of backfills that a command is waiting for. With no id, of all. */
export async function watchBackfills(session: Session, attended: boolean, id?: number): Promise<void> {
  await session.rows(sql`
    update backfills set attended = ${attended}, problem = null
    where attended <> ${attended} and id = coalesce(${id ?? null}::integer, id)`);
}
