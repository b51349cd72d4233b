import { allOf } from "../../../libs/control/api/paging.ts";
import type { Schedule } from "../../../libs/ledger/schedules/schedules.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { printList, shortTime, type Table } from "../listing.ts";
import type { Session } from "../session.ts";
import { paramsText, print, printJson } from "../terminal.ts";
import type { JsonOption } from "./options.ts";

const TABLE: Table<Schedule> = {
  headings: ["schedule", "source", "cron", "zone", "from", "next", "last run", "params", "note"],
  row: ({ schedule, source, cron, timeZone, origin, paused, nextAt, lastRun, params, problem, skipped }) => [
    schedule,
    source,
    cron,
    timeZone,
    origin,
    paused ? "paused" : shortTime(nextAt),
    lastRun ?? "",
    paramsText(params),
    problem ?? (skipped > 0 ? `${skipped} tick(s) skipped for an open run` : ""),
  ],
  whenEmpty: 'There are no schedules. Add one with "creel schedule add", or give a source a "schedule" field',
};

export async function list(session: Session, argument: string | undefined, { json }: JsonOption): Promise<ExitStatus> {
  const source = argument === undefined ? undefined : (await session.source(argument)).name;
  const mayHaveAny = session.hasData || session.settings.CREEL_SOURCES;
  const items = mayHaveAny ? allOf((cursor) => session.call("listSchedules", { source, cursor })) : [];
  return printList(session, items, TABLE, json);
}

export async function add(
  session: Session,
  argument: string,
  cron: string,
  { timeZone, param, json }: JsonOption & { timeZone?: string; param?: Record<string, string> },
): Promise<ExitStatus> {
  const source = await session.source(argument);
  await session.prepare(source);
  const params = { ...source.params, ...param };
  const schedule = await session.call("addSchedule", { source: source.name, cron, timeZone, params });
  if (!session.isFleet) session.screen.say('Schedules fire only while "creel coordinator" runs');
  return printList(session, [schedule], TABLE, json);
}

export async function remove(session: Session, schedule: string, { json }: JsonOption): Promise<ExitStatus> {
  const removed = await session.call("removeSchedule", { schedule });
  await (json ? printJson(removed) : print(`Removed schedule ${schedule} of ${removed.source}`));
  return EXIT.ok;
}

export async function pause(session: Session, schedule: string, { json }: JsonOption): Promise<ExitStatus> {
  return printList(session, [await session.call("pauseSchedule", { schedule })], TABLE, json);
}

export async function resume(session: Session, schedule: string, { json }: JsonOption): Promise<ExitStatus> {
  return printList(session, [await session.call("resumeSchedule", { schedule })], TABLE, json);
}
