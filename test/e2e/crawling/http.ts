import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { onBothSides } from "../../support/side.ts";
import { linksTo, numbered, pathsOf, redirect } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";

const TOKEN = "s3cr3t/value&more";

// The services that the subjects share are started later, and inherit it.
process.env.SITE_TOKEN = TOKEN;

const paths = (records) => records.map(({ data }) => new URL(data.url).pathname).sort();

onBothSides("HTTP", (side) => {
  test("bodies are decoded once and read in their charset, and provenance has the decoded body's hash", async () => {
    const latin = Buffer.from('<meta charset="windows-1252"><title>Caf\xe9 \x80</title>', "latin1");
    const site = await side.sites.of({
      "/": linksTo("/gzip", "/br"),
      "/gzip": { headers: { "content-encoding": "gzip" }, body: gzipSync(latin) },
      "/br": { headers: { "content-encoding": "br" }, body: brotliCompressSync("<title>Café €</title>") },
    });
    await side.creel.crawl("decoded", crawlAll(`${site.url}/`));
    const [, br, gzip] = await side.creel.records("decoded");
    expect([br.data.title, gzip.data.title]).toEqual(["Café €", "Café €"]);
    expect(gzip.provenance.sha256).toBe(createHash("sha256").update(latin).digest("hex"));
  });

  test.each([
    [302, "GET", ""],
    [307, "POST", "a=1"],
  ])("a POST that gets a %i goes on as a %s", async (status, method, body) => {
    const site = await side.sites.of({
      "/from": redirect("/to", status),
      "/to": (visit) => `<title>${visit.request.method} ${visit.body}</title>`,
    });
    const source = `start: [{ url: "${site.url}/from", form: { a: 1 } }], ${FAST},
        handlers: { parse: (page, { emit }) => emit("page", { title: page.text("title") }) }`;
    expect((await side.creel.crawl(`post-${status}`, source)).requests).toMatchObject({ discovered: 1, done: 1 });
    expect((await side.creel.records(`post-${status}`))[0].data.title).toBe(`${method} ${body}`.trim());
  });

  test("links that lead to one page fetch it once and give it once", async () => {
    const site = await side.sites.of({
      "/": linksTo("/a", "/b", "/c", "/c#top"),
      "/a": redirect("/c", 301),
      "/b": redirect("/c"),
      "/c": "c",
    });
    const report = await side.creel.crawl(
      "once",
      `start: ["${site.url}/"], ${FAST}, handlers: { parse(page, { emit, follow, count }) {
          emit("page", { url: page.url }); count("pages"); follow(page.links()); } }`,
    );
    expect(report).toMatchObject({
      requests: { discovered: 4, done: 4 },
      kinds: { page: 2 },
      counters: { pages: 2 },
    });
    expect(pathsOf(site).sort()).toEqual(["/", "/a", "/b", "/c"]);
  });

  test("a redirect that comes back with a cookie is followed; a loop or a way out of scope is skipped", async () => {
    const outside = await side.sites.of({ "*": "outside" });
    const site = await side.sites.of({
      "/": linksTo("/gated", "/loop", "/out", "/nowhere", "http://[bad", "mailto:a@b.test"),
      "/gated": ({ request }) => (request.headers.cookie === "seen=1" ? "inside" : redirect("/consent")),
      "/consent": redirect("/gated", 302, { "set-cookie": "seen=1" }),
      "/loop": redirect("/loop"),
      "/out": redirect(`${outside.url}/`),
      "/nowhere": redirect("ftp://example.test/"),
    });
    const report = await side.creel.crawl("loops", crawlAll(`${site.url}/`));
    expect(report).toMatchObject({ state: "complete", skipped: { redirect: 2, scope: 1 } });
    expect(paths(await side.creel.records("loops"))).toEqual(["/", "/gated"]);
    expect(outside.log).toEqual([]);

    site.log.splice(0);
    const replay = await side.creel.ended(await side.creel.api("/sources/loops/reparse", {}));
    expect(replay).toMatchObject({ state: "complete", requests: report.requests, records: { unchanged: 2 } });
    expect(site.log).toEqual([]);
  });

  test("faults that may pass are retried, and a body cut short is never taken for whole", async () => {
    const site = await side.sites.of({
      "/": linksTo("/500", "/reset", "/cut", "/always", "/gone"),
      "/gone": { status: 404 },
      "*": `<title>whole</title>${"x".repeat(2000)}`,
    });
    site.addFault({ kind: "status", status: 500, on: "/500", times: 1 });
    site.addFault({ kind: "reset", on: "/reset", times: 1 });
    site.addFault({ kind: "cut", on: "/cut", times: 1 });
    site.addFault({ kind: "cut", on: "/always" });
    const report = await side.creel.crawl("retries", crawlAll(`${site.url}/`, "retries: 2"));
    expect(report).toMatchObject({
      requests: { done: 4, skipped: 1, failed: 1 },
      network: { retries: 5 },
      failed: { broken: 1 },
    });
    expect(pathsOf(site).filter((path) => path === "/always")).toHaveLength(3);
  });

  test("a bomb, an endless body and a slow drip end at the limits, which the reasons name", async () => {
    const drip =
      (chunk: string) =>
      ({ response }) => {
        response.writeHead(200, { "content-type": "text/html" });
        const timer = setInterval(() => response.write(chunk), 5);
        response.on("close", () => clearInterval(timer));
        return undefined;
      };
    const site = await side.sites.of({
      "/": linksTo("/bomb", "/endless", "/drip"),
      "/bomb": { headers: { "content-encoding": "gzip" }, body: gzipSync(Buffer.alloc(20_000_000)) },
      "/endless": drip("x".repeat(200_000)),
      "/drip": drip("x"),
    });
    const report = await side.creel.crawl(
      "limits",
      crawlAll(`${site.url}/`, "retries: 0, limits: { maxBytes: 100000, timeoutSeconds: 4 }"),
    );
    expect(report.failed).toEqual({ "too-large": 2, timeout: 1 });
    expect((await side.creel.failures(report)).map(({ reason }) => /limits\.\w+/.exec(reason)?.[0])).toEqual([
      "limits.maxBytes",
      "limits.maxBytes",
      "limits.timeoutSeconds",
    ]);
  });

  test("other types are dropped unless accepted", async () => {
    const pdf = { headers: { "content-type": "application/pdf" }, body: "%PDF" };
    const site = await side.sites.of({ "/": "home", "/a.pdf": pdf, "/b.pdf": pdf });
    const report = await side.creel.crawl(
      "types",
      `start: ["${site.url}/"], ${FAST}, handlers: {
          parse(page, { follow }) { follow("/a.pdf", { handler: "file" }); follow("/b.pdf", { handler: "file", accept: ["application/*"] }); },
          file: (page, { emit }) => emit("pdf", { url: page.url, size: page.bytes.length }) }`,
    );
    expect(report.skipped).toEqual({ type: 1 });
    expect((await side.creel.records("types")).map(({ data }) => data)).toEqual([
      { url: `${site.url}/b.pdf`, size: 4 },
    ]);
  });

  test("a form login's cookie serves the whole run, and no other run", async () => {
    const inside = ({ request }) =>
      request.headers.cookie === "sid=cookie-value" ? linksTo(...numbered(30)) : { status: 403 };
    const site = await side.sites.of({
      "/account": (visit) => (visit.request.headers.cookie ? inside(visit) : '<input name="csrf" value="c1">'),
      "/login": ({ body }) =>
        body === `csrf=c1&password=${encodeURIComponent(TOKEN)}`
          ? redirect("/account", 303, { "set-cookie": "sid=cookie-value; Max-Age=9223372036854775807" })
          : { status: 401 },
      "*": inside,
    });
    const source = `start: ["${site.url}/account"], ${FAST}, handlers: {
        parse(page, { follow }) {
          follow("/login", { handler: "inside", form: { csrf: page.attr("[name=csrf]", "value"), password: secret("SITE_TOKEN") } });
        },
        inside(page, { emit, follow }) { emit("page", { url: page.url, headers: page.headers }); follow(page.links()); } }`;
    for (let run = 0; run < 2; run++)
      expect(await side.creel.crawl("login", source)).toMatchObject({ state: "complete", kinds: { page: 31 } });
    // New code that wants one more page gets it with the old login's cookie.
    side.creel.source("login", source.replace("follow(page.links())", 'follow([...page.links(), "/extra"])'));
    const replay = await side.creel.ended(await side.creel.api("/sources/login/reparse", {}));
    expect((await side.creel.ended(await side.creel.api(`/runs/${replay.run}/retry`, {}))).kinds).toEqual({
      page: 32,
    });
    expect(JSON.stringify(await side.creel.records("login"))).not.toMatch(/cookie-value|s3cr3t/);
  });

  test("credentials reach their own site and nothing else, and a page cannot ask for a secret", async () => {
    const other = await side.sites.of({ "*": "other" });
    const bodies: string[] = [];
    const site = await side.sites.of({
      "/": {
        headers: { "content-type": "application/json", "x-echo": TOKEN },
        body: '{"next":"*secret.SITE_TOKEN*"}',
      },
      "/api": ({ body }) => String(bodies.push(body)),
      "/away": redirect(`${other.url}/landed`),
      "/broken": { status: 500 },
    });
    const report = await side.creel.crawl(
      "secrets",
      `start: ["${site.url}/?key=" + secret("SITE_TOKEN")], retries: 0, ${FAST},
        scope: { domains: ["${new URL(site.url).hostname}", "${new URL(other.url).hostname}"] },
        headers: { Authorization: \`Bearer \${secret("SITE_TOKEN")}\`, "X-Plain": "yes" },
        handlers: {
          parse(page, { emit, follow }) {
            emit("page", { url: page.url, headers: page.headers });
            follow(["/away", "${other.url}/linked"], { handler: "end" });
            follow("/away", { handler: "end", headers: { "x-api-key": "literal-key" } });
            follow("/api", { handler: "end", json: page.json() });
            follow("${site.url.replace("//", "//user:literal-password@")}/broken", { handler: "end" });
          },
          end() {} }`,
    );
    expect(pathsOf(site)[0]).toBe(`/?key=${encodeURIComponent(TOKEN)}`);
    expect(site.log[1].headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(site.log.find(({ path }) => path === "/broken")?.headers.authorization).toBe(
      `Basic ${btoa("user:literal-password")}`,
    );
    expect(bodies).toEqual(['{"next":"*secret.SITE_TOKEN*"}']);
    expect(pathsOf(other).sort()).toEqual(["/landed", "/linked"]);
    expect(other.log.every(({ headers }) => headers["x-plain"] === "yes")).toBe(true);
    const shown = [
      other.log,
      report,
      await side.creel.failures(report),
      await side.creel.records("secrets", "?latest=true"),
    ];
    shown.push(
      await side.creel.api(`/runs/${report.run}/settings`),
      side.creel.members.map(({ running }) => running.stderr),
    );
    expect(JSON.stringify(shown)).not.toMatch(/s3cr3t|literal-/);
  });

  test("a secret that a site echoes is not stored, and still opens that site's next pages alone", async () => {
    const other = await side.sites.of({ "*": "other" });
    const key = `key=${encodeURIComponent(TOKEN)}`;
    const json = (value) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });
    const routes = {
      "/first": json({ next: [`/echoed?${key}`, `${other.url}/away?${key}`] }),
      "/echoed": json({ next: ["/moved"] }),
      "/moved": redirect(`/asking?${key}`),
      "/asking": json({ next: ["/last?key=*secret.SITE_TOKEN*"] }),
      "/last": json({ next: [] }),
    };
    const site = await side.sites.of(routes);
    const report = await side.creel.crawl(
      "echoes",
      `start: ["${site.url}/first"], ${FAST}, headers: { "x-key": secret("SITE_TOKEN") },
        scope: { domains: ["${new URL(site.url).hostname}", "${new URL(other.url).hostname}"] },
        handlers: { parse(page, { emit, follow }) {
          emit("page", { url: page.url, body: page.body, headers: page.headers });
          if (page.body.startsWith("{")) follow(page.json().next);
          if (page.url.endsWith("*") && page.url.includes("/echoed")) follow(page.url + "&page=2");
        } }`,
    );
    const marker = "key=*secret.SITE_TOKEN*";
    expect(pathsOf(site).sort()).toEqual([
      `/asking?${key}`,
      `/echoed?${key}`,
      `/echoed?${key}&page=2`,
      "/first",
      `/last?${marker}`,
      "/moved",
    ]);
    expect(pathsOf(other)).toEqual([`/away?${marker}`]);
    expect(report.state).toBe("complete");
    expect(JSON.stringify(await side.creel.records("echoes"))).not.toContain(encodeURIComponent(TOKEN));
  });

  test("a secret that is not set fails with its name", async () => {
    const site = await side.sites.of({ "/": "page" });
    const report = await side.creel.crawl(
      "unset",
      crawlAll(`${site.url}/`, 'headers: { "x-token": secret("NOT_SET") }'),
    );
    expect((await side.creel.failures(report))[0].reason).toContain("set NOT_SET");
    expect(site.log).toEqual([]);
  });

  test("requests go through the source's proxies, past one that is down", async () => {
    const site = await side.sites.of({ "*": "direct" });
    const proxy = await side.sites.of({
      [`${site.url}/robots.txt`]: { status: 404 },
      "*": "<title>by proxy</title>",
    });
    const down = await side.sites.of({});
    await down.close();
    const proxies = `proxy: ["${down.url}", "http://me:" + secret("SITE_TOKEN") + "@${new URL(proxy.url).host}"]`;
    expect((await side.creel.crawl("proxied", crawlAll(`${site.url}/`, `retries: 0, ${proxies}`))).state).toBe(
      "complete",
    );
    expect((await side.creel.records("proxied"))[0].data.title).toBe("by proxy");
    expect(proxy.log[0].headers["proxy-authorization"]).toBe(`Basic ${btoa(`me:${TOKEN}`)}`);
    expect(site.log).toEqual([]);
  });

  test("downloads are stored, checked against their checksums, and come out as files", async () => {
    const large = randomBytes(3_000_000);
    const zip = (body) => ({ headers: { "content-type": "application/zip" }, body });
    const site = await side.sites.of({
      "/": "home",
      "/large.zip": zip(large),
      "/small.zip": zip("small"),
      "/wrong.zip": zip("wrong"),
    });
    const report = await side.creel.crawl(
      "downloads",
      `start: ["${site.url}/"], ${FAST}, limits: { maxBytes: 1000 }, expect: { maxFailed: 0.5 }, handlers: { parse(page, { follow }) {
          follow("/large.zip", { download: { checksum: "md5:${createHash("md5").update(large).digest("hex")}" } });
          follow("/small.zip", { download: true });
          follow("/wrong.zip", { download: { checksum: "sha256:${"0".repeat(64)}" } }); } }`,
    );
    expect(report).toMatchObject({ kinds: { file: 2 }, failed: { checksum: 1 } });
    expect((await side.creel.run("export", "downloads", "--format", "files", "--out", "files")).status).toBe(0);
    expect(readFileSync(join(side.creel.dir, "files/large.zip")).equals(large)).toBe(true);
    expect(readFileSync(join(side.creel.dir, "files/small.zip"), "utf8")).toBe("small");
  });

  test("an address outside CREEL_ALLOW_NETWORKS is refused, as a link and as a redirect", async () => {
    const inner = await side.sites.of({ "*": "inner" }, "127.2.0.1");
    const site = await side.sites.of({
      "/": linksTo(`${inner.url}/link`, "/hop"),
      "/hop": redirect(`${inner.url}/hop`),
    });
    const report = await side.creel.crawl(
      "guarded",
      crawlAll(`${site.url}/`, `scope: { domains: ["127.2.0.1", "${new URL(site.url).hostname}"] }`),
    );
    expect(report.failed).toEqual({ address: 2 });
    expect((await side.creel.failures(report))[0].reason).toContain("CREEL_ALLOW_NETWORKS");
    expect(inner.log).toEqual([]);
  });

  test("a start URL written as an address is let through embedded, and only there", async () => {
    const site = await side.sites.of({ "/": "page" }, "127.2.0.2");
    const report = await side.creel.crawl("literal", crawlAll(`${site.url}/`));
    expect(report.failed).toEqual(side.creel.servers ? { address: 1 } : {});
  });
});
