import { ConflictError } from "../../util/errors.ts";
import type { Starter } from "../db/idempotency.ts";
import type { Session } from "../db/ledger.ts";
import { withExactRecords } from "../records/count-records.ts";
import { noteChanges } from "../records/pending-changes.ts";
import { latestRelease } from "../records/read-records.ts";
import { lockReleases, release } from "../records/release.ts";
import { announce } from "./announce.ts";
import { requireLatest } from "./control-run.ts";
import { asLocked, takeSettledCounts } from "./end-run.ts";
import { lockRun, lockSource } from "./run-lock.ts";
import { getRun, type Run } from "./runs.ts";

/** False where it is what consumers see already. A retry may have added records since an earlier release of it. */
async function needsRelease(session: Session, run: Run): Promise<boolean> {
  await requireLatest(session, run, "released");
  if (run.release && run.endedAt && new Date(run.release.at) >= run.endedAt) {
    const current = await latestRelease(session, run.source);
    if (current?.run === run.id) return false;
    throw new ConflictError(
      `Run ${run.id} was released already, and the release of run ${current?.run} came after it. "creel rollback ${run.source} --to ${run.id}" returns to it`,
    );
  }
  if (run.state !== "incomplete")
    throw new ConflictError(`Run ${run.id} is ${run.state}. Only a run that ended incomplete can be released`);
  if (run.prunedAt) throw new ConflictError(`Run ${run.id} was pruned, and only its report is left`);
  return true;
}

/** Accepts an incomplete run, and records that this was a choice. */
export function forceRelease(starter: Starter, id: number): Promise<Run> {
  return starter.transaction(async (transaction) => {
    await lockReleases(transaction, (await getRun(transaction, id)).source);
    const held = await getRun(transaction, id);
    if (!(await needsRelease(transaction, held))) return held;
    const run = await withExactRecords(transaction, held);
    const released = await release(transaction, run, run.counts, true);
    noteChanges(run.counts, released);

    await lockSource(transaction, run.source);
    await lockRun(transaction, id, async (locked) => {
      const now = await asLocked(transaction, locked);
      if (now.endedAt?.getTime() !== run.endedAt?.getTime() || now.prunedAt)
        throw new ConflictError(`Run ${id} was retried or pruned while it was being released`);
      await requireLatest(transaction, run, "released");
      takeSettledCounts(locked, run.counts);
      await announce(transaction, now, "run.released", released.release);
    });
    return getRun(transaction, id);
  });
}
