import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { busiestWindow } from "../../site/request-log.ts";
import type { Fleet } from "../../support/fleet.ts";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, pathsOf } from "../../support/sites.ts";
import { crawlAll } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const EVERY_SECOND = "* * * * * *";

const runsOf = async (creel: Fleet, source: string) => (await creel.api(`/runs?source=${source}`)).items;
const schedulesOf = async (creel: Fleet, source: string) => (await creel.api(`/schedules?source=${source}`)).items;

onOneSide("on a fleet", "operating", (side) => {
  test("a tick is skipped while the last run is open, and leaves a paused one paused", async () => {
    const { creel, sites } = side;
    const site = await sites.of({ "/": linksTo() });
    const domain = `/domains/${encodeURIComponent(site.url)}`;
    await creel.api(`${domain}/pause`, {});
    creel.source("overlap", crawlAll(site.url));
    const { schedule } = await creel.json(["schedule", "add", "overlap", EVERY_SECOND, "-p", "a=1"]);
    const read = () => creel.api(`/schedules/${schedule}`);
    const run = await until("a run", async () => (await read()).lastRun);
    await creel.api(`/runs/${run}/pause`, {});
    const { skipped } = await read();
    await until("a skipped tick", async () => (await read()).skipped > skipped);
    expect(await runsOf(creel, "overlap")).toMatchObject([{ state: "paused", params: { a: "1" } }]);
    expect(site.log).toEqual([]);
    await creel.api(`/runs/${run}/resume`, {});
    await creel.api(`${domain}/clear`, {});
    await until("the next run", async () => (await read()).lastRun !== run);
    expect(await creel.api(`/schedules/${schedule}/pause`, {})).toMatchObject({ paused: true, nextAt: null });
    await creel.json(["schedule", "remove", schedule]);
    expect(await schedulesOf(creel, "overlap")).toEqual([]);
  });

  test("a source's schedule keeps its pause through an edit, and goes with its file", async () => {
    const { creel, sites } = side;
    const site = await sites.of({ "/": linksTo() });
    creel.source("own", crawlAll(site.url, `schedule: "${EVERY_SECOND}"`));
    await until("a run", async () => (await runsOf(creel, "own")).length);
    await creel.api(`/schedules/${(await schedulesOf(creel, "own"))[0].schedule}/pause`, {});
    const file = creel.source("own", crawlAll(site.url, 'schedule: "*/2 * * * * *"'));
    expect((await schedulesOf(creel, "own")).at(-1)).toMatchObject({ cron: "*/2 * * * * *", paused: true });
    rmSync(file);
    await until("the schedule to go", async () => (await schedulesOf(creel, "own")).length === 0);
  });

  test("a domain that was never crawled can be slowed and paused, and wakes when cleared", async () => {
    const { creel, sites } = side;
    const site = await sites.of({ "/": linksTo(...numbered(5)), "*": linksTo() });
    const host = new URL(site.url).hostname;
    expect(await creel.json(["domains", "slow", `${site.url}/some/page?x`, "5"])).toMatchObject({
      domain: host,
      rate: 5,
    });
    await creel.crawl("slowed", crawlAll(site.url));
    expect(busiestWindow(site.log.splice(0), 5).excess).toBeLessThan(1);

    await creel.api(`/domains/${host}/pause`, { for: "1h" });
    const report = await creel.api("/runs", { source: "slowed" });
    await until("a backlog", async () => (await creel.api(`/domains/${host}`)).backlog === 1);
    await sleep(1000);
    expect(site.log).toEqual([]);
    expect(await creel.api(`/domains/${host}/clear`, {})).toMatchObject({ paused: false, slowedTo: null });
    expect((await creel.ended(report)).requests.done).toBe(6);
  });

  test("a blocked domain gets no request, and shows why they failed", async () => {
    const { creel, sites } = side;
    const site = await sites.of({ "/": linksTo() });
    const { domain } = await creel.api(`/domains/${new URL(site.url).host}/block`, { reason: "its owner asked" });
    const { run, state } = await creel.crawl("blocked", crawlAll(site.url));
    expect([state, site.log]).toEqual(["incomplete", []]);
    expect((await creel.api("/domains?active=true")).items).toContainEqual(
      expect.objectContaining({ domain, lastErrors: [expect.objectContaining({ run, cause: "operator" })] }),
    );
    await creel.api(`/domains/${domain}/clear`, {});
    expect((await creel.ended(await creel.api(`/runs/${run}/retry`, {}))).state).toBe("complete");
    expect(pathsOf(site)).toEqual(["/"]);
  });

  test.each(["WWW.Shop.Example.co.uk.", "https://shop.example.co.uk:8443/a", " *.example.co.uk"])(
    "%s stands for its registrable domain",
    async (typed) => {
      expect((await side.creel.api(`/domains/${encodeURIComponent(typed)}`)).domain).toBe("example.co.uk");
    },
  );
});
