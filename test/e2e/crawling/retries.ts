import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { latch } from "../../support/latch.ts";
import { onBothSides, type Side } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, type Route } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";
import { days, windowedSource } from "../../support/windows.ts";

const items = (...ids: string[]) => JSON.stringify(ids.map((id) => ({ id, price: 1 })));
const REJECTED = JSON.stringify([{ id: "b", price: "database error" }]);

/** A page whose ETag stays the same whatever its body is. */
const stuck =
  (body: () => string): Route =>
  ({ request }) =>
    request.headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body: body() };

function itemSource(url: string, { refresh = "always", kind = "", more = "" } = {}): string {
  const start = ["/a", "/b"].map((path) => ({ url: url + path, refresh }));
  return `start: ${JSON.stringify(start)}, ${FAST}, retries: 0, ${more}
    records: { item: { key: "id", schema: z.object({ id: z.string(), price: z.number() }), ${kind} } },
    handlers: { parse(page, { emit }) { for (const item of page.json()) emit("item", item); } }`;
}

function retries(side: Side) {
  const retry = async ({ run }) => side.creel.ended(await side.creel.api(`/runs/${run}/retry`, {}));
  const ids = async (source: string) => (await side.creel.records(source)).map(({ id }) => id);

  test.each([
    ["threw", "database error", "always"],
    ["rejected", REJECTED, "never"],
    ["half-rejected", JSON.stringify([{ id: "junk", price: 0 }, { id: "b" }]), "1h"],
  ])("retry asks the site again for a page that %s", async (name, bad, refresh) => {
    let body = bad;
    const site = await side.sites.of({ "/a": items("a"), "/b": stuck(() => body) });
    const first = await side.creel.crawl(name, itemSource(site.url, { refresh }));
    const second = await retry(first);
    expect(second.state).toBe("incomplete");
    body = items("b");
    expect(await retry(second)).toMatchObject({ state: "complete", records: { added: 2, rejected: 0 } });
    expect(pathsOf(site).sort()).toEqual(["/a", "/b", "/b", "/b"]);
    expect(await ids(name)).toEqual(["a", "b"]);
  });

  test.each(["always", "never"])("the next run does not reuse a bad page, with refresh %s", async (refresh) => {
    let body = REJECTED;
    const name = `next-${refresh}`;
    const site = await side.sites.of({ "/a": stuck(() => items("a")), "/b": stuck(() => body) });
    await side.creel.crawl(name, itemSource(site.url, { refresh }));
    await side.creel.crawl(name);
    const replayed = await side.creel.ended(await side.creel.api(`/sources/${name}/reparse`, {}));
    expect(replayed).toMatchObject({ requests: { failed: 0 }, records: { rejected: 1 }, network: { fromStore: 2 } });
    body = items("b");
    expect(await side.creel.crawl(name)).toMatchObject({ state: "complete", network: { fetched: 1 } });
  });

  test("new code gets one try at the stored page, and then the site is asked", async () => {
    const routes = { "/a": items("a"), "/b": "database error" };
    const site = await side.sites.of(routes);
    const first = await side.creel.crawl("edited", itemSource(site.url));
    routes["/b"] = items("b");
    // A crawl of other params in between does not take that try away.
    await side.creel.crawl("edited", undefined, { other: "params" });
    site.log.splice(0);
    side.creel.source("edited", itemSource(site.url, { more: 'description: "second",' }));
    const second = await retry(first);
    expect([second.state, pathsOf(site)]).toEqual(["incomplete", []]);
    side.creel.source("edited", itemSource(site.url, { more: 'description: "third",' }));
    expect([(await retry(second)).state, pathsOf(site)]).toEqual(["complete", ["/b"]]);
  });

  test("a run that a check held is crawled afresh, tolerated failures or not, and readers are told", async () => {
    const { creel } = side;
    const routes: Record<string, Route> = { "/a": items("a", "z"), "/b": items("b") };
    const site = await side.sites.of(routes);
    const source = (refresh: string) =>
      itemSource(site.url, { refresh, kind: "expect: { min: 2 }", more: "expect: { maxFailed: 0.5 }," });
    const good = await creel.crawl("held", source("always"));
    let body = "[]";
    Object.assign(routes, { "/a": stuck(() => body), "/b": { status: 500 } });
    const held = await creel.crawl("held");
    expect(held).toMatchObject({ state: "incomplete", requests: { failed: 1 } });
    expect((await creel.run("changes", "held")).stderr).toContain(
      `The latest run, ${held.run}, is incomplete and is not released. This shows the earlier release of run ${good.run}`,
    );
    await expect(creel.api(`/runs/${good.run}/release`, {})).rejects.toThrow(`run ${held.run} has come after it`);
    body = items("a", "y");
    expect(await retry(held)).toMatchObject({ state: "complete", reuses: null, records: { added: 1 } });
    await retry((await creel.api("/sources/held")).latestRun);
    routes["/b"] = items("b");
    await retry((await creel.api("/sources/held")).latestRun);
    expect((await creel.run("retry", "held")).stderr).toContain("Nothing to retry");
  });

  test("pages behind a list that failed count as linked once a retry has mended it", async () => {
    const routes: Record<string, Route> = { "/": linksTo("/list", "/other"), "/list": linksTo("/item"), "*": "page" };
    const site = await side.sites.of(routes);
    await side.creel.crawl("behind", crawlAll(`${site.url}/`, "retries: 0, expect: { maxFailed: 0.5 }"));
    routes["/list"] = { status: 500 };
    const failed = await side.creel.crawl("behind");
    routes["/list"] = linksTo("/item");
    expect(await retry(failed)).toMatchObject({
      state: "complete",
      requests: { failed: 0 },
      records: { unchanged: 4, unlinked: 0, unconfirmed: 0 },
    });
  });

  test("the run after one that a check held does not reuse its pages", async () => {
    const routes = { "/a": "[]", "/b": "[]" };
    const site = await side.sites.of(routes);
    expect((await side.creel.crawl("empty", itemSource(site.url, { refresh: "never" }))).state).toBe("incomplete");
    routes["/a"] = items("a");
    expect((await side.creel.crawl("empty")).state).toBe("complete");
  });

  test("any source can be tuned for a run, which its retry and reparse keep to", async () => {
    const { creel } = side;
    const routes: Record<string, Route> = {
      "/": linksTo(...numbered(3)),
      "/p/1": { status: 500 },
      "*": linksTo("/deep"),
    };
    const site = await side.sites.of(routes);
    creel.source("tuned", crawlAll(`${site.url}/`, "retries: 0"));
    await expect(creel.crawl("tuned", undefined, { maxPages: "2" })).rejects.toThrow(/400.*--max-pages/);
    const first = await creel.json("run tuned --max-depth 1 --max-pages 9 --rate 500 --concurrency 2".split(" "), 3);
    expect(await creel.api(`/runs/${first.run}/settings`)).toMatchObject({
      politeness: { rate: 500, concurrency: 2 },
      limits: { maxDepth: 1, maxPages: 9 },
    });
    delete routes["/p/1"];
    creel.source("tuned", crawlAll(`${site.url}/`, "retries: 1"));
    const capped = { state: "complete", params: {}, skipped: { maxDepth: 1 } };
    expect(await retry(first)).toMatchObject(capped);
    expect(await creel.ended(await creel.api("/sources/tuned/reparse", {}))).toMatchObject(capped);
    Object.assign(routes, { "/": linksTo("/p/1"), "/p/2": { status: 404 }, "/p/3": { status: 404 } });
    expect((await creel.crawl("tuned")).records).toMatchObject({ added: 1, removed: 2 });

    const own = `params: z.object({ rate: z.string() }), start: ({ rate }) => ["${site.url}/" + rate], handlers: { parse() {} }`;
    creel.source("own-rate", own);
    await creel.ended(await creel.api("/runs", { source: "own-rate", params: { rate: "eur" }, rate: 500 }));
    expect(pathsOf(site)).toContain("/eur");
  });

  test("an open run is resumed with the same tuning, and replaced with another", async () => {
    const gate = latch();
    const site = await side.sites.of({ "/": () => gate.passed.then(() => linksTo("/a")), "/a": "page" });
    side.creel.source("retuned", crawlAll(`${site.url}/`));
    const start = (tuning = {}) => side.creel.api("/runs", { source: "retuned", ...tuning });
    const { run } = await start({ maxPages: 1 });
    expect((await start({ maxPages: 1 })).run).toBe(run);
    const whole = await start();
    gate.open();
    expect(await side.creel.ended(whole)).toMatchObject({ reuses: run, records: { added: 2 } });
  });

  test("a change listener that threw gets that change again, in order, and a new one gets no history", async () => {
    const { crawl } = await import("#built/apps/library/index.js");
    const routes = { "/a": items("old"), "/b": "[]" };
    const site = await side.sites.of(routes);
    await side.creel.crawl("heard", itemSource(site.url));
    const heard: string[] = [];
    const listen = (failsAt?: string, subscription?: string) => {
      const change = ({ change, id }) => {
        if (id === failsAt) throw new Error("listener is down");
        heard.push(`${change} ${id}`);
      };
      const { CREEL_COORDINATOR_URL: coordinatorUrl, CREEL_API_TOKEN: token } = side.creel.env;
      return crawl("heard", { coordinatorUrl, token, subscription, listeners: [{ change }] });
    };
    routes["/b"] = items("x", "y", "z");
    await expect(listen("y")).rejects.toThrow("listener is down");
    routes["/b"] = items("a", "x", "y");
    await listen(undefined, "other");
    expect(heard.splice(0)).toEqual(["added x", "added a", "removed z"]);
    routes["/b"] = "database error";
    expect((await listen()).state).toBe("incomplete");
    expect(heard.splice(0)).toEqual(["added y", "added z", "added a", "removed z"]);
    await listen();
    expect(heard).toEqual([]);
  });

  test("a copy in CREEL_SOURCES is refused though it sorts first, and a renamed file carries on", async () => {
    const { creel } = side;
    const site = await side.sites.of({ "/real": "<title>real</title>", "/copy": "<title>copy</title>" });
    const path = (name: string) => join(creel.dir, "sources", name);
    renameSync(creel.source("live", crawlAll(`${site.url}/real`)), path("m-live.ts"));
    await creel.crawl("live");
    creel.write("sources/a-copy.ts", readFileSync(path("m-live.ts"), "utf8").replace("/real", "/copy"));
    const refused = await creel.run("run", path("a-copy.ts"));
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/a-copy\.ts.*taken by.*m-live\.ts/) });
    expect((await creel.crawl("live")).records.unchanged).toBe(1);
    renameSync(path("m-live.ts"), path("z-live.ts"));
    await expect(creel.crawl("live")).rejects.toThrow(/a-copy\.ts and .*z-live\.ts have the same name/);
    rmSync(path("a-copy.ts"));
    expect((await creel.crawl("live")).records.unchanged).toBe(1);
    expect(pathsOf(site)).not.toContain("/copy");
  });

  const reach = (state: string, { backfill }) =>
    until(`the backfill to be ${state}`, () =>
      side.creel.api(`/backfills/${backfill}`).then((detail) => detail.state === state && detail),
    );

  test("a backfill's retry asks the site again for a bad page", async () => {
    let body = "database error";
    const site = await side.sites.of({ "/01": stuck(() => body), "/02": items("b") });
    side.creel.source("window", windowedSource(site.url));
    const first = await reach("incomplete", await side.creel.api("/backfills", days("window", 2)));
    body = items("a");
    await reach("complete", await side.creel.api(`/backfills/${first.backfill}/retry`, {}));
    expect(pathsOf(site).sort()).toEqual(["/01", "/01", "/02"]);
  });

  test.each(["pause", "cancel"])("to %s a backfill leaves one that overlaps it going", async (action) => {
    const { creel } = side;
    const [name, gate] = [`overlap-${action}`, latch()];
    const site = await side.sites.of({ "/01": () => gate.passed.then(() => items("a")), "/02": items("b") });
    creel.source(name, windowedSource(site.url));
    const first = await creel.api("/backfills", days(name, 1));
    await until("the first window", () => pathsOf(site).includes("/01"));
    const params = { from: first.windows[0].from, to: first.windows[0].to };
    await expect(creel.api("/runs", { source: name, params })).rejects.toThrow(/409.*window of backfill/);
    const second = await creel.api("/backfills", { ...days(name, 2), parallel: 1 });
    await until("the later window", async () => (await creel.api(`/backfills/${second.backfill}`)).progress.complete);
    await creel.api(`/backfills/${first.backfill}/${action}`, {});
    gate.open();
    const { windows } = await reach("complete", second);
    await reach(action === "pause" ? "paused" : "cancelled", first);
    await creel.api(`/backfills/${first.backfill}/${action === "pause" ? "resume" : "retry"}`, {});
    // A cancelled window has been mended by the other's run, while a paused one was given up and is done again.
    expect((await reach("complete", first)).windows[0].run === windows[0].run).toBe(action === "cancel");
  });

  test("neither a crawl nor a schedule's tick takes a reparse for its own", async () => {
    const { creel } = side;
    const site = await side.sites.of({ "/": "page" });
    const flag = join(creel.dir, "hold-reparse");
    creel.source(
      "replayed",
      `start: async () => { while (existsSync(${JSON.stringify(flag)})) await sleep(20); return ["${site.url}/"]; },
       ${FAST}, handlers: { parse() {} }`,
      'import { existsSync } from "node:fs"; import { setTimeout as sleep } from "node:timers/promises";',
    );
    await creel.crawl("replayed");
    creel.write("hold-reparse", "");
    const { run } = await creel.api("/sources/replayed/reparse", {});
    await creel.api(`/runs/${run}/pause`, {});
    rmSync(flag);
    await expect(creel.crawl("replayed")).rejects.toThrow(/409.*a reparse that is still open/);
    const { schedule } = await creel.api("/schedules", { source: "replayed", cron: "* * * * * *" });
    const waiting = await until("the tick", () =>
      creel.api(`/schedules/${schedule}`).then((now) => now.problem && now),
    );
    expect(waiting).toMatchObject({ skipped: 0, lastRun: null });
    await creel.api(`/schedules/${schedule}/pause`, {});
  });
}

onBothSides("retries", retries);
