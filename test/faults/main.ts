/** The long fault suite: `npm run faults -- --seed N --faults N`. */
import { Command } from "commander";
import pMap from "p-map";
import { wholeNumber } from "../../apps/cli/arguments.ts";
import { EMBEDDED_KINDS, FLEET_KINDS, type Kind } from "./kinds.ts";
import { OUTAGE_KINDS } from "./outage-kinds.ts";
import type { Rig } from "./rigs.ts";
import { drawFaults, endureEmbedded, endureOnFleet, type Outcome } from "./suite.ts";

const EMBEDDED_SHARE = 0.4;
/** Crawls mostly wait, so several fit side by side on two cores. */
const AT_ONCE = { embedded: 2, fleet: 3 };
const FAULTS_A_CRAWL = { embedded: EMBEDDED_KINDS.length, fleet: FLEET_KINDS.length + OUTAGE_KINDS.length };
/** A third page that kills its parser would rightly pause the run. */
const MOST_FATAL = 2;

function intoCrawls<On extends Rig>(faults: Kind<On>[], size: number): Kind<On>[][] {
  const crawls: Kind<On>[][] = [];
  for (const fault of faults) {
    const last = crawls.at(-1);
    if (last && last.length < size && [...last, fault].filter(({ isFatal }) => isFatal).length <= MOST_FATAL)
      last.push(fault);
    else crawls.push([fault]);
  }
  return crawls;
}

function tableOf(outcomes: Outcome[]): object {
  const recoveries = new Map<string, number[]>();
  for (const { side, faults } of outcomes) {
    for (const { name, recoveryMs } of faults)
      recoveries.set(`${side}: ${name}`, [...(recoveries.get(`${side}: ${name}`) ?? []), recoveryMs]);
  }
  const rows = [...recoveries].toSorted(([a], [b]) => a.localeCompare(b));
  return Object.fromEntries(
    rows.map(([kind, times]) => [
      kind,
      { faults: times.length, "slowest recovery, s": Math.round(Math.max(...times) / 100) / 10 },
    ]),
  );
}

function announce(outcome: Outcome): Outcome {
  const { side, faults, problems } = outcome;
  console.error(
    [`A crawl ended (${side}): ${faults.length} faults, ${problems.length} problems`, ...problems].join("\n"),
  );
  return outcome;
}

const { seed, faults, only } = new Command("npm run faults --")
  .option("--seed <N>", "fixes the shop, and the faults' order and delays", wholeNumber, 1)
  .option("--faults <N>", "how many to inject", wholeNumber, 200)
  .option("--only <PATTERN>", "only a fleet's faults whose names match", (pattern) => new RegExp(pattern))
  .parse()
  .opts<{ seed: number; faults: number; only?: RegExp }>();

const fleetKinds = [...FLEET_KINDS, ...OUTAGE_KINDS].filter(({ name }) => only?.test(name) ?? true);
if (fleetKinds.length === 0) throw new Error(`No fault's name matches ${only}`);
const embeddedFaults = only ? 0 : Math.round(faults * EMBEDDED_SHARE);
const firstStarts = Math.ceil(embeddedFaults / (FAULTS_A_CRAWL.embedded + 1));
const embeddedCrawls = intoCrawls(
  drawFaults(EMBEDDED_KINDS, embeddedFaults - firstStarts, seed),
  FAULTS_A_CRAWL.embedded,
);
const fleetFaults = faults - embeddedCrawls.flat().length - embeddedCrawls.length;
const fleetCrawls = intoCrawls(drawFaults(fleetKinds, fleetFaults, seed), FAULTS_A_CRAWL.fleet);
const outcomes = await Promise.all([
  pMap(embeddedCrawls, (kinds, index) => endureEmbedded(kinds, seed + index).then(announce), {
    concurrency: AT_ONCE.embedded,
  }),
  pMap(fleetCrawls, (kinds, index) => endureOnFleet(kinds, seed + index).then(announce), {
    concurrency: AT_ONCE.fleet,
  }),
]).then((sides) => sides.flat());

const total = (of: (outcome: Outcome) => number): number => outcomes.reduce((sum, outcome) => sum + of(outcome), 0);
const problems = total((outcome) => outcome.problems.length);
console.table(tableOf(outcomes));
console.log(`Seed ${seed}: ${total((outcome) => outcome.faults.length)} faults in ${outcomes.length} crawls
${total(({ records }) => records)} records checked, ${total(({ refetches }) => refetches)} requests made again
At most ${Math.max(...outcomes.map(({ rateExcess }) => rateExcess)).toFixed(2)} requests past the rate limit, by the site's clock
${problems === 0 ? "Nothing was lost" : `${problems} problems`}`);
process.exitCode = problems === 0 ? 0 : 1;
