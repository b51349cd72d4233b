/** An embedded process works only on the runs that a command is waiting for. Each takes one run's id, or none for all. */

import { NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal } from "../db/sql.ts";
import { makeDomainsDue } from "../domains/wakeups.ts";

function setWatched(attended: boolean, id: number | undefined) {
  const open = db
    .updateTable("runs")
    .set({ attended })
    .where("attended", "<>", attended)
    .where("state", "in", [literal("running"), literal("paused")]);
  return id === undefined ? open : open.where("id", "=", id);
}

export async function watchRuns(session: Session, id?: number): Promise<void> {
  const runs = await session.rows(setWatched(true, id).set({ resumedAt: NOW }).returning("id"));
  for (const run of runs) await makeDomainsDue(session, run.id);
}

export async function unwatchRuns(session: Session, id?: number): Promise<void> {
  await session.rows(setWatched(false, id));
}
