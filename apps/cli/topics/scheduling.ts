import { JSON_OUTPUT, PARAM, SOURCE, wholeNumber } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const schedules = () => import("../commands/schedules.ts");
const backfills = () => import("../commands/backfills.ts");

const DETACH = ["--detach", "leave it to the coordinator, without following it"] as const;

export function scheduleCommands({ family }: CommandSet): void {
  const example = 'creel schedule add shop "0 3 * * *" --time-zone Europe/Paris';
  const { command } = family("schedule", "list, add, remove and pause schedules", example, "list");
  command("list", "list schedules (the default)", "creel schedule list shop", async () => (await schedules()).list)
    .argument("[source]", SOURCE[1])
    .option(...JSON_OUTPUT);
  command("add", "run a source on a cron expression", example, async () => (await schedules()).add)
    .argument(...SOURCE)
    .argument("<cron>", "five fields, or six with seconds first, in quotes")
    .option("--time-zone <zone>", "such as Europe/Paris (default: UTC)")
    .option(...PARAM)
    .option(...JSON_OUTPUT);
  for (const [name, summary] of [
    ["remove", "remove a schedule"],
    ["pause", "pause a schedule; the runs that it misses are not made up"],
    ["resume", "resume a paused schedule"],
  ] as const) {
    command(name, summary, `creel schedule ${name} 3`, async () => (await schedules())[name])
      .argument("<schedule>", "its number in the list")
      .option(...JSON_OUTPUT);
  }
}

export function backfillCommands({ family }: CommandSet): void {
  const example = "creel backfill news.ts --from 2026-01-01 --to 2026-02-01 --step 1d";
  const { command } = family("backfill", "run a source over a range of dates, window by window", example, "start");
  command(
    "start",
    "start or resume a backfill, and follow it (the default)",
    example,
    async () => (await backfills()).start,
  )
    .argument(...SOURCE)
    .option("--from <time>", "where the first window begins; UTC unless it has an offset")
    .option("--to <time>", "where the last window ends")
    .option("--step <length>", "of a window, such as 6h, 1d or 2w")
    .option(...PARAM)
    .option("--at <time>", "begin then, in place of now")
    .option("--parallel <windows>", "how many run at once (default: 4)", wholeNumber)
    .option("--allow-empty", "a window needs no records to be complete")
    .option("--reparse", "parse the stored runs again with today's code, with no network")
    .option(...DETACH)
    .option(...JSON_OUTPUT);
  command("list", "list backfills, newest first", "creel backfill list news", async () => (await backfills()).list)
    .argument("[source]", SOURCE[1])
    .option(...JSON_OUTPUT);
  for (const [name, summary] of [
    ["status", "show each window of a backfill"],
    ["pause", "pause a backfill and its open runs"],
    ["resume", "resume a backfill, and follow it"],
    ["cancel", "end a backfill and its open runs"],
    ["retry", "run the incomplete and cancelled windows again, and follow them"],
  ] as const) {
    const added = command(name, summary, `creel backfill ${name} 3`, async () => (await backfills())[name])
      .argument("<backfill>", "its number in the list")
      .option(...JSON_OUTPUT);
    if (name === "resume" || name === "retry") added.option(...DETACH);
  }
}
