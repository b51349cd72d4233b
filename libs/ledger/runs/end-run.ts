import { skipped } from "../../model/request.ts";
import type { CheckResult } from "../../model/results.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { stopRequests } from "../frontier/cutoffs.ts";
import { hasOpenRequests } from "../frontier/request-states.ts";
import { CHANGED_RECORD, countChanges, release } from "../records/release.ts";
import { type RecordVerdict, saveVerdicts } from "../records/verdicts.ts";
import { reportOf } from "../reports/report.ts";
import { hasMovedOn, type LockedRun, lockRun, lockSource, type RunState } from "./run-lock.ts";
import { getRun, type Run } from "./runs.ts";

const CHANGES_ANNOUNCED = 100;

/** Marks a run as ended, and drops what only an open run needs. */
export async function closeRun(
  session: Session,
  run: LockedRun,
  state: RunState,
  checks: CheckResult[],
): Promise<void> {
  await session.rows(sql`
    with sites as (delete from sites where run = ${run.id} and not exists (select from cutoffs where run = ${run.id} and is_final))
    update runs set state = ${state}, checks = ${JSON.stringify(checks)}, ended_at = now() where id = ${run.id}`);
}

/** Queues the webhook's call in the transaction that it tells of, so that it cannot be lost. */
export async function announce(session: Session, locked: LockedRun, event: string): Promise<void> {
  const run = { ...(await getRun(session, locked.id)), counts: locked.counts };
  if (!run.settings.webhook || run.mode === "preview") return;
  const changes = await session.rows(sql`
    select ${CHANGED_RECORD} from changes where release = (select max(id) from releases where run = ${run.id} and released_at = now())
    limit ${CHANGES_ANNOUNCED}`);
  const payload = JSON.stringify({ event, report: reportOf(run), changes });
  await session.rows(sql`insert into deliveries (run, payload) values (${run.id}, ${payload})`);
}

/**
 * Ends a run with the verdict of `checks`, which were made on `run`'s counts, and releases it if all passed.
 * Gives null, changing no verdict, where the run has moved on since. `early` stops a run that still has work.
 */
export function endRun(
  ledger: Ledger,
  run: Run,
  { checks, verdicts, early }: { checks: CheckResult[]; verdicts: RecordVerdict[]; early: boolean },
): Promise<RunState | null> {
  return ledger.transaction(async (transaction) => {
    await lockSource(transaction, run.source);
    return lockRun(transaction, run.id, async (locked) => {
      if (locked.state !== "running") return null;
      if (early) {
        await stopRequests(transaction, locked, skipped("stopped", "a failed check stopped the run"));
      } else if (hasMovedOn(run, locked) || (await hasOpenRequests(transaction, run.id))) {
        return null;
      }
      saveVerdicts(transaction, run, locked.counts, verdicts);
      const state = checks.every(({ passed }) => passed) ? "complete" : "incomplete";
      if (state === "complete" && run.mode !== "preview") await release(transaction, run, locked.counts, false);
      else await countChanges(transaction, run, locked.counts);
      await closeRun(transaction, locked, state, checks);
      await announce(transaction, locked, "run.ended");
      return state;
    });
  });
}
