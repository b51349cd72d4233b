/** What coordinators do with schedules on their timers. */

import { nextTick, type Timetable } from "../../handlers/source/schedule.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { lockSource } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { findOpenRun, type NewRun, openRun } from "../runs/start-run.ts";
import { insertSchedule, type ScheduleSpec, scheduleKey } from "./schedules.ts";

const VOUCH_AFTER = sql`interval '1 second'`;
const RETIRE_AFTER = sql`interval '5 seconds'`;
/** A retired schedule keeps its pause and its due tick this long, for a coordinator that is only restarting. */
const FORGET_AFTER = sql`interval '10 minutes'`;

/**
 * Says that this coordinator has the code that declares these schedules. None ever takes away another's word: a
 * schedule retires once nobody has spoken for it for a while. A file that is broken just now keeps what it had.
 */
export async function vouchForSchedules(
  session: Session,
  declared: readonly ScheduleSpec[],
  brokenFiles: readonly string[],
): Promise<void> {
  const keys = declared.map((spec) => scheduleKey(spec, "source"));
  const known = await session.rows(sql<{ key: string }>`
    with vouched as (
      update schedules set seen_at = now(), retired_at = null
      where origin = 'source' and seen_at < now() - ${VOUCH_AFTER}
        and (key = any(${keys}) or file = any(${brokenFiles}) and retired_at is null)
    )
    select key from schedules where key = any(${keys})`);
  const knownKeys = new Set(known.map(({ key }) => key));
  for (const spec of declared) {
    if (!knownKeys.has(scheduleKey(spec, "source"))) await insertSchedule(session, spec, "source");
  }
}

export async function retireSchedules(session: Session): Promise<void> {
  await session.rows(sql`
    with forgotten as (delete from schedules where retired_at < now() - ${FORGET_AFTER})
    update schedules set retired_at = now() where origin = 'source' and retired_at is null and seen_at < now() - ${RETIRE_AFTER}`);
}

const IS_DUE = sql`next_at <= now() and not paused`;

export interface DueSchedule {
  id: number;
  source: string;
  params: Record<string, string>;
  guarded: boolean;
  origin: "source" | "api";
}

/** Those of the API, and of the sources' own only those in `declared`. */
export function dueSchedules(session: Session, declared: readonly ScheduleSpec[]): Promise<DueSchedule[]> {
  const keys = declared.map((spec) => scheduleKey(spec, "source"));
  return session.rows(sql<DueSchedule>`
    select id, source, params, guarded, origin from schedules where ${IS_DUE} and (origin = 'api' or key = any(${keys})) order by next_at`);
}

/** The tick and its run commit together, under the schedule's lock. Gives the run, where one was started. */
export function fireSchedule(ledger: Ledger, id: number, next: NewRun): Promise<Run | null> {
  return ledger.transaction(async (transaction) => {
    const [due] = await transaction.rows(sql<Timetable & { now: Date }>`
      select cron, time_zone, now() from schedules where id = ${id} and ${IS_DUE} for update skip locked`);
    if (!due) return null;
    await lockSource(transaction, next.settings.name);
    // A reparse asks the site nothing, so it does not stand in for the tick: `openRun` refuses, and the tick stays due.
    const isCrawling = (await findOpenRun(transaction, next))?.mode === "crawl";
    const run = isCrawling ? null : await openRun(transaction, next);
    await transaction.rows(sql`
      update schedules set next_at = ${nextTick(due, due.now)}, last_tick_at = now(), problem = null,
        ${run ? sql`last_run = ${run.id}, skipped = 0` : sql`skipped = skipped + 1`}
      where id = ${id}`);
    return run;
  });
}

export async function noteScheduleProblem(session: Session, id: number, problem: string): Promise<void> {
  await session.rows(sql`update schedules set problem = ${problem} where id = ${id} and ${IS_DUE}`);
}
