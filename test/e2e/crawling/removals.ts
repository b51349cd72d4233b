import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";

const LOGIN = '<title>Members</title><form><input name="user"><input type="password" name="word"></form>';
const titled = ({ request }) => `<title>${request.url}</title>`;

onOneSide("on a fleet", "removals", (side) => {
  const act = async (path: string) => side.creel.ended(await side.creel.api(path, {}));
  const ids = async (source: string) => (await side.creel.records(source)).map(({ id }) => id);
  const why = ({ run }, subject: string) => side.creel.api(`/runs/${run}/why?subject=${encodeURIComponent(subject)}`);

  test("a page that is no longer linked is asked for, kept, and removed by the next run", async () => {
    const routes = { "/": linksTo("/a", "/b", "/c"), "*": titled };
    const site = await side.sites.of(routes);
    await side.creel.crawl("delisted", crawlAll(`${site.url}/`));
    Object.assign(routes, { "/": linksTo("/a"), "/b": `<title>new</title><a href="/orphan">`, "/c": { status: 404 } });
    const second = await side.creel.crawl("delisted");
    expect(second).toMatchObject({
      records: { changed: 1, unchanged: 2, removed: 1, unlinked: 1, unconfirmed: 0 },
      requests: { discovered: 4, failed: 0 },
    });
    expect(await why(second, `${site.url}/b`)).toMatchObject({
      probe: "direct",
      verdicts: [{ verdict: "unlinked", reason: "the run found no link to its page", since: expect.any(String) }],
    });

    expect((await act("/sources/delisted/reparse")).records).toMatchObject({ removed: 0, unlinked: 1, changed: 0 });
    site.log.splice(0);
    const third = await side.creel.crawl("delisted");
    expect(third.records).toMatchObject({ removed: 1, unlinked: 0 });
    expect(pathsOf(site).sort()).toEqual(["/", "/a"]);
    expect((await side.creel.run("why", "delisted", `${site.url}/c`)).stdout).toMatch(
      new RegExp(`removed +page .*/c, by run ${second.run}: its page is gone: HTTP 404`),
    );
  });

  test.each([
    ["remove", [2, 2]],
    ["keep", [3, 3]],
  ])('unlinked: "%s"', async (setting, expected) => {
    const routes = { "/": linksTo("/a", "/b"), "*": titled };
    const site = await side.sites.of(routes);
    await side.creel.crawl(setting, crawlAll(`${site.url}/`, `unlinked: "${setting}"`));
    routes["/"] = linksTo("/a");
    const count = () => side.creel.crawl(setting).then(async () => (await ids(setting)).length);
    expect([await count(), await count()]).toEqual(expected);
  });

  test("a row that slips between two pages is found by a second look, also in a reparse", async () => {
    const rows = numbered(9, "r");
    let duringCrawl = () => {};
    const site = await side.sites.of({
      "/list": ({ request }) => {
        const page = Number(request.url.split("=")[1]);
        if (page === 2) duringCrawl();
        const next = page * 3 < rows.length ? `/list?page=${page + 1}` : null;
        return { body: JSON.stringify({ rows: rows.slice(page * 3 - 3, page * 3), next }) };
      },
    });
    await side.creel.crawl(
      "shifting",
      `start: ["${site.url}/list?page=1"], ${FAST}, handlers: { parse(page, { emit, follow }) {
        for (const id of page.json().rows) emit("row", { id });
        follow(page.json().next);
      } }`,
    );
    duringCrawl = () => rows[0] === "r1" && rows.shift();
    expect((await side.creel.crawl("shifting")).records).toMatchObject({ unchanged: 9, removed: 0, unconfirmed: 0 });
    expect(await act("/sources/shifting/reparse")).toMatchObject({
      records: { unchanged: 9 },
      network: { fetched: 0 },
    });
    expect((await side.creel.crawl("shifting")).records).toMatchObject({ unchanged: 8, removed: 1 });
  });

  test("many requests that end at one login form are blocked, on a first run too", async () => {
    let isLoggedIn = false;
    const site = await side.sites.of({
      "/": linksTo(...numbered(10)),
      "/login": LOGIN,
      "*": (visit) =>
        isLoggedIn || visit.request.url < "/p/5" ? titled(visit) : redirect(`/login?next=${visit.request.url}`),
    });
    const held = await side.creel.crawl("lapsed", crawlAll(`${site.url}/`));
    expect(held).toMatchObject({ state: "incomplete", failed: { blocked: 5 }, kinds: { page: 6 } });
    isLoggedIn = true;
    expect(await act(`/runs/${held.run}/retry`)).toMatchObject({ state: "complete", kinds: { page: 11 } });
    expect((await ids("lapsed")).join()).not.toContain("login");
  });

  test("a held run says what differs, and once it is released by hand the same doubts hold no other", async () => {
    const routes = { "/": linksTo(...numbered(24)), "*": titled };
    const site = await side.sites.of(routes);
    await side.creel.crawl("doubted", crawlAll(`${site.url}/`));
    for (const path of numbered(4)) routes[path] = redirect("/");
    const { status, stdout, stderr } = await side.creel.run("run", "doubted");
    expect(status).toBe(3);
    expect(stdout).toMatch(
      /page.unconfirmed: the site did not confirm 4 of the 25 page records.*\n.*redirects to the home page/,
    );
    expect(stderr).toContain('"creel retry doubted" crawls it again. "creel release doubted" accepts it');
    expect((await side.creel.json(["release", "doubted"])).records).toMatchObject({ removed: 0, unconfirmed: 4 });
    expect(await side.creel.crawl("doubted")).toMatchObject({ state: "complete", records: { unconfirmed: 4 } });
  });

  test("expect.drift leaves a field out of the comparison", async () => {
    let factor = 1;
    const site = await side.sites.of({
      "/": () => JSON.stringify(numbered(20).map((id, n) => ({ id, views: (n + 1) * factor }))),
    });
    const source = (expect: string) =>
      `start: ["${site.url}/"], records: { item: { expect: { ${expect} } } }, ${FAST},
      handlers: { parse(page, { emit }) { for (const item of page.json()) emit("item", item); } }`;
    await side.creel.crawl("drifting", source(""));
    factor = 100;
    expect((await side.creel.crawl("drifting")).state).toBe("incomplete");
    expect((await side.creel.crawl("drifting", source('drift: ["views"]'))).state).toBe("complete");
  });

  test("an endless chain is cut, and one that runs ahead of its records is not", async () => {
    const site = await side.sites.of({
      "*": ({ request }) => {
        const [, section, number] = request.url.split("/");
        const next = `/${section}/${Number(number) + 1}`;
        return section === "list"
          ? linksTo(`/item/${number}`, Number(number) < 12 ? next : "/calendar/1")
          : linksTo(next);
      },
    });
    const report = await side.creel.crawl(
      "calendar",
      `start: ["${site.url}/list/1"], politeness: { rate: 1000 }, limits: { maxEmptyChain: 4 }, handlers: {
        parse(page, { follow }) {
          for (const url of page.links()) follow(url, url.includes("item") ? { handler: "item" } : { priority: 1 });
        },
        item: (page, { emit }) => emit("item", { url: page.url }),
      }`,
    );
    expect(report).toMatchObject({ state: "complete", kinds: { item: 12 }, skipped: { chain: 1 } });
    expect(report.notes[0]).toContain("4 pages in a row gave no new record");
  });
});
