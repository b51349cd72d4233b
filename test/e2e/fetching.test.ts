import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { monotonicMs } from "../site/request-log.ts";
import { onBothSides } from "../support/side.ts";
import { gapsMs, linksTo, numbered, pathsOf, type Route } from "../support/sites.ts";
import { crawlAll } from "../support/sources.ts";
import { until } from "../support/until.ts";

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

onBothSides("fetching", (side) => {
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
