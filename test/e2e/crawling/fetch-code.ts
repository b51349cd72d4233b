import { createHmac } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/creel.ts";
import { onOneSide } from "../../support/side.ts";
import { gapsMs, linksTo, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";

const EXAMPLES = `import { lenient } from "${join(ROOT, "examples/extending/lenient-engine.ts")}";
import { signedRequests } from "${join(ROOT, "examples/extending/signed-requests.ts")}";`;

onOneSide("embedded", "a source's own fetching code", (side) => {
  const crawl = (name: string, fields: string) => {
    side.creel.source(name, fields, EXAMPLES);
    return side.creel.crawl(name);
  };

  test("middleware changes what is sent and what is stored, and never sees robots.txt", async () => {
    const site = await side.sites.of({
      "/robots.txt": ({ request }) => ({ status: request.headers["x-signature"] ? 500 : 404 }),
      "/api": ({ request }) => `)]}'\n${JSON.stringify({ id: request.headers["x-signature"] })}`,
    });
    await crawl(
      "signed",
      `start: "${site.url}/api", ${FAST}, retries: 0, middleware: [signedRequests("${site.url}", "key")],
      handlers: { parse: (page, { emit }) => emit("answer", page.json()) }`,
    );
    const id = createHmac("sha256", "key").update("GET /api").digest("hex");
    expect(await side.creel.records("signed")).toMatchObject([{ id }]);
  });

  test.each([
    ["url", 'request(request) { request.url += "private"; }', "read only property 'url'"],
    ["host", 'request({ headers }) { headers.Host = "other"; }', "may not change the host"],
    ["size", "response(response) { response.body = Buffer.alloc(101); }", "limits.maxBytes"],
    ["time", "request: () => new Promise(() => {})", "limits.timeoutSeconds"],
  ])("middleware cannot get round the rules on a request's %s", async (name, middleware, reason) => {
    const site = await side.sites.of({ "*": "page" });
    const limits = `limits: { maxBytes: 100, timeoutSeconds: ${name === "time" ? 3 : 60} }`;
    const report = await crawl(name, crawlAll(site.url, `retries: 0, ${limits}, middleware: [{ ${middleware} }]`));
    expect(await side.creel.failures(report)).toMatchObject([{ reason: expect.stringContaining(reason) }]);
    expect(pathsOf(site)).not.toContain("/private");
  });

  test("a custom engine is under robots.txt, the rate and the limits, and provenance names it", async () => {
    const site = await side.sites.of({
      "/robots.txt": "User-agent: *\nDisallow: /private",
      "/": linksTo("/moved", "/private", "/large"),
      "/moved": redirect("/old"),
      "/old": ({ request }) => void request.socket.end("HTTP/1.0 200 OK\r\nX-Odd: \x01\r\n\r\n<title>old</title>"),
      "/large": "x".repeat(1001),
    });
    const more = 'politeness: { rate: 4 }, limits: { maxBytes: 1000 }, engine: "lenient", engines: { lenient }';
    expect(await crawl("own", crawlAll(site.url, more))).toMatchObject({
      skipped: { robots: 1 },
      failed: { "too-large": 1 },
    });
    expect(await side.creel.records("own", "?latest=true")).toMatchObject([
      { provenance: { engine: "lenient" } },
      { data: { title: "old" }, provenance: { engine: "lenient" } },
    ]);
    expect(gapsMs(site.log).reduce((sum, ms) => sum + ms)).toBeGreaterThan(700);
  });

  test("a transport needs a reason, which the report then shows", async () => {
    const site = await side.sites.of({ "/": "page" });
    const transport = { profile: "firefox", reason: "The owner's firewall takes browsers only" };
    await expect(crawl("unreasoned", crawlAll(site.url, 'transport: { profile: "chrome" }'))).rejects.toThrow(
      "needs a written reason",
    );
    expect(await crawl("reasoned", crawlAll(site.url, `transport: ${JSON.stringify(transport)}`))).toMatchObject({
      state: "complete",
      transport,
      notes: [expect.stringContaining(transport.reason)],
    });
  });
});
