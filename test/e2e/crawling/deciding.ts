import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, type Route } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

onOneSide("embedded", "deciding", (side) => {
  const concernsOf = async (source: string) =>
    (await side.creel.api("/attention")).items.filter((concern: { source: string }) => concern.source === source);

  async function allPages(path: string) {
    const items = [];
    for (let cursor = "", pages = 0; cursor !== null && pages < 50; pages++) {
      const page = await side.creel.api(`${path}?limit=7&cursor=${cursor}`);
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }

  test("a held run is compared with the release, and what it would change is what releasing it does", async () => {
    const { creel } = side;
    const item = (price: number, seen = 1) => JSON.stringify({ price, seen, maker: { name: "Tarn" } });
    const routes: Record<string, Route> = { "/": linksTo(...numbered(30)) };
    for (const [index, path] of numbered(30).entries()) routes[path] = item(index + 1);
    const site = await side.sites.of(routes);
    const first = await creel.crawl(
      "reviewed",
      `start: "${site.url}/", ${FAST}, records: { item: { key: "id", ignoreChanges: ["seen"] } }, handlers: {
        parse(page, { follow }) { follow(page.links(), { handler: "item" }); },
        item(page, { emit }) { emit("item", { id: page.url.split("/").pop(), ...page.json() }); } }`,
    );
    for (const [index, path] of numbered(20).entries()) routes[path] = item(100 * (index + 1));
    Object.assign(routes, {
      "/": linksTo(...numbered(31)),
      "/p/21": item(21, 2),
      "/p/29": { status: 404, body: "Gone for good" },
      "/p/30": "",
      "/p/31": item(31),
    });
    const { run, actions } = await creel.crawl("reviewed");
    expect(actions).toEqual(["retry", "release", "dismiss", "reparse"]);

    const { release, kinds } = await creel.api(`/runs/${run}/comparison`);
    expect(release).toBe(first.run);
    expect(kinds).toMatchObject([{ kind: "item", records: { before: 30, after: 29 } }]);
    expect(kinds[0].fields[0]).toMatchObject({
      field: "price",
      failsCheck: true,
      changed: 20 / 28,
      before: { filled: 1, numbers: { least: 1, median: 15, most: 30 } },
      after: { numbers: { least: 21, most: 2000 } },
    });
    for (const { before, after } of kinds[0].samples) expect(after.price).toBe(100 * before.price);
    expect(kinds[0].samples).toHaveLength(5);

    const lost = await allPages(`/runs/${run}/lost-pages`);
    expect(lost).toMatchObject([
      { url: `${site.url}/p/29`, cause: "status", records: 1, before: { status: 200 }, after: { status: 404 } },
      { url: `${site.url}/p/30`, cause: "empty" },
    ]);
    expect((await creel.api(`/bodies/${lost[0].before.sha256}/text`)).text).toBe(item(29));

    const promised = await allPages(`/runs/${run}/pending-changes`);
    expect(await creel.api(`/runs/${run}/pending-changes?change=removed`)).toMatchObject({
      items: [{ id: "29", after: null }],
      totals: { added: 1, changed: 20, removed: 1 },
    });
    await creel.api(`/runs/${run}/release`, {});
    expect(await creel.api("/sources/reviewed/changes/export")).toMatchObject(promised);
    await expect(creel.api(`/runs/${run}/pending-changes`)).rejects.toThrow("409");
  });

  test("a list that keeps only its menu is a lost page, and its records are kept", async () => {
    const { creel } = side;
    const routes: Record<string, Route> = { "/": linksTo("/about", ...numbered(5)), "*": "<title>page</title>" };
    const site = await side.sites.of(routes);
    await creel.crawl(
      "emptied",
      `start: "${site.url}/", ${FAST}, records: { page: { key: "url", expect: { min: 6 } } }, handlers: {
        parse(page, { follow }) { follow(page.links(), { handler: "leaf" }); },
        leaf(page, { emit }) { emit("page", { url: page.url }); } }`,
    );
    routes["/"] = linksTo("/about");
    const { run } = await creel.crawl("emptied");
    expect((await creel.api(`/runs/${run}/lost-pages`)).items).toMatchObject([
      { url: `${site.url}/`, cause: "emptied", reason: "it led to 6 pages, and now to 1" },
    ]);
    expect((await creel.api(`/runs/${run}/pending-changes`)).totals).toEqual({ added: 0, changed: 0, removed: 0 });
  });

  test("a held run is a problem until its own params are mended, or it is released or dismissed", async () => {
    const { creel } = side;
    const routes: Record<string, Route> = { "/a": linksTo(...numbered(2)), "/b": "fine", "*": { status: 500 } };
    const site = await side.sites.of(routes);
    const fields = crawlAll("", "retries: 0, params: z.object({ aisle: z.enum(['a', 'b']) })").replace(
      '[""]',
      `({ aisle }) => ["${site.url}/" + aisle]`,
    );
    const { run } = await creel.crawl("aisles", fields, { aisle: "a" });
    await creel.crawl("aisles", undefined, { aisle: "b" });
    expect(await concernsOf("aisles")).toMatchObject([{ level: "problem", about: "heldRun", id: run }]);
    expect(await creel.api(`/runs/${run}/release`, {})).toMatchObject({
      released: true,
      actions: ["retry", "reparse"],
    });
    expect(await concernsOf("aisles")).toEqual([]);

    routes["/p/1"] = "mended";
    const retried = await creel.ended(await creel.api(`/runs/${run}/retry`, {}));
    expect(retried).toMatchObject({ released: false, actions: expect.arrayContaining(["release"]) });
    expect(await concernsOf("aisles")).toMatchObject([{ id: retried.run }]);
    expect((await creel.api(`/runs/${retried.run}/pending-changes`)).totals).toEqual({
      added: 1,
      changed: 0,
      removed: 0,
    });
    await creel.api(`/runs/${retried.run}/dismiss`, {});
    expect(await concernsOf("aisles")).toEqual([]);

    const later = await creel.crawl("aisles", undefined, { aisle: "a" });
    expect(await creel.api(`/runs/${retried.run}`)).toMatchObject({ actions: [], laterRun: later.run });
    const { schedule } = await creel.api("/schedules", {
      source: "aisles",
      cron: "0 0 29 2 *",
      params: { aisle: "a" },
    });
    await expect(creel.api("/runs", { source: "aisles" })).rejects.toThrow(
      '"detail":"aisles: the param \\"aisle\\" is missing","errors":[{"field":"params.aisle","detail":"a value is required"}]',
    );
    creel.write("sources/aisles.ts", "export default {{");
    await until("a problem", async () => (await creel.api(`/schedules/${schedule}`)).problem);
    expect((await creel.api(`/runs/${later.run}`)).actions).toEqual(["release", "dismiss"]);
    expect(await concernsOf("aisles")).toMatchObject([{ id: later.run }, { about: "schedule", id: schedule }]);
    await creel.api(`/schedules/${schedule}/pause`, {});
  });

  test("a limit on a public suffix is refused, unless only that host is meant", async () => {
    const { creel } = side;
    await expect(creel.api("/domains/github.io/block", {})).rejects.toThrow("github.io is a public suffix");
    expect(await creel.api("/domains/github.io/slow", { rate: 1, hostOnly: true })).toMatchObject({
      isSuffix: true,
      slowedTo: 1,
      blocked: null,
    });
    await creel.api("/domains/github.io/clear", {});
  });
});
