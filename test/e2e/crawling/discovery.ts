import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, EVERY_PAGE, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

const xml = (body: string) => ({ headers: { "content-type": "application/xml" }, body });
/** Each entry is a URL, or a URL and its date with a space between. */
function entries(tag: string, listed: string[]): string {
  const elements = listed.map((entry) => {
    const [url, date] = entry.split(" ");
    return `<${tag}><loc>${url}</loc>${date ? `<lastmod>${date}</lastmod>` : ""}</${tag}>`;
  });
  return elements.join("");
}
const urlset = (...listed: string[]) => `<urlset>${entries("url", listed)}</urlset>`;
const index = (...listed: string[]) => `<sitemapindex>${entries("sitemap", listed)}</sitemapindex>`;

onOneSide("on a fleet", "discovery", (side) => {
  test("a run's own maxPages ends a start that never ends", async () => {
    const site = await side.sites.of({ "*": "<title>page</title>" });
    const start = `async *start() { for (let n = 0; ; n++) { yield "${site.url}/" + n; await sleep(20); } }`;
    const preamble = 'import { setTimeout as sleep } from "node:timers/promises";';
    side.creel.source("unending", `${start}, ${FAST}, ${EVERY_PAGE}`, preamble);
    const report = await side.creel.ended(await side.creel.api("/runs", { source: "unending", maxPages: 2 }));
    expect([report.state, pathsOf(site).length]).toEqual(["complete", 2]);
  });

  const pages = async (source: string) =>
    (await side.creel.records(source, "?latest=true"))
      .map(({ data }) => data.url.replace(/^http:\/\/[^/]+/, ""))
      .sort();

  test("sitemaps are found through robots.txt and indexes, and a broken one costs only itself", async () => {
    const routes = { "*": "page" };
    const site = await side.sites.of(routes);
    Object.assign(routes, {
      "/robots.txt": { body: `Sitemap: ${site.url}/index.xml` },
      "/index.xml": xml(index(...["a.xml.gz", "b.txt", "broken.xml"].map((name) => `${site.url}/${name}`))),
      "/a.xml.gz": {
        headers: { "content-type": "application/gzip" },
        body: gzipSync(urlset(`${site.url}/p/1`, `${site.url}/blog/1`)),
      },
      "/b.txt": { headers: { "content-type": "text/plain" }, body: `${site.url}/p/2\n` },
      "/broken.xml": "<html><body>Sorry</body></html>",
    });
    const report = await side.creel.crawl(
      "maps",
      `start: [sitemap("${site.url}")], scope: { include: "*/p/*" }, ${FAST}, ${EVERY_PAGE}`,
    );
    expect(await pages("maps")).toEqual(["/p/1", "/p/2"]);
    expect(report).toMatchObject({ failed: { sitemap: 1 }, outOfScope: { include: 1 } });
  });

  test("a sitemap's filters choose entries, and a run that filters by date removes nothing", async () => {
    const site = await side.sites.of({
      "/sitemap.xml": xml(urlset("/old 2020-01-01", "/new 2026-05-01", "/undated", "/new.pdf")),
      "*": "page",
    });
    const source = (options: string) =>
      `start: [sitemap("${site.url}/sitemap.xml", { exclude: /\\.pdf$/, ${options} })], ${FAST}, ${EVERY_PAGE}`;
    await side.creel.crawl("dated", source(""));
    site.log.splice(0);
    const report = await side.creel.crawl("dated", source('modifiedSince: "2026-01-01"'));
    expect(pathsOf(site).sort()).toEqual(["/new", "/sitemap.xml", "/undated"]);
    expect(report).toMatchObject({
      state: "complete",
      records: { removed: 0 },
      outOfScope: { modifiedSince: 1, exclude: 1 },
    });
  });

  test("a feed's entries are followed, and those that leave it are not removed", async () => {
    const rss = (...links: string[]) =>
      xml(
        `<rss version="2.0"><channel>${links.map((link) => `<item><link>${link}</link></item>`).join("")}</channel></rss>`,
      );
    const routes = { "/feed": rss("/1", "/2"), "*": "page" };
    const site = await side.sites.of(routes);
    await side.creel.crawl("news", `start: [feed("${site.url}/feed")], ${FAST}, ${EVERY_PAGE}`);
    routes["/feed"] = rss("/3");
    expect((await side.creel.crawl("news")).records).toMatchObject({ added: 1, removed: 0 });
    expect(await side.creel.records("news")).toHaveLength(3);
  });

  test("a feed and a site's sitemaps work in follow as in start, and a bare date covers its day", async () => {
    const rss = (link: string) => xml(`<rss version="2.0"><channel><item><link>${link}</link></item></channel></rss>`);
    const routes = {
      "/feed": rss("/1"),
      "/sitemap.xml": xml(urlset("/before 2026-04-30", "/that-day 2026-05-01")),
      "*": "page",
    };
    const site = await side.sites.of(routes);
    const following = (listing: string) => `start: ["${site.url}/home"], ${FAST}, handlers: {
      parse: (page, { follow }) => follow(${listing}), item: (page, { emit }) => emit("page", { url: page.url }) }`;
    await side.creel.crawl("followed-feed", following('feed("/feed", { handler: "item" })'));
    routes["/feed"] = rss("/2");
    expect((await side.creel.crawl("followed-feed")).records).toMatchObject({ added: 1, removed: 0 });
    await side.creel.crawl(
      "followed-map",
      following('sitemap("/", { handler: "item", modifiedSince: "2026-05-01T10:00:00Z" })'),
    );
    expect(await pages("followed-map")).toEqual(["/that-day"]);
  });

  test("a feed that is cut short removes nothing, even where the source is not incremental", async () => {
    const opening = '<rss version="2.0"><channel><item><link>/1</link></item>';
    const routes = { "/feed": xml(`${opening}<item><link>/2</link></item></channel></rss>`), "*": "page" };
    const site = await side.sites.of(routes);
    await side.creel.crawl("cut-feed", `start: [feed("${site.url}/feed")], incremental: false, ${FAST}, ${EVERY_PAGE}`);
    routes["/feed"] = xml(`${opening}<item><li`);
    expect(await side.creel.crawl("cut-feed")).toMatchObject({
      state: "complete",
      records: { unchanged: 1, removed: 0 },
    });
  });

  test("start URLs come from a spreadsheet's file, with each row as data", async () => {
    const site = await side.sites.of({ "*": "page" });
    side.creel.write(
      "sources/list.csv",
      `\ufeffMy shops;\r\n\r\nName;URL\r\nFirst; ${site.url}/1 \r\nSecond;${site.url}/2\r\n;\r\n`,
    );
    await side.creel.crawl(
      "listed",
      `start: urlList(new URL("./list.csv", import.meta.url), { data: { list: "shops" } }), ${FAST},
      handlers: { parse: (page, { emit, data }) => emit("page", { url: page.url, name: data.Name + " of " + data.list }) }`,
    );
    expect((await side.creel.records("listed")).map(({ data }) => data.name)).toEqual([
      "First of shops",
      "Second of shops",
    ]);
  });

  test("a start function that throws makes the run incomplete, and names the user's line", async () => {
    const report = await side.creel.crawl("bad-start", `start() {\nthrow new Error("no list"); }, ${EVERY_PAGE}`);
    expect(report).toMatchObject({ state: "incomplete", requests: { discovered: 1, failed: 1, open: 0 } });
    expect(await side.creel.failures(report)).toMatchObject([
      { stage: "discover", reason: expect.stringMatching(/no list .*bad-start\.ts:3:/) },
    ]);
  });

  test("scope keeps to the start's host, exclude wins, and a run that follows nothing says why", async () => {
    const other = await side.sites.of({ "*": "other" });
    const site = await side.sites.of({
      "/": linksTo(`${other.url}/docs/1`, "/docs/a", "/docs/a.png", "/shop"),
      "*": "page",
    });
    const scope = 'scope: { include: ["*/docs/*"], exclude: ["*.{png,jpg}"] }';
    expect((await side.creel.crawl("scoped", crawlAll(`${site.url}/`, scope))).outOfScope).toEqual({
      domain: 1,
      exclude: 1,
      include: 1,
    });
    expect(await pages("scoped")).toEqual(["/", "/docs/a"]);
    const narrow = await side.creel.crawl("narrow", crawlAll(`${site.url}/`, 'scope: { include: "*/nothing/*" }'));
    expect(narrow.notes.join()).toMatch(/No link was followed.*scope/);
    expect(other.log).toEqual([]);
  });

  test("a start URL that moved for good takes the scope with it, even for links that were found before", async () => {
    const moved = await side.sites.of({ "/": linksTo("/own"), "*": "page" });
    const early = await side.sites.of({ "/": linksTo(`${moved.url}/linked`) });
    let run: string;
    const linkWasDropped = () => side.creel.api(`/runs/${run}`).then(({ outOfScope }) => outOfScope.domain);
    const old = await side.sites.of({
      "/": () => until("the link", linkWasDropped).then(() => redirect(`${moved.url}/`, 301)),
    });
    side.creel.source("moved", crawlAll([`${old.url}/`, `${early.url}/`]));
    ({ run } = await side.creel.api("/runs", { source: "moved" }));
    expect(await side.creel.ended({ run })).toMatchObject({ state: "complete", outOfScope: {}, requests: { done: 4 } });
    expect(pathsOf(moved).sort()).toEqual(["/", "/linked", "/own"]);
  });

  test("look-alike URLs are fetched once, as they were written", async () => {
    const links = [
      "/P?b=2&a=1&utm_source=x",
      "/P?a=1&b=2",
      "/%50?a=1&b=2&fbclid=y",
      "/p?a=1&b=2",
      "/s;jsessionid=1",
      "/s;jsessionid=2",
    ];
    const site = await side.sites.of({ "/": linksTo(...links), "*": "page" });
    await side.creel.crawl(
      "alike",
      crawlAll(`${site.url}/`, 'canonicalize: (url) => url.replace(/;jsessionid=\\w+/, "")'),
    );
    expect(pathsOf(site).sort()).toEqual(["/", "/P?b=2&a=1&utm_source=x", "/p?a=1&b=2", "/s;jsessionid=1"]);
  });

  test("handlers and data share one response", async () => {
    const site = await side.sites.of({ "/": "home", "/shared": "shared" });
    const report = await side.creel.crawl(
      "one-response",
      `start: ["${site.url}/"], ${FAST}, handlers: {
        parse(page, { follow }) { for (let n = 0; n < 8; n++) follow("/shared", { handler: n % 2 ? "odd" : "even", data: { n } }); },
        odd: (page, { emit, data }) => emit("n", { id: data.n }),
        even: (page, { emit, data }) => emit("n", { id: data.n }) }`,
    );
    expect(report).toMatchObject({ kinds: { n: 8 }, network: { fetched: 2, fromStore: 7 } });
    expect(pathsOf(site)).toEqual(["/", "/shared"]);
  });

  test("higher priorities go first, and get the places under maxPages", async () => {
    const site = await side.sites.of({ "*": "page" });
    const report = await side.creel.crawl(
      "priority",
      `start: ["${site.url}/"], politeness: { rate: 1000 }, limits: { maxPages: 4 }, handlers: {
        parse(page, { follow }) { for (let n = 0; n < 9; n++) follow("/" + n, { handler: "end", priority: n - 4 }); }, end() {} }`,
    );
    expect(pathsOf(site)).toEqual(["/", "/8", "/7", "/6"]);
    expect(report).toMatchObject({
      state: "complete",
      requests: { discovered: 10, done: 4 },
      skipped: { maxPages: 6 },
    });
    expect(await side.creel.ended(await side.creel.api("/sources/priority/reparse", {}))).toMatchObject({
      state: "complete",
      requests: report.requests,
    });
  });

  test("depth is the shortest path, even where that is found last", async () => {
    const site = await side.sites.of({
      "/": linksTo("/slow", "/long"),
      "/slow": async () => {
        await until("the long way to be parsed", async () => (await pages("depth")).includes("/target"));
        return linksTo("/target");
      },
      "/long": linksTo("/longer"),
      "/longer": linksTo("/target"),
      "/target": linksTo("/leaf"),
      "/leaf": linksTo("/too-deep"),
    });
    const report = await side.creel.crawl("depth", crawlAll(`${site.url}/`, "limits: { maxDepth: 3 }"));
    expect(await pages("depth")).toEqual(["/", "/leaf", "/long", "/longer", "/slow", "/target"]);
    expect(report).toMatchObject({
      requests: { discovered: 7, done: 6 },
      skipped: { maxDepth: 1 },
      statuses: { 200: 6 },
    });
  });

  test("traps are cut, and counted", async () => {
    const site = await side.sites.of({
      "/": linksTo("/a/b/", "/calendar?day=1", `/${"long".repeat(3000)}`),
      "/calendar": ({ request }) => linksTo(`?day=${Number(request.url?.split("=")[1]) + 1}`),
      "*": linksTo("a/b/"),
    });
    const report = await side.creel.crawl("traps", crawlAll(`${site.url}/`, "limits: { maxQueryVariants: 5 }"));
    expect(report).toMatchObject({ state: "complete", requests: { done: 9 }, skipped: { trap: 2, urlLength: 1 } });
    expect(report.notes.join()).toContain("a trap rule cut it");
  });

  test("data that grows for ever is cut too", async () => {
    const site = await side.sites.of({ "/": linksTo(...numbered(1)) });
    const report = await side.creel.crawl(
      "counting",
      `start: ["${site.url}/"], ${FAST}, limits: { maxDataVariants: 6 },
      handlers: { parse: (page, { follow, data }) => follow("/", { data: { n: (data.n ?? 0) + 1 } }) }`,
    );
    expect(report).toMatchObject({ requests: { done: 7 }, skipped: { trap: 1 } });
  });
});
