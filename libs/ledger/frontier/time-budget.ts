/** `maxSeconds` is spent by the sweep, so time passes for a run only while it is worked on. */

import { type Ending, skipped } from "../../model/request.ts";
import { isOffline, msBetween, NOW, RUN_IS_ACTIVE, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { compiledOnce } from "../db/statement-template.ts";
import { type LockedRun, withRun } from "../runs/run-lock.ts";
import { skipUnbudgeted } from "./cutoffs.ts";
import { endRequests, someOpen } from "./request-states.ts";

/** Sweeps come twice a second. A longer gap than this was a time in which Creel was not running. */
const LONGEST_TICK_MS = 5000;
/** How long past the limit a request that a fetcher holds may take to finish. */
const GRACE_MS = 5000;
const BATCH = 500;

const MAX_SECONDS = sql<number | null>`(settings -> 'limits' ->> 'maxSeconds')::float8`;

export function isOutOfTime({ counts }: Pick<LockedRun, "counts">): boolean {
  return Boolean(counts.outOfTime);
}

export function pastMaxSeconds({ maxSeconds }: { maxSeconds?: number | null | undefined }): Ending {
  return skipped("maxSeconds", `the run had reached limits.maxSeconds of ${maxSeconds}`);
}

/** Adds the time since the last tick to each active run that has a limit. A replay asks no site, and has none. */
const TICK = compiledOnce(() => {
  const sinceLastTick = msBetween(sql`greatest(resumed_at, ticked_at)`, NOW);
  const timed = db
    .selectFrom("runs")
    .leftJoin("run_clocks", "run_clocks.run", "runs.id")
    .select([
      "id",
      sql`coalesce(worked_ms, 0) + least(${sinceLastTick}, ${LONGEST_TICK_MS})`.as("worked"),
      NOW.as("at"),
    ])
    .where(RUN_IS_ACTIVE)
    .where(MAX_SECONDS, "is not", null)
    .where(isOffline("runs"), "=", false)
    .where(WITHOUT_SYNC)
    .orderBy("id");
  return db
    .insertInto("run_clocks")
    .columns(["run", "workedMs", "tickedAt"])
    .expression(timed)
    .onConflict((conflict) =>
      conflict.column("run").doUpdateSet(({ ref }) => ({ workedMs: ref("excluded.workedMs"), tickedAt: NOW })),
    )
    .returning(({ selectFrom }) => [
      "run",
      "workedMs",
      selectFrom("runs").select(MAX_SECONDS.as("limit")).whereRef("id", "=", "run_clocks.run").as("maxSeconds"),
    ]);
});

/** The sweep's part. What a fetcher hands back or redirects is queued again, so a run is cut anew until it has ended. */
export async function spendTime(ledger: Ledger): Promise<void> {
  for (const { run, workedMs, maxSeconds } of await ledger.rows(TICK)) {
    const overdueMs = workedMs - Number(maxSeconds) * 1000;
    if (overdueMs < 0) continue;
    const ending = pastMaxSeconds({ maxSeconds });
    const isUnfetched = sql`(state in ('queued', 'waiting') or state = 'fetching' and ${overdueMs > GRACE_MS})`;
    await withRun(ledger, run, async (transaction, locked) => {
      if (locked.state !== "running") return;
      if (!isOutOfTime(locked)) await skipUnbudgeted(transaction, locked, ending);
      locked.counts.outOfTime = 1;
      await endRequests(
        transaction,
        locked,
        sql`id = any(${someOpen(run, BATCH, isUnfetched)}) and ${isUnfetched}`,
        ending,
      );
    });
  }
}

/** A retry gets the whole time again. */
export async function resetClock(session: Session, run: LockedRun): Promise<void> {
  delete run.counts.outOfTime;
  await session.rows(db.deleteFrom("run_clocks").where("run", "=", run.id));
}
