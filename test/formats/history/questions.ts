/** What the fixture's maker asks the released Creel, and the test asks today's. */
import { type Fleet, TOKEN } from "../../support/fleet.ts";
import { SITE } from "./shop.ts";

export const VIEWS = ["released_records", "latest_records", "record_changes", "run_history"];

const SHOP_RUNS = [1, 2, 3, 4, 5, 6, 7, 8];
const NEWS_RUNS = [9, 10, 11];
export const INTERRUPTED_RUN = "12";

const COMMANDS = [
  "export shop",
  "export shop --latest --format csv --kind product",
  "export shop --format chunks --since 3",
  "changes shop --json",
  "changes shop --since 1 --json",
  "failures shop --run 5 --json",
  "status shop --run 5 --json",
  "why shop 3 --run 4 --json",
  "runs news --json",
  "search shop kettle --json",
  "backfill status 1 --json",
  "schedule list --json",
];

const CALLS = [
  ...[...SHOP_RUNS, ...NEWS_RUNS].flatMap((run) =>
    ["", "/settings", "/failures", "/failures/groups", "/pages/export"].map((part) => `/runs/${run}${part}`),
  ),
  ...SHOP_RUNS.flatMap((run) => [
    ...[`changes?run=${run}`, `changes/export?of=${run}`, `changes/export?since=${run}`, `revisions?since=${run}`].map(
      (part) => `/sources/shop/${part}`,
    ),
    ...["4", "6", `${SITE}/old/5`].map((subject) => `/runs/${run}/why?subject=${subject}`),
  ]),
  ...["", "latest=true"].flatMap((latest) => [
    ...["shop/export", "shop/records", "news/export"].map((part) => `/sources/${part}?${latest}`),
    ...[2, 3, 4, 5, 6].map((id) => `/sources/shop/record?kind=product&id=${id}&${latest}`),
  ]),
  `/responses/latest?url=${SITE}/p/7`,
  "/backfills",
];

/** JSON, and JSON Lines, as values. */
function parsed(text: string): unknown[] {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => (/^[[{]/.test(line) ? JSON.parse(line) : line));
}

/** By question: the exit status or HTTP status, and then the lines of the answer. */
export async function askAll(creel: Fleet): Promise<Record<string, unknown[]>> {
  const answers: Record<string, unknown[]> = {};
  for (const command of COMMANDS) {
    const { status, stdout } = await creel.run(...command.split(" "));
    answers[`creel ${command}`] = [status, ...parsed(stdout)];
  }
  for (const path of CALLS) {
    const response = await fetch(`${creel.env.CREEL_COORDINATOR_URL}/v1${path}`, {
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    answers[`GET ${path}`] = [response.status, ...parsed(await response.text())];
  }
  return answers;
}

/** Each row is one JSON object, and each view begins with its columns' names and types. */
export async function readViews(
  select: (text: string) => Promise<{ line: unknown }[]>,
): Promise<Record<string, unknown[]>> {
  const answers: Record<string, unknown[]> = {};
  await select("set time zone 'UTC'");
  for (const view of VIEWS) {
    const columns = await select(`select attname || ' ' || atttypid::regtype as line from pg_attribute
      where attrelid = '${view}'::regclass and attnum > 0 order by attnum`);
    const rows = await select(`select to_jsonb(v) as line from ${view} v order by to_jsonb(v)::text collate "C"`);
    answers[`select * from ${view}`] = [...columns, ...rows].map(({ line }) => line);
  }
  return answers;
}
