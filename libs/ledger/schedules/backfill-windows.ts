/** Turns a backfill's windows into runs, as places become free. */

import { ConflictError } from "../../util/errors.ts";
import { RUN_IS_ACTIVE } from "../db/fragments.ts";
import { inside } from "../db/idempotency.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { cancelRun } from "../runs/control-run.ts";
import { retryRun } from "../runs/retry-run.ts";
import { lockSource } from "../runs/run-lock.ts";
import { listRuns, type Run } from "../runs/runs.ts";
import { backfillOfRun, findOpenRun, type NewRun, openRun, paramsKeyOf } from "../runs/start-run.ts";
import type { Backfill } from "./backfills.ts";

/** Below that of regular runs, which go first at a domain that both want. */
const BACKFILL_PRIORITY = -1;

export interface DueWindow extends Pick<Backfill, "source" | "mode" | "allowEmpty"> {
  backfill: number;
  position: number;
  guarded: boolean;
  startsAt: Date | null;
  params: Record<string, string>;
  run: number | null;
}

/** The windows that may start now, oldest first: of one backfill, or of all. */
export function dueWindows(session: Session, backfill?: number): Promise<DueWindow[]> {
  return session.rows(sql<DueWindow>`
    select next.*, source, mode, allow_empty, guarded from backfills b cross join lateral (
      select backfill, position, starts_at, params, run from backfill_windows
      where backfill = b.id and due and not exists (select from runs where id = waits_for and ${RUN_IS_ACTIVE})
      order by position
      limit greatest(0, b.parallel - (
        select count(*) from runs where source = b.source and state in ('running', 'paused') and mode <> 'preview'
          and exists (select from backfill_windows where run = runs.id and backfill = b.id and not due)))
    ) as next
    where halt is null and attended and begins_at <= now() and b.id = coalesce(${backfill ?? null}::integer, b.id)
      and exists (select from backfill_windows where backfill = b.id and due)
    order by backfill, position`);
}

type Code = Omit<NewRun, "mode" | "base">;

async function runWindow(transaction: Transaction, window: DueWindow, code: Code): Promise<Run> {
  const { source, mode, allowEmpty, startsAt } = window;
  const next = { ...code, priority: BACKFILL_PRIORITY, windowStart: startsAt, allowEmpty };
  const filter = { source, paramsKey: paramsKeyOf(code.params, code.settings.tunable) };
  if (mode === "reparse") {
    const [base] = await listRuns(transaction, { ...filter, states: ["complete", "incomplete"] }, 1);
    if (!base || base.prunedAt)
      throw new ConflictError(`${source} has no stored run of ${JSON.stringify(code.params)}`);
    return openRun(transaction, { ...next, mode, base });
  }
  const [latest] = await listRuns(transaction, filter, 1);
  if (latest?.id === window.run && latest.state !== "complete") {
    return retryRun(inside(transaction), latest.id, next);
  }
  return openRun(transaction, { ...next, mode });
}

/**
 * No window shares a run, so somebody else's run of its params must end first. False while that one is being worked
 * on. A backfill that stands still gives its run up, and does that window again when it goes on.
 */
async function makeWay(transaction: Transaction, open: Run): Promise<boolean> {
  if (open.state === "running" && open.attended) return false;
  const owner = await backfillOfRun(transaction, open.id);
  const yielded = await transaction.rows(sql`
    update backfill_windows set due = true where run = ${open.id}
      and exists (select from backfills where id = ${owner ?? null}::integer and (halt = 'paused' or not attended))
    returning position`);
  if (yielded.length === 0) {
    const { id, source, state } = open;
    throw new ConflictError(
      `Run ${id} of ${source} has the params of its next window, and is ${state === "paused" ? state : "interrupted"}. Finish it with "creel resume ${source} --run ${id}", or end it with "creel cancel ${source} --run ${id}"`,
    );
  }
  await cancelRun(inside(transaction), open.id);
  return true;
}

/** Does nothing where another coordinator, or an operator, came first. */
export function startWindow(ledger: Ledger, { source, backfill, position }: DueWindow, code: Code): Promise<void> {
  return ledger.transaction(async (transaction) => {
    await lockSource(transaction, source);
    const window = (await dueWindows(transaction, backfill)).find((due) => due.position === position);
    if (!window) return;
    const open = await findOpenRun(transaction, code);
    const isOwn = open?.id === window.run && open.mode === window.mode;
    if (open && !isOwn && !(await makeWay(transaction, open))) {
      await transaction.rows(sql`
        update backfill_windows set waits_for = ${open.id} where (backfill, position) = (${backfill}, ${position})`);
      return;
    }
    const run = isOwn ? await retryRun(inside(transaction), open.id, code) : await runWindow(transaction, window, code);
    await transaction.rows(sql`
      with solved as (update backfills set problem = null where id = ${backfill} and problem is not null)
      update backfill_windows set run = ${run.id}, due = false where (backfill, position) = (${backfill}, ${position})`);
  });
}

export async function noteBackfillProblem(session: Session, id: number, problem: string): Promise<void> {
  await session.rows(sql`update backfills set problem = ${problem} where id = ${id}`);
}
