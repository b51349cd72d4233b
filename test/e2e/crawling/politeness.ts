import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { latch } from "../../support/latch.ts";
import { onBothSides } from "../../support/side.ts";
import { gapsMs, linksTo, numbered, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, EVERY_PAGE, FAST } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

// The sites share this test's event loop, which may note an arrival late and so shorten the next gap.
const LOG_JITTER_MS = 60;
const robots = (body: string) => ({ headers: { "content-type": "text/plain" }, body });

onBothSides("politeness", (side) => {
  test("the default is one request a second, robots.txt and redirects included, under Creel's own name", async () => {
    const site = await side.sites.of({ "/": linksTo("/a"), "/a": redirect("/b"), "/b": "b" });
    await side.creel.crawl(
      "default-rate",
      `start: ["${site.url}/"], contact: "https://example.test/bot", ${EVERY_PAGE}`,
    );
    expect(site.log.map(({ path }) => path)).toEqual(["/robots.txt", "/", "/a", "/b"]);
    expect(Math.min(...gapsMs(site.log))).toBeGreaterThan(1000 - LOG_JITTER_MS);
    expect(site.log[0].headers["user-agent"]).toMatch(/^creel\/\d\S+ \(\+https:\/\/example.test\/bot\)$/);
  });

  test("robots.txt is obeyed for the agent's token, and fetched once for all runs", async () => {
    const site = await side.sites.of({
      "/robots.txt": robots("User-agent: *\nDisallow: /\n\nUser-agent: shopbot\nDisallow: /private"),
      "/": linksTo("/open", "/private/1", "/hop"),
      "/hop": redirect("/private/2"),
      "*": "page",
    });
    const report = await side.creel.crawl("obeys", crawlAll(`${site.url}/`, 'userAgent: "ShopBot/2"'));
    expect(report).toMatchObject({
      state: "complete",
      requests: { discovered: 4, done: 2, skipped: 2 },
      skipped: { robots: 2 },
    });
    const forbidden = await side.creel.crawl("disallowed", crawlAll(`${site.url}/`));
    expect(forbidden).toMatchObject({ state: "incomplete", failed: { robots: 1 } });
    expect(site.log.map(({ path }) => path).sort()).toEqual(["/", "/hop", "/open", "/robots.txt"]);
  });

  test("Crawl-delay slows a faster source, also when robots.txt has moved to another host", async () => {
    const other = await side.sites.of({ "/rules": robots("User-agent: *\nCrawl-delay: 0.5") });
    const site = await side.sites.of({
      "/robots.txt": redirect(`${other.url}/rules`, 301),
      "/": linksTo(...numbered(4)),
      "*": "page",
    });
    expect((await side.creel.crawl("delay", crawlAll(`${site.url}/`))).requests.done).toBe(5);
    expect(Math.min(...gapsMs(site.log))).toBeGreaterThan(500 - LOG_JITTER_MS);
  });

  test("a 403 for robots.txt restricts nothing", async () => {
    const site = await side.sites.of({
      "/robots.txt": { status: 403, body: "User-agent: *\nDisallow: /" },
      "/": "page",
    });
    expect((await side.creel.crawl("robots-403", crawlAll(`${site.url}/`))).state).toBe("complete");
  });

  test("a 5xx for robots.txt forbids everything until it passes", async () => {
    const site = await side.sites.of({ "/robots.txt": ({ hits }) => ({ status: hits < 3 ? 500 : 404 }), "/": "page" });
    expect((await side.creel.crawl("robots-later", crawlAll(`${site.url}/`))).state).toBe("complete");
    expect(site.log.map(({ path }) => path)).toEqual(["/robots.txt", "/robots.txt", "/robots.txt", "/"]);
  });

  test("a dead site is found dead once, however many requests wait for it", async () => {
    const site = await side.sites.of({ "/robots.txt": { status: 500 } });
    const start = `start: () => Array.from({ length: 3000 }, (_, n) => "${site.url}/" + n)`;
    const report = await side.creel.crawl("dead", `${start}, retries: 1, ${FAST}, ${EVERY_PAGE}`);
    expect(report).toMatchObject({ state: "incomplete", requests: { discovered: 3000, failed: 3000, open: 0 } });
    expect(site.log.map(({ path }) => path)).toEqual(["/robots.txt", "/robots.txt"]);
    expect((await side.creel.failures(report))[0].reason).toMatch(/robots.txt .* unreachable .* HTTP 500/);
  });

  test("a site that dies during a crawl is tested once, and not by each request", async () => {
    const site = await side.sites.of({ "/": linksTo(...numbered(500)) });
    await side.creel.crawl("dies", `start: ["${site.url}/"], ${FAST}, handlers: { parse() {} }`);
    site.addFault({ kind: "reset" });
    const start = `start: () => Array.from({ length: 500 }, (_, n) => "${site.url}/p/" + n)`;
    const report = await side.creel.crawl("dies", `${start}, retries: 1, politeness: { rate: 50 }, ${EVERY_PAGE}`);
    expect(report.requests).toMatchObject({ failed: 500, open: 0 });
    expect(site.log.length).toBeLessThan(60);
  });

  test("going on without robots.txt takes a reason, which the report shows", async () => {
    const site = await side.sites.of({ "/robots.txt": robots("User-agent: *\nDisallow: /"), "/": "page" });
    await expect(side.creel.crawl("no-reason", crawlAll(`${site.url}/`, "robots: { ignore: true }"))).rejects.toThrow(
      /written reason/,
    );
    const report = await side.creel.crawl(
      "reason",
      crawlAll(`${site.url}/`, 'robots: { ignore: true, reason: "our own site" }'),
    );
    expect(report).toMatchObject({ state: "complete", robots: { ignored: true, reason: "our own site" } });
    expect(site.log.map(({ path }) => path)).toEqual(["/"]);
  });

  test.each([
    ["429 with seconds", 429, () => "2"],
    ["503 with a date", 503, () => new Date(Date.now() + 3000).toUTCString()],
  ])("a %s pauses the domain, doubles its delay and uses no retry", async (_, status, retryAfter) => {
    let refusals = 0;
    const site = await side.sites.of({
      "/": linksTo(...numbered(6)),
      "*": () => (refusals++ < 2 ? { status, headers: { "retry-after": retryAfter() } } : "page"),
    });
    const report = await side.creel.crawl(
      `pause-${status}`,
      crawlAll(`${site.url}/`, "retries: 0, politeness: { rate: 10 }"),
    );
    expect(report).toMatchObject({ state: "complete", requests: { done: 7 }, network: { retries: 0, refusals: 2 } });
    const [first, second, healed] = gapsMs(site.log.slice(2));
    expect(Math.min(first, second)).toBeGreaterThan(2000 - LOG_JITTER_MS);
    expect(healed).toBeGreaterThan(360 - LOG_JITTER_MS);
  });

  test("a 429 for robots.txt is a pause, and no licence to crawl", async () => {
    const site = await side.sites.of({
      "/robots.txt": ({ hits }) =>
        hits === 1 ? { status: 429, headers: { "retry-after": "1" } } : robots("User-agent: *\nDisallow: /no"),
      "/": linksTo("/no"),
    });
    expect((await side.creel.crawl("robots-429", crawlAll(`${site.url}/`, "retries: 0"))).skipped).toEqual({
      robots: 1,
    });
    expect(gapsMs(site.log)[0]).toBeGreaterThan(1000 - LOG_JITTER_MS);
  });

  test("a domain that refuses for a long, stated time fails its requests at once", async () => {
    const site = await side.sites.of({
      "/": linksTo(...numbered(50)),
      "*": { status: 429, headers: { "retry-after": "86400" } },
    });
    const report = await side.creel.crawl("refuses", crawlAll(`${site.url}/`, "politeness: { rate: 100 }"));
    expect(report).toMatchObject({ state: "incomplete", failed: { refused: 50 } });
    expect(pathsOf(site)).toHaveLength(2);
  });

  test("a domain that keeps refusing ends the run at its limit", async () => {
    const site = await side.sites.of({ "/": linksTo(...numbered(20)), "*": { status: 503 } });
    const report = await side.creel.crawl("keeps-refusing", crawlAll(`${site.url}/`, "limits: { refusalSeconds: 2 }"));
    expect(report.failed).toEqual({ refused: 20 });
    expect((await side.creel.failures(report))[0].reason).toContain("limits.refusalSeconds of 2");
  });

  test("one URL that always gives 503, on a site that is well, uses up its own retries", async () => {
    const site = await side.sites.of({
      "/": linksTo("/bad", ...numbered(60)),
      "/bad": { status: 503, headers: { "retry-after": "0" } },
      "*": "page",
    });
    const report = await side.creel.crawl("one-bad", crawlAll(`${site.url}/`, "retries: 0, politeness: { rate: 20 }"));
    expect(report.requests).toMatchObject({ done: 61, failed: 1 });
  });

  test("the strictest of two sources holds for both", async () => {
    const site = await side.sites.of({
      "/": linksTo(...numbered(200)),
      "/fast": linksTo(...numbered(4, "/f/")),
      "*": "page",
    });
    side.creel.source("strict", crawlAll(`${site.url}/`, "politeness: { rate: 4 }"));
    const strict = await side.creel.api("/runs", { source: "strict" });
    await until("the strict run to begin", () => site.log.length > 2);
    await side.creel.crawl("lax", crawlAll(`${site.url}/fast`));
    await side.creel.api(`/runs/${strict.run}/cancel`, {});
    expect(pathsOf(site)).toContain("/f/4");
    expect(Math.min(...gapsMs(site.log))).toBeGreaterThan(250 - LOG_JITTER_MS);
  });

  test.each([1, 3])("concurrency %i is used, and never passed", async (concurrency) => {
    const site = await side.sites.of({ "/": linksTo(...numbered(12)), "*": () => sleep(300, "page") });
    await side.creel.crawl(
      `lanes-${concurrency}`,
      crawlAll(`${site.url}/`, `politeness: { rate: 1000, concurrency: ${concurrency} }`),
    );
    expect(site.maxInFlight()).toBe(concurrency);
  });

  test("a slow answer holds up no request that the domain has a slot for", async () => {
    const gate = latch();
    const site = await side.sites.of({ "/slow": () => gate.passed.then(() => "late"), "*": "page" });
    const quick = numbered(20, `${site.url}/`);
    const start = [{ url: `${site.url}/slow`, priority: 1 }, ...quick];
    const crawling = side.creel.crawl(
      "slow-one",
      `start: ${JSON.stringify(start)}, ${FAST}, retries: 0, ${EVERY_PAGE}`,
    );
    await until("the quick pages", () => quick.every((url) => site.log.some(({ path }) => site.url + path === url)));
    gate.open();
    expect(await crawling).toMatchObject({ state: "complete", requests: { done: 21 } });
  });

  test("adaptive throttling slows down with the site's latency", async () => {
    const site = await side.sites.of({ "/": () => sleep(800, linksTo(...numbered(2))), "*": "page" });
    await side.creel.crawl("adaptive", crawlAll(`${site.url}/`, "politeness: { rate: 100, adaptive: true }"));
    expect(gapsMs(site.log).at(-1)).toBeGreaterThan(400 - LOG_JITTER_MS);
  });

  test("block pages end as blocked, whatever their status, and are never parsed or retried", async () => {
    const site = await side.sites.of({
      "/": linksTo("/200", "/403", "/503", "/own", "/fine"),
      "/own": "<h1>Go away</h1>",
      "*": "page",
    });
    for (const status of [200, 403, 503]) site.addFault({ kind: "challenge", status, on: `/${status}` });
    const report = await side.creel.crawl(
      "blocked",
      crawlAll(`${site.url}/`, 'blocked: (page) => page.text("h1") === "Go away"'),
    );
    expect(report).toMatchObject({ state: "incomplete", failed: { blocked: 4 }, kinds: { page: 2 } });
    expect(pathsOf(site)).toHaveLength(6);
  });
});
