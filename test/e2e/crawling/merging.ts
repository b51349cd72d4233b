import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/creel.ts";
import { onOneSide } from "../../support/side.ts";
import { linksTo, type Route, redirect } from "../../support/sites.ts";
import { FAST } from "../../support/sources.ts";

const reviews = (text: string, next?: string) =>
  `<html><p>${text}</p>${next ? `<a href="${next}">more</a>` : ""}</html>`;

function filmPages(): Record<string, Route> {
  return {
    "/": linksTo("/a", "/b"),
    "/a": '<h1>Alien</h1><a href="/a?page=10">last</a><a href="/a?page=2">more</a>',
    "/a?page=2": reviews("two", "/a?page=3"),
    "/a?page=3": reviews("three"),
    "/a?page=10": reviews("ten"),
    "/b": "<h1>Brazil</h1>",
  };
}

function films(url: string, more = ""): string {
  return `start: "${url}/", ${FAST}, retries: 0, ${more}
  records: { film: { merge: true, schema: z.object({
    id: z.string().toUpperCase(), title: z.string(), listed: z.date(), reviews: z.array(z.string().min(3)).default([]) }) } },
  handlers: {
    parse(page, { emit, follow }) {
      for (const link of page.links()) emit("film", { id: link.at(-1).toUpperCase(), listed: new Date(0) });
      follow(page.links(), { handler: "film" });
    },
    film(page, { emit, follow }) {
      const id = new URL(page.url).pathname.slice(1);
      emit("film", { id, title: page.text("h1") });
      if (page.text("p")) emit("film", { id, reviews: [page.text("p")] });
      follow(page.links());
    },
  }`;
}

onOneSide("on a fleet", "merging", (side) => {
  const act = async (path: string, body = {}) => side.creel.ended(await side.creel.api(path, body));
  const reviewsOf = async (source: string, query = "") => (await side.creel.records(source, query))[0].data.reviews;

  test("parts become one record, which follows the site and outlasts lost pages, a rollback and a reparse", async () => {
    const routes = filmPages();
    routes["/a?page=3"] = { headers: { "content-signal": "ai-train=no" }, body: reviews("three") };
    routes["/"] = { headers: { "content-signal": "ai-train=yes, search=yes" }, body: linksTo("/a", "/b") };
    const site = await side.sites.of(routes);
    side.creel.source("films", films(site.url));
    const day = async (changes: Record<string, Route>, records: object, expected: string[]) => {
      Object.assign(routes, changes);
      const report = await side.creel.crawl("films");
      expect(report).toMatchObject({ state: "complete", kinds: { film: 2 }, records: { conflicts: 0, ...records } });
      for (const query of ["", "?latest=true"]) expect(await reviewsOf("films", query)).toEqual(expected);
      // A reservation holds for the whole for as long as that has its page's part.
      const free = await side.creel.records("films", "?omitReserved=search,ai-train");
      expect(free.map(({ id }) => id)).toEqual(expected.includes("three") ? ["B"] : ["A", "B"]);
      return report;
    };
    await day({}, { added: 2 }, ["two", "three", "ten"]);
    expect((await side.creel.records("films")).map(({ id, data }) => [id, data.title, data.listed])).toEqual([
      ["A", "Alien", "1970-01-01T00:00:00.000Z"],
      ["B", "Brazil", "1970-01-01T00:00:00.000Z"],
    ]);
    await day({}, { unchanged: 2 }, ["two", "three", "ten"]);
    await day({ "/a?page=2": reviews("wrong", "/a?page=3") }, { changed: 1 }, ["wrong", "three", "ten"]);
    await side.creel.api("/sources/films/rollback", {});
    // The second page is lost, and with it the way to the third.
    const lost = await day({ "/a?page=2": redirect("/a?page=2") }, { unchanged: 2 }, ["two", "three", "ten"]);
    expect(lost.notes).toContain("1 merged record(s) keep released parts from pages that this run did not read");
    await day({ "/a?page=10": reviews("new") }, { changed: 1 }, ["two", "three", "new"]);
    expect((await act("/sources/films/reparse")).records).toMatchObject({ unchanged: 2 });
    await day({ "/a?page=2": reviews("last"), "/a?page=10": { status: 404 } }, { changed: 1 }, ["last"]);

    Object.assign(routes, { "/": linksTo("/a"), "/b": { status: 404 } });
    expect((await side.creel.crawl("films")).records).toMatchObject({ removed: 1, unchanged: 1 });
  });

  test("the schema rejects the whole, a retry asks for all its pages again, and a cap rejects nothing", async () => {
    const routes = { ...filmPages(), "/a?page=3": reviews("no") };
    const site = await side.sites.of(routes);
    const held = await side.creel.crawl("bad-films", films(site.url));
    expect(held).toMatchObject({ state: "incomplete", kinds: { film: 1 }, records: { rejected: 1 } });
    expect(await side.creel.failures(held)).toMatchObject([{ reason: expect.stringContaining("film: reviews[1]: ") }]);
    Object.assign(routes, filmPages());
    expect(await act(`/runs/${held.run}/retry`)).toMatchObject({
      state: "complete",
      records: { added: 2, rejected: 0 },
    });
    expect(await reviewsOf("bad-films")).toEqual(["two", "three", "ten"]);

    const capped = await side.creel.crawl("few-films", films(site.url, "limits: { maxPages: 2 },"));
    expect(capped).toMatchObject({ state: "complete", kinds: { film: 1 }, records: { rejected: 0 } });
    expect(Object.values(capped.dropped)).toEqual([1]);
  });

  test("the link checker gives each broken link with the pages that have it, until it is mended", async () => {
    const other = await side.sites.of({ "/": linksTo("/unseen") });
    const routes: Record<string, Route> = {
      "/": linksTo("/about", "/gone", `${other.url}/`, `${other.url}/missing`, "/secret"),
      "/about": `${linksTo("/", "/gone#top")}<img src="/logo.png"><img src="/lost.png">`,
      "/logo.png": { headers: { "content-type": "image/png" } },
      "/secret": { status: 403 },
    };
    const site = await side.sites.of(routes);
    side.creel.write("sources/link-checker.ts", `export { default } from "${join(ROOT, "examples/link-checker.ts")}";`);
    async function check() {
      const { run, state } = await side.creel.crawl("link-checker", undefined, { site: site.url, rate: "1000" });
      const broken = (await side.creel.records("link-checker")).filter(({ data }) => data.state === "broken");
      expect([state, ...broken.map(({ provenance }) => provenance.run)]).toEqual([
        "complete",
        ...broken.map(() => run),
      ]);
      return broken.map(({ data }) => `${data.url} on ${data.linkedFrom}`.replaceAll(site.url, "")).sort();
    }
    expect(await check()).toEqual(["/gone on /,/about", "/lost.png on /about", `${other.url}/missing on /`]);
    Object.assign(routes, { "/about": linksTo("/", "/gone"), "/gone": "back" });
    expect(await check()).toEqual([`${other.url}/missing on /`]);
    expect(other.log.map(({ path }) => path)).not.toContain("/unseen");
  });
});
