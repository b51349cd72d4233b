import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { monotonicMs } from "../../site/request-log.ts";
import type { Site } from "../../site/serve.ts";
import { latch } from "../../support/latch.ts";
import { onOneSide } from "../../support/side.ts";
import { gapsMs, linksTo, numbered, pathsOf, type Route, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

/** Writes a piece every 50 ms, for ever unless `pieces` says how many. */
function stream(type: string, piece: string, pieces = Number.POSITIVE_INFINITY): Route {
  return ({ response }) => {
    response.writeHead(200, { "content-type": type });
    let written = 0;
    const timer = setInterval(() => (written++ < pieces ? response.write(piece) : response.end()), 50);
    response.on("close", () => clearInterval(timer));
    return undefined;
  };
}

onOneSide("embedded", "fetching", (side) => {
  test.each([
    ["runs", "pause"],
    ["runs", "cancel"],
    ["domains", "pause"],
    ["domains", "block"],
  ])("no request starts once %s/%s has answered", async (topic, command) => {
    const site = await side.sites.of({ "/": linksTo(...numbered(50)), "*": "page" });
    const source = `halt-${topic}-${command}`;
    side.creel.source(source, crawlAll(`${site.url}/`, "politeness: { rate: 0.6, concurrency: 3 }"));
    const { run } = await side.creel.api("/runs", { source });
    await until("the first link", () => pathsOf(site).length > 1);
    await side.creel.api(`/${topic}/${topic === "runs" ? run : new URL(site.url).hostname}/${command}`, {});
    const answeredAtMs = monotonicMs();
    // Only time can show that nothing comes. This is past the next token.
    await sleep(2000);
    expect(site.log.filter(({ arrivedAtMs }) => arrivedAtMs > answeredAtMs)).toEqual([]);
  });

  const unavailable = (retryAfter?: string) => ({
    status: 503,
    headers: retryAfter ? { "retry-after": retryAfter } : {},
  });

  test.each([
    ["two that come first", 2, 1, undefined, "linked"],
    ["two that come last", 2, -1, "1", "linked"],
    ["many that come first", 30, 1, "2", "linked"],
    ["many start URLs that come first", 12, 1, undefined, "starts"],
  ])("pages that answer 503 fail alone: %s", async (_, count, priority, retryAfter, how) => {
    const site = await side.sites.of({
      ...Object.fromEntries(numbered(count, "/bad/").map((path) => [path, unavailable(retryAfter)])),
      "*": "page",
    });
    const bad = numbered(count, `${site.url}/bad/`).map((url) => ({ url, priority }));
    const all = JSON.stringify([...bad, ...numbered(10, `${site.url}/p/`)]);
    const report = await side.creel.crawl(
      `broken-${count}-${priority}`,
      `start: ${how === "starts" ? all : `["${site.url}/p/1"]`}, retries: 1, politeness: { rate: 100 },
      handlers: { parse: (page, { follow }) => follow(${all}) }`,
    );
    expect(report.requests).toMatchObject({ done: 10, failed: count });
  });

  test("a site that begins to refuse everything gets one request after each pause", async () => {
    const site = await side.sites.of({
      "/": ({ hits }) => (hits > 1 ? unavailable() : linksTo(...numbered(20))),
      "*": unavailable(),
    });
    const settings = "politeness: { rate: 100 }, limits: { refusalSeconds: 6 }";
    expect((await side.creel.crawl("down", crawlAll(`${site.url}/`, settings))).failed).toEqual({ refused: 20 });
    expect(pathsOf(site)).toHaveLength(4);
    const [first, second] = gapsMs(site.log.slice(2));
    expect([first > 900, second > 1900]).toEqual([true, true]);
  });

  const dataOf = async (source: string) => (await side.creel.records(source)).map(({ data }) => data);

  async function expectSameOnReparse(source: string, site: Site) {
    const [before, sent] = [await dataOf(source), site.log.length];
    const report = await side.creel.ended(await side.creel.api(`/sources/${source}/reparse`, {}));
    expect([report.state, await dataOf(source), site.log.length]).toEqual(["complete", before, sent]);
  }

  test.each(["always", "never"])("a response is reused only in its own language, with refresh %s", async (refresh) => {
    const site = await side.sites.of({
      "/": ({ request: { headers } }) => ({
        status: headers["if-none-match"] ? 304 : 200,
        headers: { etag: '"1"', vary: "Accept-Encoding, X-Market" },
        body: `${headers["accept-language"]} ${headers["x-market"]}`,
      }),
    });
    const crawl = async (language: string, market: string, other = "") => {
      const { network } = await side.creel.crawl(
        `vary-${refresh}`,
        `start: [{ url: "${site.url}/", refresh: "${refresh}" }], ${FAST},
        headers: { "Accept-Language": "${language}", "X-Market": "${market}", "X-Other": "x${other}" },
        handlers: { parse: (page, { emit }) => emit("page", { id: 1, text: page.body }) }`,
      );
      return [(await dataOf(`vary-${refresh}`))[0].text, network.fetched];
    };
    expect(await crawl("en", "uk")).toEqual(["en uk", 1]);
    expect(await crawl("de", "uk")).toEqual(["de uk", 1]);
    expect(await crawl("de", "at")).toEqual(["de at", 1]);
    expect(await crawl("de", "at", "changed")).toEqual(["de at", 0]);
  });

  test("a run that takes over another's responses asks again for those in another language", async () => {
    const site = await side.sites.of({
      "/": ({ request }) => ({ headers: { vary: "accept-language" }, body: request.headers["accept-language"] }),
      "/late": ({ hits }) => (hits > 1 ? "late" : { status: 500 }),
    });
    const source = (language: string) => `start: ["${site.url}/", "${site.url}/late"], ${FAST}, retries: 0,
      headers: { "accept-language": "${language}" },
      handlers: { parse: (page, { emit }) => emit("page", { url: page.url, text: page.body }) }`;
    const { run } = await side.creel.crawl("takes-over", source("en"));
    side.creel.source("takes-over", source("de"));
    await side.creel.ended(await side.creel.api(`/runs/${run}/retry`, {}));
    expect((await dataOf("takes-over")).map(({ text }) => text)).toEqual(["de", "late"]);
  });

  test.each(["parse", "other"])("a page is read anew after a login, by the handler %s", async (handler) => {
    const site = await side.sites.of({
      "/account": ({ request, hits }) => `<h1>${request.headers.cookie ?? "guest"}</h1><b>${hits}</b>`,
      "/login": { headers: { "set-cookie": "user=ada" }, body: linksTo("/home") },
      "/home": linksTo("/account"),
    });
    const source = `login-${handler}`;
    const account = `emit("account", { url: page.url, user: page.text("h1") });`;
    const fields = `start: ["${site.url}/account"], ${FAST}, handlers: {
      parse(page, { emit, follow }) {
        ${account}
        follow("/login", { form: { password: "x", token: page.text("b") }, handler: "in" });
      },
      other(page, { emit }) { ${account} },
      in: (page, { follow }) => follow(page.links(), { handler: "home" }),
      home: (page, { follow }) => follow(page.links(), { handler: "${handler}" }),
    }`;
    expect((await side.creel.crawl(source, fields)).state).toBe("complete");
    expect((await dataOf(source)).map(({ user }) => user)).toEqual(["user=ada"]);
    expect(pathsOf(site).filter((path) => path === "/account")).toHaveLength(2);
    await expectSameOnReparse(source, site);
  });

  test("a page is read anew after each POST that gives it other data", async () => {
    let items = 0;
    const site = await side.sites.of({ "/cart": () => `${items}`, "/add": () => `${++items}` });
    await side.creel.crawl(
      "cart",
      `start: ["${site.url}/cart"], ${FAST}, handlers: {
        parse(page, { emit, follow, data: { added = 0 } }) {
          emit("cart", { id: added, items: page.body });
          if (added < 2) follow("/add", { json: { added }, data: { added: added + 1 }, handler: "added" });
        },
        added: (page, { follow, data }) => follow("/cart", { data, handler: "parse" }),
      }`,
    );
    expect((await dataOf("cart")).map(({ items }) => items)).toEqual(["0", "1", "2"]);
    await expectSameOnReparse("cart", site);
  });

  test.each([
    ["forwards", (links: string[]) => links],
    ["backwards", (links: string[]) => links.toReversed()],
  ])("a page's URL does not depend on which link came first: %s", async (name, order) => {
    const links = ["/a?utm_source=x", "/a?gclid=1", "/b?y=2&x=1", "/b?x=1&y=2", "/%63", "/c", "/r1", "/r2"];
    const site = await side.sites.of({
      "/": linksTo(...order([...links, "/e?sid=1", "/e?sid=2"])),
      "/r1": redirect("/d?fbclid=1"),
      "/r2": redirect("/d?utm_medium=2"),
      "*": "page",
    });
    const source = `spelt-${name}`;
    await side.creel.crawl(source, crawlAll(`${site.url}/`, 'canonicalize: (url) => url.replace(/sid=./, "")'));
    const urls = ["/", "/a", "/b?x=1&y=2", "/c", "/d", "/e"].map((path) => site.url + path);
    expect((await side.creel.records(source)).map(({ id, provenance }) => [id, provenance.url])).toEqual(
      urls.map((url) => [url, url]),
    );
    expect(pathsOf(site)).toHaveLength(8);
    await expectSameOnReparse(source, site);
  });

  test("a request accepts what any link to it does, whenever that is found", async () => {
    const pdf = { headers: { "content-type": "application/pdf" }, body: "%PDF" };
    const accepting = latch();
    const site = await side.sites.of({
      "/skipped.pdf": pdf,
      "/same-page.pdf": pdf,
      "/in-flight.pdf": () => accepting.passed.then(() => pdf),
      "/later": () =>
        until("the skip", async () => (await side.creel.api(`/runs/${run}`)).skipped.type).then(() => "ok"),
      "/last": () => {
        accepting.open();
        return "page";
      },
      "*": "page",
    });
    side.creel.source(
      "accepts",
      `start: ["${site.url}/"], ${FAST}, handlers: {
        parse(page, { follow }) {
          follow(["/skipped.pdf", "/in-flight.pdf", "/same-page.pdf", "/html"], { handler: "file" });
          follow("/same-page.pdf", { handler: "file", accept: "application/pdf" });
          follow("/later", { handler: "later" });
        },
        later(page, { follow }) {
          follow(["/skipped.pdf", "/in-flight.pdf", "/html"], { handler: "file", accept: "application/pdf" });
          follow("/last", { handler: "file" });
        },
        file(page, { emit, count }) { emit("file", { url: page.url }); count("parsed"); },
      }`,
    );
    const { run } = await side.creel.api("/runs", { source: "accepts" });
    expect(await side.creel.ended({ run })).toMatchObject({
      requests: { done: 7, skipped: 0 },
      counters: { parsed: 5 },
    });
    expect(pathsOf(site).filter((path) => path === "/html" || path === "/same-page.pdf")).toHaveLength(2);
    await expectSameOnReparse("accepts", site);
  });

  test("an endless body fails once, while a slow one is read and a stalled one is retried", async () => {
    const site = await side.sites.of({
      "/": linksTo("/drip", "/steady", "/events", "/slow", "/stalls"),
      "/drip": stream("text/html", "x"),
      "/steady": stream("text/html", "x".repeat(5000)),
      "/events": stream("text/event-stream", "data: x\n\n", 100_000),
      "/slow": stream("text/html", "x".repeat(5000), 20),
      "/stalls": ({ hits, response }) => (hits > 1 ? "page" : void response.write("<title>")),
    });
    const report = await side.creel.crawl("endless", crawlAll(`${site.url}/`, "limits: { timeoutSeconds: 4 }"));
    expect(report).toMatchObject({ requests: { done: 3, failed: 3 }, network: { retries: 1 } });
    for (const { reason } of await side.creel.failures(report)) expect(reason).toContain("does not end");
    expect(pathsOf(site).sort()).toEqual(["/", "/drip", "/events", "/slow", "/stalls", "/stalls", "/steady"]);
  });
});
