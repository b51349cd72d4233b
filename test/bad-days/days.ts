/** Crawls a world day after day, and holds each release against the truth. */
import type { Report } from "../../libs/ledger/reports/report.ts";
import { FAULTS, type Fault } from "./faults.ts";
import type { Rig } from "./rigs.ts";
import type { World } from "./world.ts";

const BAD_DAY_SHARE = 0.3;
const LONGEST_FAULT_DAYS = 3;
const GOOD_RUNS_TO_REMOVE = 2;

export interface Day {
  fault: string | null;
  isHeld: boolean;
  /** Real removals that this day's release made. */
  removals: number;
  problems: string[];
}

export function faultsFor({ style }: World): Fault[] {
  return FAULTS.filter(({ needs }) => style.has.includes(needs));
}

/** What consumers have been given so far, and how long they have waited for each real removal. */
export class Consumer {
  #dataset = new Map<string, string>();
  readonly #goodRunsWaited = new Map<string, number>();

  constructor(private readonly world: World) {}

  /** Crawls once. The shop may change meanwhile, so a record may be as it was at either end of the crawl. */
  async crawl(isGoodDay: boolean, acceptHeld?: (report: Report) => Promise<unknown>) {
    const early = this.world.truth();
    const report: Report = await this.world.crawl();
    const late = this.world.truth();
    if (!report.release) await acceptHeld?.(report);
    const [before, now] = [this.#dataset, await this.world.released()];
    this.#dataset = now;

    const problems: string[] = [];
    for (const [id, said] of now) {
      if (
        said !== before.get(id) &&
        said !== early.get(id) &&
        said !== late.get(id) &&
        !this.#isLeftover(id, before, late)
      )
        problems.push(`a wrong record was released: ${id} says ${said}, and the truth is ${late.get(id)}`);
    }
    const removed = [...before.keys()].filter((id) => !now.has(id));
    for (const id of removed) if (late.has(id)) problems.push(`${id} was removed, and is still there`);
    if (isGoodDay) problems.push(...this.#whatIsLate(now, late));
    return { report, removals: removed.length, problems };
  }

  /** The page of a product that is withdrawn may be served still, and what it says then is not in the truth. */
  #isLeftover(id: string, before: Map<string, string>, truth: Map<string, string>): boolean {
    return before.has(id) && !truth.has(id) && this.world.leftovers().get(id) === this.#dataset.get(id);
  }

  #whatIsLate(now: Map<string, string>, truth: Map<string, string>): string[] {
    const problems = [...truth].flatMap(([id, said]) =>
      now.get(id) === said ? [] : `after a good run, ${id} says ${now.get(id)}, and the truth is ${said}`,
    );
    for (const id of this.#goodRunsWaited.keys()) if (truth.has(id) || !now.has(id)) this.#goodRunsWaited.delete(id);
    for (const id of [...now.keys()].filter((one) => !truth.has(one))) {
      const waited = (this.#goodRunsWaited.get(id) ?? 0) + 1;
      this.#goodRunsWaited.set(id, waited);
      if (waited === GOOD_RUNS_TO_REMOVE)
        problems.push(`${id} is gone, and is still released after ${waited} good runs`);
    }
    return problems;
  }
}

/** Someone looks at a held run, and releases it if the day was good. */
export async function liveThrough(rig: Rig, world: World, count: number): Promise<Day[]> {
  const { dice } = world.shop;
  const consumer = new Consumer(world);
  const days: Day[] = [];
  let [fault, lastDay]: [Fault | undefined, number] = [undefined, 0];
  await consumer.crawl(true);
  for (let day = 1; day <= count; day++) {
    const events = world.shop.passDay();
    if (day > lastDay) {
      // Records that one fault hides the day after another has cannot be told from records that were delisted.
      const possible = faultsFor(world).filter(({ isSilent }) => !(isSilent && fault));
      fault = dice.chance(BAD_DAY_SHARE) ? dice.pick(possible) : undefined;
      lastDay = fault && !fault.isSilent ? day + dice.upTo(LONGEST_FAULT_DAYS - 1) : day;
      world.suffer(fault);
    }
    const accept = ({ run }: Report) => rig.creel.api(`/runs/${run}/release`, {});
    const { report, removals, problems } = await consumer.crawl(!fault, fault ? undefined : accept);
    const failed = report.checks.filter(({ passed }) => !passed).map(({ detail }) => detail);
    const story = `${world.source}, day ${day} (${[fault?.name ?? "no fault", ...events].join("; ")})`;
    if (!fault && !report.release) console.error(`${story} was held: ${failed.join("; ")}`);
    days.push({
      fault: fault?.name ?? null,
      isHeld: !report.release,
      removals,
      problems: problems.map((problem) => `${story}: ${problem}`),
    });
  }
  return days;
}
