import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Sites } from "../support/sites.ts";
import { IS_THOROUGH } from "../support/thorough.ts";
import { Consumer, faultsFor, liveThrough } from "./days.ts";
import { FAULTS } from "./faults.ts";
import { RIGS, type Rig } from "./rigs.ts";
import { STYLES } from "./styles.ts";
import { World } from "./world.ts";

const sites = new Sites();
afterAll(() => sites.close());

function withRig(open: () => Promise<Rig>): { rig: Rig } {
  const side = {} as { rig: Rig };
  beforeAll(async () => {
    side.rig = await open();
  });
  afterAll(() => side.rig?.close());
  return side;
}

// Its sites and its Creel share one thread, which gets little of a busy machine.
describe("embedded", { timeout: 600_000 }, () => {
  const side = withRig(RIGS.embedded);
  /** Each fault strikes one of the sources that it can, in turn. */
  const styleOf = (fault) => {
    const open = STYLES.filter(({ has }) => has.includes(fault.needs));
    return open[FAULTS.indexOf(fault) % open.length];
  };

  test.concurrent.each(STYLES)("no fault reaches the consumers of $name", async (style) => {
    const world = await World.open(side.rig, sites, style, `each-${style.name}`);
    const consumer = new Consumer(world);
    await consumer.crawl(true);
    for (const fault of faultsFor(world).filter((one) => styleOf(one) === style)) {
      world.suffer(fault);
      expect((await consumer.crawl(false)).problems, fault.name).toEqual([]);
      world.suffer();
      expect(await consumer.crawl(true), `after ${fault.name}`).toMatchObject({
        problems: [],
        report: { state: "complete" },
      });
    }
  });

  test.concurrent("what stays lost for three runs and seven days is removed", async () => {
    const world = await World.open(side.rig, sites, STYLES[0], "week");
    world.shop.products.splice(12);
    await world.crawl();
    world.suffer({ draw: () => (address) => (address.sku === "A-64" ? { body: "" } : undefined) });
    const kept = [];
    for (let day = 0; day < 9; day++) kept.push((await world.crawl()).records.unconfirmed);
    expect(kept).toEqual([1, 1, 1, 1, 1, 1, 1, 0, 0]);
    expect([...(await world.released()).keys()]).not.toContain("A-64");
  });
});

describe("on a fleet", () => {
  const side = withRig(RIGS.fleet);

  test.concurrent.each(IS_THOROUGH ? STYLES : STYLES.slice(0, 2))(
    "$name comes through seeded days of change and faults",
    async (style) => {
      const days = await liveThrough(side.rig, await World.open(side.rig, sites, style, `days-${style.name}`), 4);
      expect(days.flatMap(({ problems }) => problems)).toEqual([]);
      expect(days.filter(({ fault, isHeld }) => isHeld && !fault)).toEqual([]);
    },
  );
});
