import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { onOneSide } from "../../support/side.ts";
import { linksTo, pathsOf, type Route, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";

const SESSION = "5f3c9a7e1b2d4c6e8a0f5f3c9a7e1b2d";
const article = (name: string, head = "") => `<title>${name}</title>${head}<p>All there is to say of ${name}.</p>`;
const canonical = (href: string) => `<link rel=canonical href="${href}">`;

onOneSide("embedded", "following", (side) => {
  const reparse = async (source: string) => side.creel.ended(await side.creel.api(`/sources/${source}/reparse`, {}));
  const byPath = async (source: string, value: (record) => unknown, query = "") =>
    Object.fromEntries(
      (await side.creel.records(source, query)).map((one) => [one.id.replace(/^http:..[^/]+/, ""), value(one)]),
    );

  test("referrers, refreshes, session ids and untyped PDFs, and a reparse gives the same", async () => {
    const echo: Route = ({ request }) =>
      `<title>${request.headers.referer?.replace(/^http:..[^/]+/, "") ?? "none"}</title>`;
    const untyped = { "content-type": "application/octet-stream" };
    const site = await side.sites.of({
      "/": redirect("/list?b=1&a=2"),
      "/list": `${linksTo("/hop", "/hidden-hop", "/stub", "/leaving", "/asp", "/pdf", "/zip", `/t?sid=${SESSION}`, "/t")}
        <a rel=noreferrer href=/quiet></a>`,
      "/hop": redirect(`/landed?sid=${SESSION}`),
      "/hidden-hop": redirect("/hidden", 302, { "referrer-policy": "no-referrer" }),
      "/stub": '<meta http-equiv=refresh content="2;url=/refreshed">',
      "/leaving": '<title>goodbye</title><meta http-equiv=refresh content="5;url=http://127.0.9.9/">',
      "/asp": redirect(`/(S(${SESSION}))/a.aspx`),
      [`/(S(${SESSION}))/a.aspx`]: linksTo("b.aspx"),
      "/b.aspx": { status: 403 },
      "/pdf": { headers: { ...untyped, "content-encoding": "gzip" }, body: gzipSync("%PDF-1.4\n%%EOF\n") },
      "/zip": { headers: { ...untyped, "content-length": "5000" }, body: Buffer.alloc(5000) },
      "*": echo,
    });
    const fields = `start: "${site.url}/", ${FAST}, limits: { maxBytes: 2000 }, handlers: { parse(page, { emit, follow }) {
      emit("page", { url: page.url, title: page.text("title") });
      follow(page.links(), { accept: "application/pdf" });
    } }`;
    expect(await side.creel.crawl("follower", fields)).toMatchObject({ state: "complete", skipped: { type: 1 } });
    const titles = {
      ...{ "/list?a=2&b=1": "links", "/landed": "/list?b=1&a=2", "/t": "/list?b=1&a=2" },
      ...{ "/hidden": "none", "/quiet": "none", "/refreshed": "/stub", "/leaving": "goodbye" },
      ...{ "/a.aspx": "links", "/b.aspx": `/(S(${SESSION}))/a.aspx`, "/pdf": null },
    };
    expect(await byPath("follower", ({ data }) => data.title)).toEqual(titles);
    expect(pathsOf(site).filter((path) => path.startsWith("/t"))).toEqual([`/t?sid=${SESSION}`]);

    const sent = site.log.length;
    expect(await reparse("follower")).toMatchObject({ state: "complete", skipped: { type: 1 } });
    expect(await byPath("follower", ({ data }) => data.title)).toEqual(titles);
    expect(site.log).toHaveLength(sent);
  });

  test("a page that varies by a cookie is read again once that has changed, also in a reparse", async () => {
    const site = await side.sites.of({
      "/": linksTo("/price"),
      "/price": ({ request }) => ({ headers: { vary: "Cookie" }, body: request.headers.cookie ?? "none" }),
      "/euro": { headers: { "set-cookie": "currency=EUR" }, body: "switched" },
    });
    const fields = `start: "${site.url}/", ${FAST}, handlers: { parse(page, { emit, follow, data: { step = 0 } }) {
      if (page.url.endsWith("/price")) emit("price", { id: "step" + step, seen: page.body });
      follow(["/price", "/price", "/euro", "/price"][step], { data: { step: step + 1 } });
    } }`;
    const seen = { step1: "none", step2: "none", step4: "currency=EUR" };
    await side.creel.crawl("varying", fields);
    expect(await byPath("varying", ({ data }) => data.seen)).toEqual(seen);
    expect(await reparse("varying")).toMatchObject({ state: "complete" });
    expect(await byPath("varying", ({ data }) => data.seen)).toEqual(seen);
    expect(pathsOf(site)).toEqual(["/", "/price", "/euro", "/price"]);
  });

  test("site keeps one of true copies, and removes what becomes a copy or noindex", async () => {
    const routes: Record<string, Route> = {
      "/list?page=2": article("pears", canonical("/list")),
      "/list": article("apples"),
      "/orphan": article("orphans", canonical("/gone")),
      "/ring-a": article("rings", canonical("/ring-b")),
      "/ring-b": article("rings", canonical("/ring-a")),
      "/first": article("chains", canonical("/second")),
      "/shy": article("shyness"),
      "/print": article("apples"),
    };
    routes["/"] = `${linksTo(...Object.keys(routes))}<iframe src=/framed></iframe><a rel=nofollow href=/cart></a>`;
    routes["/second"] = article("chains", canonical("/third"));
    routes["/third"] = article("chains");
    routes["/framed"] = article("frames");
    const site = await side.sites.of(routes);
    const crawl = async () => {
      const report = await side.creel.crawl("site.copies", undefined, { url: `${site.url}/`, rate: "1000" });
      expect(report).toMatchObject({ state: "complete" });
      return (await side.creel.records("site.copies")).map(({ id }) => id.replace(site.url, ""));
    };
    const lasting = ["/", "/framed", "/list", "/list?page=2", "/orphan", "/ring-a", "/third"];
    expect(await crawl()).toEqual([...lasting, "/print", "/shy"].sort());
    expect(pathsOf(site)).toEqual([...new Set(pathsOf(site))]);
    expect(pathsOf(site)).not.toContain("/cart");

    routes["/shy"] = { headers: { "x-robots-tag": "noindex" }, body: article("shyness") };
    routes["/print"] = { headers: { link: "</list>; rel=canonical" }, body: article("apples") };
    expect(await crawl()).toEqual(lasting);
  });

  test("provenance has the latest signals of use, though the records stay the same", async () => {
    const routes: Record<string, Route> = {
      "/robots.txt": "User-agent: *\nContent-Signal: /news ai-train=no",
      "/": linksTo("/news", "/tagged", "/later"),
      "/news": article("news"),
      "/tagged": article("tags", "<meta name=tdm-reservation content=1>"),
      "/later": article("later"),
    };
    const site = await side.sites.of(routes);
    const usage = (query = "") => byPath("signals", ({ provenance }) => provenance.usage, query);
    const out = join(side.creel.dir, "signals.jsonl");
    const onRelease = `onRelease: { export: ${JSON.stringify(out)}, omitReserved: ["ai-input"] }`;
    const first = await side.creel.crawl("signals", `${onRelease}, ${crawlAll(`${site.url}/`)}`);
    await expect.poll(() => readFileSync(out, "utf8"), { timeout: 30_000 }).toContain("/news");
    expect(readFileSync(out, "utf8")).not.toContain("/tagged");
    const before = { "/news": { "ai-train": false }, "/tagged": { tdm: false } };
    expect(await usage()).toEqual(before);

    routes["/tagged"] = article("tags");
    routes["/later"] = { headers: { "content-usage": "search=n" }, body: article("later") };
    expect(await side.creel.crawl("signals")).toMatchObject({ records: { unchanged: 4 } });
    const after = { "/news": { "ai-train": false }, "/later": { search: false } };
    expect([await usage(), await usage("?latest=true"), await usage(`?run=${first.run}`)]).toEqual([
      after,
      after,
      before,
    ]);
    const exported = await side.creel.lines(["export", "signals", "--omit-reserved", "ai-train"]);
    expect(exported.map(({ data }) => data.title)).toEqual(["links", "later", "tags"]);
  });
});
