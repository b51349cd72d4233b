/** Turns a backfill's windows into runs, as places become free. */

import { ConflictError } from "../../util/errors.ts";
import { recordStart } from "../access/audit.ts";
import { NOW, RUN_IS_ACTIVE } from "../db/fragments.ts";
import { inside } from "../db/idempotency.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { compiledOnce } from "../db/statement-template.ts";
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

const BACKFILL = sql.ref<number>("b.id");

/** From the source's open runs, which are few, and not from the backfill's windows, which are many. */
const OPEN_WINDOWS = db
  .selectFrom("runs")
  .select(({ fn }) => fn.countAll().as("count"))
  .where("source", "=", sql.ref<string>("b.source"))
  .where("state", "in", [literal("running"), literal("paused")])
  .where("mode", "<>", literal("preview"))
  .where(BACKFILL, "=", (eb) =>
    eb.fn.any(
      sql<number[]>`array${eb
        .selectFrom("backfill_windows")
        .select("backfill")
        .whereRef("run", "=", "runs.id")
        .where((eb) => eb.not("due"))}`,
    ),
  );

const NEXT_WINDOWS = db
  .selectFrom("backfill_windows")
  .select(["backfill", "position", "startsAt", "params", "run"])
  .where("backfill", "=", BACKFILL)
  .where((eb) => eb.ref("due"))
  .where(({ not, exists, selectFrom }) =>
    not(exists(selectFrom("runs").select("id").whereRef("id", "=", "waitsFor").where(RUN_IS_ACTIVE))),
  )
  .orderBy("position")
  .limit(sql<number>`greatest(0, b.parallel - ${OPEN_WINDOWS})`);

const DUE_WINDOWS = db
  .selectFrom("backfills as b")
  .crossJoinLateral(NEXT_WINDOWS.as("next"))
  .selectAll("next")
  .select(["source", "mode", "allowEmpty", "guarded"])
  .where("halt", "is", null)
  .where("attended", "=", true)
  .where("beginsAt", "<=", NOW)
  .where(({ exists, selectFrom }) =>
    exists(
      selectFrom("backfill_windows")
        .select("position")
        .whereRef("backfill", "=", "b.id")
        .where((eb) => eb.ref("due")),
    ),
  )
  .orderBy("backfill")
  .orderBy("position");

const ALL_DUE_WINDOWS = compiledOnce(() => DUE_WINDOWS);

/** The windows that may start now, oldest first: of one backfill, or of all. */
export function dueWindows(session: Session, backfill?: number): Promise<DueWindow[]> {
  return session.rows(backfill === undefined ? ALL_DUE_WINDOWS : DUE_WINDOWS.where("b.id", "=", backfill));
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
  const standingStill = db
    .selectFrom("backfills")
    .select("id")
    .where("id", "=", owner ?? null)
    .where((eb) => eb("halt", "=", "paused").or(eb.not("attended")));
  const yielded = await transaction.rows(
    db
      .updateTable("backfill_windows")
      .set({ due: true })
      .where("run", "=", open.id)
      .where(({ exists }) => exists(standingStill))
      .returning("position"),
  );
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
    const update = db.updateTable("backfill_windows").where("backfill", "=", backfill).where("position", "=", position);
    const open = await findOpenRun(transaction, code);
    const isOwn = open?.id === window.run && open.mode === window.mode;
    if (open && !isOwn && !(await makeWay(transaction, open))) {
      await transaction.rows(update.set({ waitsFor: open.id }));
      return;
    }
    const run = isOwn ? await retryRun(inside(transaction), open.id, code) : await runWindow(transaction, window, code);
    transaction.send(update.set({ run: run.id, due: false }));
    await recordStart(transaction, `backfill:${backfill}`, run);
    transaction.send(
      db.updateTable("backfills").set({ problem: null }).where("id", "=", backfill).where("problem", "is not", null),
    );
  });
}

export async function noteBackfillProblem(session: Session, id: number, problem: string): Promise<void> {
  await session.rows(db.updateTable("backfills").set({ problem }).where("id", "=", id));
}
