/** Schedules, as the API lists and changes them. */

import { z } from "zod";
import type { SourceFile } from "../../handlers/source/home.ts";
import { nextTick, type Timetable } from "../../handlers/source/schedule.ts";
import { digest } from "../../util/digest.ts";
import { ConflictError, NotFoundError } from "../../util/errors.ts";
import { canonicalJson } from "../../util/json.ts";
import { isoTime, ledgerNow } from "../db/clock.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import { rememberSource } from "../runs/start-run.ts";

export const scheduleSchema = z.object({
  schedule: z.string(),
  source: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  params: z.record(z.string(), z.string()),
  origin: z.enum(["source", "api"]),
  paused: z.boolean(),
  nextAt: z.string().nullable(),
  lastTickAt: z.string().nullable(),
  lastRun: z.string().nullable().describe("The run that it started last"),
  skipped: z.number().describe("Ticks since then that found a run of its params still open"),
  problem: z.string().nullable().describe("Why the tick that is due cannot fire"),
});

export type Schedule = z.output<typeof scheduleSchema>;

export interface ScheduleSpec extends Timetable, SourceFile {
  source: string;
  guarded?: boolean;
  params: Record<string, string>;
}

export function scheduleKey({ source, cron, timeZone, params }: ScheduleSpec, origin: Schedule["origin"]): string {
  return digest(canonicalJson([origin, source, cron, timeZone, params]));
}

function selectSchedules(session: Session, condition: Query, limit: number | null) {
  return session.rows(sql<Schedule>`
    select id::text as schedule, source, cron, time_zone, params, origin, paused,
      ${isoTime(sql`case when not paused then next_at end`)} as next_at, ${isoTime(sql`last_tick_at`)} as last_tick_at,
      last_run::text, skipped, problem
    from schedules where retired_at is null and ${condition} order by id limit ${limit}`);
}

export function listSchedules(
  session: Session,
  { source, after = 0 }: { source?: string | undefined; after?: number | undefined },
  limit: number | null,
): Promise<Schedule[]> {
  return selectSchedules(session, sql`source = coalesce(${source ?? null}::text, source) and id > ${after}`, limit);
}

export async function getSchedule(session: Session, id: number): Promise<Schedule> {
  const [schedule] = await selectSchedules(session, sql`id = ${id}`, 1);
  if (!schedule) throw new NotFoundError(`There is no schedule ${id}`);
  return schedule;
}

/** Gives the same schedule where there is one. A source's own takes over the pause of the one that it follows. */
export async function insertSchedule(
  session: Session,
  spec: ScheduleSpec,
  origin: Schedule["origin"],
): Promise<Started> {
  const { source, file, cron, timeZone, params } = spec;
  const [schedule] = await session.rows(sql<Started>`
    insert into schedules (key, source, file, cron, time_zone, params, guarded, origin, next_at, paused)
    values (${scheduleKey(spec, origin)}, ${source}, ${file}, ${cron}, ${timeZone}, ${JSON.stringify(params)},
      ${spec.guarded ?? false}, ${origin}, ${nextTick(spec, await ledgerNow(session))}, ${origin === "source"} and coalesce((
        select paused from schedules where source = ${source} and origin = 'source' order by seen_at desc limit 1), false))
    on conflict (key) do update set file = excluded.file returning id, xmax = 0 as is_new`);
  if (!schedule) throw new Error("The ledger returned no id for a schedule");
  return schedule;
}

export function addSchedule(starter: Starter, spec: ScheduleSpec): Promise<Started> {
  return starter.transaction(async (transaction) => {
    const schedule = await insertSchedule(transaction, spec, "api");
    await rememberSource(transaction, spec.source, spec);
    return schedule;
  });
}

export async function removeSchedule(session: Session, id: number): Promise<Schedule> {
  const schedule = await getSchedule(session, id);
  if (schedule.origin === "source") {
    throw new ConflictError(
      `Schedule ${id} is written in the source ${schedule.source}. Remove its "schedule" field, or pause it`,
    );
  }
  await session.rows(sql`delete from schedules where id = ${id}`);
  return schedule;
}

/** Ticks that passed during a pause are not made up for. */
export async function setSchedulePaused(session: Session, id: number, paused: boolean): Promise<Schedule> {
  const next = nextTick(await getSchedule(session, id), await ledgerNow(session));
  await session.rows(sql`
    update schedules set paused = ${paused}, next_at = ${next}, problem = null where id = ${id} and paused <> ${paused}`);
  return getSchedule(session, id);
}
