/** What coordinators do with schedules on their timers. */

import type { ExpressionBuilder } from "kysely";
import { nextTick } from "../../handlers/source/schedule.ts";
import { hasOnlyAdded } from "../../model/additions.ts";
import { recordStart } from "../access/audit.ts";
import { anyOf, inMs, NOW } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import { lockSource } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { findOpenRun, type NewRun, openRun } from "../runs/start-run.ts";
import type { Tables } from "../schema/tables.ts";
import { insertSchedule, type ScheduleSpec, scheduleKey } from "./schedules.ts";

const VOUCH_AFTER_MS = 1000;
const RETIRE_AFTER_MS = 5000;
/** A retired schedule keeps its pause and its due tick this long, for a coordinator that is only restarting. */
const FORGET_AFTER_MS = 600_000;

type Schedules = ExpressionBuilder<Tables, "schedules">;

function isOneOf(declared: readonly ScheduleSpec[]) {
  const keys = declared.map((spec) => scheduleKey(spec, "source"));
  return (eb: Schedules) => eb("key", "=", anyOf(keys, "uuid"));
}

function isDue(eb: Schedules) {
  return eb("nextAt", "<=", NOW).and(eb.not("paused"));
}

/**
 * Says that this coordinator has the code that declares these schedules. None ever takes away another's word: a
 * schedule retires once nobody has spoken for it for a while. A file that is broken just now keeps what it had.
 */
export async function vouchForSchedules(
  session: Session,
  declared: readonly ScheduleSpec[],
  brokenFiles: readonly string[],
): Promise<void> {
  const isDeclared = isOneOf(declared);
  const vouched = db
    .updateTable("schedules")
    .set({ seenAt: NOW, retiredAt: null })
    .where("origin", "=", "source")
    .where("seenAt", "<", inMs(-VOUCH_AFTER_MS))
    .where((eb) => isDeclared(eb).or(eb("file", "=", anyOf(brokenFiles, "text")).and("retiredAt", "is", null)));
  const known = await session.rows(
    db
      .with("vouched", () => vouched)
      .selectFrom("schedules")
      .select("key")
      .where(isDeclared),
  );
  const knownKeys = new Set(known.map(({ key }) => key));
  for (const spec of declared) {
    if (!knownKeys.has(scheduleKey(spec, "source"))) await insertSchedule(session, spec, "source");
  }
}

export async function retireSchedules(session: Session): Promise<void> {
  await session.rows(
    db
      .with("forgotten", () => db.deleteFrom("schedules").where("retiredAt", "<", inMs(-FORGET_AFTER_MS)))
      .updateTable("schedules")
      .set({ retiredAt: NOW })
      .where("origin", "=", "source")
      .where("retiredAt", "is", null)
      .where("seenAt", "<", inMs(-RETIRE_AFTER_MS)),
  );
}

export interface DueSchedule {
  id: number;
  source: string;
  params: Record<string, string>;
  guarded: boolean;
}

/** Those of the API, and of the sources' own only those in `declared`. */
export function dueSchedules(session: Session, declared: readonly ScheduleSpec[]): Promise<DueSchedule[]> {
  return session.rows(
    db
      .selectFrom("schedules")
      .select(["id", "source", "params", "guarded"])
      .where(isDue)
      .where((eb) => eb("origin", "=", "api").or(isOneOf(declared)(eb)))
      .orderBy("nextAt"),
  );
}

/** The tick and its run commit together, under the schedule's lock. Gives the run, where one was started. */
export function fireSchedule(ledger: Ledger, id: number, next: NewRun): Promise<Run | null> {
  return ledger.transaction(async (transaction) => {
    const [due] = await transaction.rows(
      db
        .selectFrom("schedules")
        .select(["cron", "timeZone", "skipped", NOW.as("now")])
        .where("id", "=", id)
        .where(isDue)
        .forUpdate()
        .skipLocked(),
    );
    if (!due) return null;
    await lockSource(transaction, next.settings.name);
    // A reparse asks the site nothing, so it does not stand in for the tick: `openRun` refuses, and the tick stays due.
    const open = await findOpenRun(transaction, next);
    const isCrawling = open?.mode === "crawl" && !hasOnlyAdded(open);
    const run = isCrawling ? null : await openRun(transaction, next);
    if (run) await recordStart(transaction, `schedule:${id}`, run);
    await transaction.rows(
      db
        .updateTable("schedules")
        .set({ nextAt: nextTick(due, due.now), lastTickAt: NOW, problem: null })
        .set(run ? { lastRun: run.id, skipped: 0 } : { skipped: due.skipped + 1 })
        .where("id", "=", id),
    );
    return run;
  });
}

export async function noteScheduleProblem(session: Session, id: number, problem: string): Promise<void> {
  await session.rows(db.updateTable("schedules").set({ problem }).where("id", "=", id).where(isDue));
}
