import { expect, test } from "vitest";
import type { Site } from "../../site/serve.ts";
import type { Fleet } from "../../support/fleet.ts";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, type Route, redirect } from "../../support/sites.ts";
import { FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const ITEM = `item(page, { emit, follow, data }) {
  emit("item", { id: new URL(page.url).pathname, title: page.text("title"), ...data });
  follow(page.links());
}`;

/** Pages whose bytes and advertisement differ at every request, and whose records change only with `titles`. */
function itemsOf(titles: Map<string, string>): Route {
  return ({ request: { url = "" }, hits }) =>
    titles.has(url)
      ? `<title>${titles.get(url)}</title><a href="http://127.0.2.19/ad/${hits}">ad</a>`
      : { status: 404 };
}

/** Gives the report of the run that `start` starts, and the item pages that it asked for. */
async function watch(creel: Fleet, site: Site, start: () => Promise<{ run: string }>) {
  const before = pathsOf(site).length;
  const report = await creel.ended(await start());
  const paths = pathsOf(site).slice(before);
  return { ...report, asked: paths.filter((path) => path.startsWith("/p/")) };
}

async function byId(creel: Fleet, source: string) {
  return Object.fromEntries((await creel.records(source)).map((record) => [record.id, record]));
}

onOneSide("embedded", "freshness", (side) => {
  test("lastmod asks for what is dated anew and a sample, removes what was dropped, and stops trusting wrong dates", async () => {
    const { creel } = side;
    const titles = new Map(numbered(50).map((path) => [path, "first"]));
    const dates = new Map(numbered(50).map((path) => [path, "2020-01-01"]));
    dates.set("/p/49", "").set("/p/50", new Date().toISOString().slice(0, 10));
    const entry = ([path, date]) => `<url><loc>${site.url}${path}</loc>${date && `<lastmod>${date}</lastmod>`}</url>`;
    const index = () => `<sitemap><loc>${site.url}/pages.xml</loc><lastmod>2020-01-01</lastmod></sitemap>`;
    const site = await side.sites.of({
      "/index.xml": () => `<sitemapindex>${index()}</sitemapindex>`,
      "/pages.xml": () => `<urlset>${Array.from(dates, entry).join("")}</urlset>`,
      "*": itemsOf(titles),
    });
    const start = `sitemap("${site.url}/index.xml", { handler: "item", refresh: "lastmod" })`;
    creel.source("dated", `start: ${start}, ${FAST}, handlers: { ${ITEM} }`);
    const crawl = () => watch(creel, site, () => creel.api("/runs", { source: "dated" }));
    expect((await crawl()).asked).toHaveLength(50);
    const first = await byId(creel, "dated");

    titles.set("/p/1", "edited").set("/p/50", "edited today").delete("/p/2");
    dates.set("/p/1", "2020-02-02T10:00:00Z").delete("/p/2");
    const second = await crawl();
    expect(second).toMatchObject({ state: "complete", notes: [], skipped: { status: 1 } });
    expect(second.records).toMatchObject({ changed: 2, removed: 1, unchanged: 47 });
    expect(second.asked).toEqual(expect.arrayContaining(["/p/1", "/p/2", "/p/49", "/p/50"]));
    expect(second.asked).toHaveLength(4 + 3);
    const records = await byId(creel, "dated");
    for (const [id, { provenance }] of Object.entries(records))
      expect(provenance.fetchedAt > first[id].provenance.fetchedAt, id).toBe(second.asked.includes(id));

    const replay = await watch(creel, site, () => creel.api("/sources/dated/reparse", {}));
    expect(replay).toMatchObject({ state: "complete", asked: [], records: { unchanged: 49, changed: 0, removed: 0 } });

    for (const path of titles.keys()) titles.set(path, `quietly ${path}`);
    const distrust = [expect.stringContaining(`dates of ${site.url} are not trusted`)];
    expect(await crawl()).toMatchObject({ state: "complete", records: { changed: 49 }, notes: distrust });
    titles.set("/p/30", "and again");
    expect(await crawl()).toMatchObject({ records: { changed: 1 }, network: { fromStore: 0 }, notes: distrust });
  });

  test("added URLs join the open run once, in its scope, or make a partial run that removes nothing", async () => {
    const { creel } = side;
    const titles = new Map(numbered(4).map((path) => [path, "first"]));
    const gate = { isOpen: false };
    const site = await side.sites.of({
      "/": () => until("the gate to open", () => gate.isOpen).then(() => linksTo("/p/1", "/p/2")),
      "*": itemsOf(titles),
    });
    const other = await side.sites.of({ "*": "<title>other</title>" }, "127.0.2.18");
    creel.source(
      "topped-up",
      `start: "${site.url}/", ${FAST}, records: { item: { key: "id", expect: { min: 2 } } },
      handlers: { parse: (page, { follow }) => follow(page.links(), { handler: "item" }), ${ITEM} }`,
    );
    const add = (...urls: string[]) => creel.api("/sources/topped-up/requests", { handler: "item", urls });
    const { run } = await creel.api("/runs", { source: "topped-up" });
    expect(await add(`${site.url}/p/3`, `${site.url}/p/1`, `${other.url}/p/9`)).toMatchObject({
      run,
      onlyAdded: false,
    });
    await add(`${site.url}/p/3#again`);
    gate.isOpen = true;
    expect(await creel.ended({ run })).toMatchObject({ records: { added: 3 }, outOfScope: { domain: 1 + 3 } });
    expect(pathsOf(site).sort()).toEqual(["/", "/p/1", "/p/2", "/p/3"]);
    const replay = () => watch(creel, site, () => creel.api("/sources/topped-up/reparse", {}));
    expect((await replay()).records).toMatchObject({ unchanged: 3, removed: 0 });

    const list = creel.write("topped-up.csv", `\uFEFFurl;shelf\r\n${site.url}/p/4;top\r\n${other.url}/p/9;low\r\n`);
    const partial = await creel.json([
      "add",
      "topped-up",
      "--list",
      list,
      "--handler",
      "item",
      "--data",
      '{"by":"list"}',
    ]);
    expect(partial).toMatchObject({ state: "complete", requests: { done: 1 }, records: { added: 1, removed: 0 } });
    expect(await replay()).toMatchObject({ state: "complete", requests: { discovered: 1 }, records: { removed: 0 } });
    const records = await byId(creel, "topped-up");
    expect(Object.keys(records)).toEqual(numbered(4));
    expect(records["/p/4"].data).toMatchObject({ shelf: "top", by: "list" });
    expect(other.log).toEqual([]);
    expect((await creel.crawl("topped-up")).records).toMatchObject({ unchanged: 2, unlinked: 2, removed: 0 });
    await expect(creel.api("/sources/topped-up/requests", { handler: "itme", urls: [site.url] })).rejects.toThrow(
      "no handler",
    );
  });

  test("URLs that are added as runs end all get released", async () => {
    const { creel } = side;
    const site = await side.sites.of({ "*": "<title>any</title>" });
    creel.source("raced", `start: { url: "${site.url}/", handler: "item" }, ${FAST}, handlers: { ${ITEM} }`);
    const runs = new Set<string>();
    for (const path of numbered(10)) {
      runs.add((await creel.api("/sources/raced/requests", { handler: "item", urls: [site.url + path] })).run);
      await until("its request", () => pathsOf(site).includes(path));
    }
    for (const run of runs) expect(await creel.ended({ run })).toMatchObject({ state: "complete" });
    expect(Object.keys(await byId(creel, "raced")).sort()).toEqual(numbered(10).sort());
  });

  test("a budget goes to new pages and to those whose records change, and a held run teaches nothing", async () => {
    const { creel } = side;
    const titles = new Map(numbered(12).map((path) => [path, "first"]));
    const busy = ["/p/10", "/p/11", "/p/12"];
    const site = await side.sites.of({ "/": () => linksTo(...titles.keys()), "*": itemsOf(titles) });
    // Every page is due in every run, so only the budget and what was learned decide.
    creel.source(
      "learning",
      `start: "${site.url}/", ${FAST}, handlers: { ${ITEM},
        parse: (page, { follow }) => follow(page.links(), { handler: "item", refresh: { max: "0.001s" } }),
      }, records: { item: { key: "id", expect: { filled: { title: 0.9 } } } }`,
    );
    let day = 0;
    const crawl = (maxPages?: number) => {
      for (const path of busy) titles.set(path, `day ${++day}`);
      return watch(creel, site, () => creel.api("/runs", { source: "learning", maxPages }));
    };
    for (let days = 0; days < 4; days++) expect((await crawl()).asked).toHaveLength(12);

    titles.set("/p/13", "new");
    const capped = await crawl(5);
    expect(capped.asked.sort()).toEqual([...busy, "/p/13"]);
    expect(capped).toMatchObject({ skipped: {}, notes: [], records: { added: 1, changed: 3, unchanged: 9 } });
    const replay = await watch(creel, site, () => creel.api("/sources/learning/reparse", {}));
    expect(replay).toMatchObject({ state: "complete", skipped: {}, records: { unchanged: 13 } });

    for (const path of numbered(9)) titles.set(path, "");
    expect(await crawl()).toMatchObject({ state: "incomplete" });
    for (const path of numbered(9)) titles.set(path, "first");
    // Had the held run's visit counted, the new page would be known as a quiet one, and not go first.
    expect((await crawl(2)).asked).toEqual(["/p/13"]);
    expect((await crawl(4)).asked.sort()).toEqual(busy);
  });

  test("a page that is not due is reused, unless a later run saw more; only the site's answer confirms a record", async () => {
    const { creel } = side;
    const titles = new Map(numbered(3).map((path) => [path, "first"]));
    const site = await side.sites.of({
      "/tagged": ({ request }) =>
        request.headers["if-none-match"] ? { status: 304 } : { body: "<title>t</title>", headers: { etag: '"1"' } },
      "/p/moved": redirect("/p/3"),
      "*": itemsOf(titles),
    });
    const starts = ["/p/1", "/p/2", "/p/moved"].map((path) => ({
      url: site.url + path,
      handler: "item",
      refresh: "adaptive",
    }));
    const all = [...starts, { url: `${site.url}/tagged`, handler: "item" }];
    creel.source("resting", `start: ${JSON.stringify(all)}, ${FAST}, handlers: { ${ITEM} }`);
    const crawl = () => watch(creel, site, () => creel.api("/runs", { source: "resting" }));
    const { run } = await crawl();
    const first = await byId(creel, "resting");
    expect(await crawl()).toMatchObject({ asked: [], network: { notModified: 1, fromStore: 3 } });
    const second = await byId(creel, "resting");
    expect(second["/p/1"].provenance.fetchedAt).toBe(first["/p/1"].provenance.fetchedAt);
    expect(second["/tagged"].provenance.fetchedAt > first["/tagged"].provenance.fetchedAt).toBe(true);
    // A scrape goes on without the ledger's gauges where a busy ledger is slow to answer.
    const metrics = await until("a scrape with the dataset's age", async () => {
      const text = await (await fetch(`${creel.env.CREEL_COORDINATOR_URL}/metrics`)).text();
      return text.includes('dataset_age_seconds{source="resting"') && text;
    });
    const age = (of: string) =>
      Number(new RegExp(`dataset_age_seconds{source="resting",of="${of}".*} (.+)`).exec(metrics)?.[1]);
    expect(age("oldest")).toBeGreaterThan(age("mean"));

    titles.set("/p/1", "newer");
    await creel.ended(await creel.api("/sources/resting/requests", { handler: "item", urls: [`${site.url}/p/1`] }));
    expect(await crawl()).toMatchObject({ asked: [], records: { changed: 0, unchanged: 4 } });
    await creel.api("/sources/resting/rollback", { to: run });
    expect((await crawl()).asked).toEqual(["/p/1"]);
  });
});
