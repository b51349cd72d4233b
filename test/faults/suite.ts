import { inspect } from "node:util";
import { busiestWindow } from "../site/request-log.ts";
import { seededFraction } from "../site/seeded.ts";
import { problemsIn } from "./checks.ts";
import { Crawl } from "./crawl.ts";
import { FIRST_START, type Kind } from "./kinds.ts";
import { EmbeddedRig, FleetRig, type Rig } from "./rigs.ts";
import { POLITENESS } from "./source.ts";

const LOG_TAIL_CHARS = 600;

/** What came of one crawl and its faults. */
export interface Outcome {
  side: "embedded" | "fleet";
  /** Those that struck while there was work left, and from which the crawl recovered. */
  faults: { name: string; recoveryMs: number }[];
  problems: string[];
  records: number;
  refetches: number;
  /** Requests past rate × T + 1, in the site's busiest T seconds. */
  rateExcess: number;
}

/** `count` faults in a seeded order, in which no kind comes again before all have come. */
export function drawFaults<Item extends { name: string }>(kinds: Item[], count: number, seed: number): Item[] {
  const shuffled = (round: number) =>
    kinds.toSorted((a, b) => seededFraction(seed, round, a.name) - seededFraction(seed, round, b.name));
  return Array.from({ length: Math.ceil(count / kinds.length) }, (_, round) => shuffled(round))
    .flat()
    .slice(0, count);
}

async function endure<On extends Rig>(side: Outcome["side"], rig: On, kinds: Kind<On>[], seed: number) {
  const outcome: Outcome = { side, faults: [], problems: [], records: 0, refetches: 0, rateExcess: 0 };
  let [crawl, step]: [Crawl<On> | undefined, string] = [undefined, "the start"];
  try {
    crawl = await Crawl.begin(rig, "shop", seed);
    for (const { name, strike } of kinds) {
      step = name;
      if (name !== FIRST_START.name) await crawl.aim();
      crawl.noteStrike(name);
      await strike(crawl);
      outcome.faults.push({ name, recoveryMs: await crawl.recover() });
      for (const output of rig.processes.flatMap(({ crashes }) => crashes.splice(0)))
        outcome.problems.push(`${name}: a process died, saying: ${output.slice(-LOG_TAIL_CHARS)}`);
    }
    step = "the end";
    const evidence = await crawl.finish();
    const { log, records } = evidence;
    outcome.problems.push(...problemsIn(evidence));
    outcome.records = records.length;
    outcome.refetches = log.length - new Set(log.map(({ path }) => path)).size;
    outcome.rateExcess = busiestWindow(log, POLITENESS.rate).excess;
  } catch (error) {
    const logs = rig.processes.map(({ running }) => running.stderr.slice(-LOG_TAIL_CHARS));
    outcome.problems.push([`${step}: ${inspect(error)}`, ...logs].join("\n"));
  } finally {
    await rig.close();
    await crawl?.close();
  }
  return outcome;
}

/** Each embedded crawl has a new data directory, and so a first start to be killed in. */
export function endureEmbedded(kinds: Kind<EmbeddedRig>[], seed: number): Promise<Outcome> {
  return endure("embedded", new EmbeddedRig(), [FIRST_START, ...kinds], seed);
}

export async function endureOnFleet(kinds: Kind<FleetRig>[], seed: number): Promise<Outcome> {
  return endure("fleet", await FleetRig.start(), kinds, seed);
}

/** Deals faults out to `count` crawls, as evenly as can be. */
export function deal<Item>(faults: Item[], count: number): Item[][] {
  return Array.from({ length: count }, (_, hand) => faults.filter((_, index) => index % count === hand));
}
