/** The long trial of releases: `npm run bad-days -- --seed N --days N`. */
import { Command } from "commander";
import pMap from "p-map";
import { wholeNumber } from "../../apps/cli/arguments.ts";
import { Sites } from "../support/sites.ts";
import { type Day, liveThrough } from "./days.ts";
import { RIGS } from "./rigs.ts";
import { STYLES } from "./styles.ts";
import { World } from "./world.ts";

const MOST_GOOD_DAYS_HELD = 0.02;

const { seed, days: wanted } = new Command("npm run bad-days --")
  .option("--seed <N>", "fixes the shops, their changes and their faults", wholeNumber, 1)
  .option("--days <N>", "how many in all, shared among five sources on each side", wholeNumber, 1000)
  .parse()
  .opts<{ seed: number; days: number }>();

const sites = new Sites();
const daysEach = Math.ceil(wanted / STYLES.length / Object.keys(RIGS).length);
const days: Day[] = [];
for (const [side, open] of Object.entries(RIGS)) {
  const rig = await open();
  try {
    const lived = await pMap(STYLES, async (style) =>
      liveThrough(rig, await World.open(rig, sites, style, `${side}-${style.name}-${seed}`), daysEach),
    );
    days.push(...lived.flat());
  } finally {
    await rig.close();
  }
}
await sites.close();

const table: Record<string, { days: number; held: number; problems: number }> = {};
for (const { fault, isHeld, problems } of days.toSorted((a, b) => (a.fault ?? "").localeCompare(b.fault ?? ""))) {
  const row = table[fault ?? "no fault"] ?? { days: 0, held: 0, problems: 0 };
  table[fault ?? "no fault"] = {
    days: row.days + 1,
    held: row.held + Number(isHeld),
    problems: row.problems + problems.length,
  };
}
console.table(table);
const problems = days.flatMap((day) => day.problems);
const good = table["no fault"] ?? { days: 0, held: 0 };
for (const problem of problems) console.log(problem);
console.log(`Seed ${seed}: ${days.length} days, ${days.length - good.days} of them bad
${good.held} of ${good.days} good days were held, and ${days.reduce((sum, { removals }) => sum + removals, 0)} records were removed
${problems.length === 0 ? "No wrong record was released or removed, and every real removal came within two good runs" : `${problems.length} problems`}`);
process.exitCode = problems.length === 0 && good.held < good.days * MOST_GOOD_DAYS_HELD ? 0 : 1;
