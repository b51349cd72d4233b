import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Fleet } from "../support/fleet.ts";
import { gapsMs, pathsOf, redirect, Sites } from "../support/sites.ts";
import { FAST } from "../support/sources.ts";
import { until } from "../support/until.ts";

const PASSWORD = "hunter 2&";
const SLOW_MS = 240_000;
const sites = new Sites();
afterAll(() => sites.close());

const shell = (script: string): string => `<!doctype html><div id="root"></div><script>${script}</script>`;
const showing = (html: string): string => shell(`root.innerHTML = ${JSON.stringify(html)}`);
const json = (value: unknown) => ({ headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

/** A source that emits each page's `h1` and whatever was captured, and follows its links. */
function source(start: unknown, more = FAST): string {
  return `start: ${typeof start === "string" ? start : JSON.stringify(start)}, ${more},
  handlers: { parse(page, { emit, follow }) {
    emit("page", { url: page.url, h1: page.text("h1"), captured: page.captured, png: page.screenshot?.toString("latin1", 1, 4) });
    follow(page.links("a.next"));
  } }`;
}

async function pagesOf(creel: Fleet, name: string) {
  const records = await creel.records(name, "?latest=true&kind=page");
  return Object.fromEntries(
    records.map(({ data, provenance }) => [new URL(data.url).pathname, `${provenance.engine}: ${data.h1}`]),
  );
}

async function reasonsOf(creel: Fleet, report: { run: string }) {
  const failures = await creel.failures(report);
  return Object.fromEntries(failures.map(({ url, reason }) => [new URL(url).pathname, reason]));
}

describe("the browser, embedded", { timeout: SLOW_MS }, () => {
  let creel: Fleet;
  beforeAll(async () => {
    creel = await Fleet.embedded({ CREEL_ALLOW_NETWORKS: "127.0.1.0/24", PASSWORD });
  });
  afterAll(() => creel?.close());
  const crawl = async (name: string, fields: string) => {
    creel.source(name, fields);
    return creel.ended(await creel.api("/runs", { source: name }), SLOW_MS);
  };

  test("renders, captures and photographs a page, and all of that outlasts a prune", async () => {
    const site = await sites.of({
      "/": redirect("/app"),
      "/app": {
        headers: { "content-encoding": "gzip", "content-type": "text/html; charset=latin1" },
        body: gzipSync(
          Buffer.from('<div id="root"></div>é<img src="/logo.png"><script src="/app.js"></script>', "latin1"),
        ),
      },
      "/app.js": {
        headers: { "content-type": "text/javascript; charset=utf-8" },
        body: `fetch("/api", { method: "POST", body: "né" }).then((r) => r.json()).then(({ name }) => {
          root.innerHTML = "<h1>" + name + document.body.innerText + "</h1>"; })`,
      },
      "/api": ({ body }) => json({ name: body }),
    });
    const report = await crawl("spa", source([{ url: site.url, capture: "*/api", screenshot: true }]));
    expect(report).toMatchObject({ state: "complete", network: { redirects: 1 } });
    expect(pathsOf(site)).toEqual(["/", "/app", "/app.js", "/api"]);
    const captured = [{ url: `${site.url}/api`, method: "POST", status: 200, json: { name: "né" } }];
    expect(await creel.records("spa", "?kind=page")).toMatchObject([
      { data: { h1: "néé", captured, png: "PNG" }, provenance: { engine: "browser" } },
    ]);

    const { folder, saved } = await creel.json(["test", "sources/spa.ts", "--save"]);
    const fixture = JSON.parse(readFileSync(join(creel.dir, folder, `${saved[0]}.fixture.json`), "utf8"));
    expect(fixture).toMatchObject({ rendered: { captured }, expected: { records: [{ data: { captured } }] } });

    await creel.json(["prune", "--grace", "0s"]);
    const reparse = await creel.ended(await creel.api("/sources/spa/reparse", {}));
    expect(reparse).toMatchObject({ state: "complete", records: { unchanged: 2 } });
    expect(site.log).toHaveLength(5);
    await creel.run("export", "spa", "--format", "files", "--out", "shots");
    const [name] = readdirSync(join(creel.dir, "shots")).filter((file) => file.endsWith(".png"));
    const [file] = await creel.records("spa", "?kind=file");
    const bytes = readFileSync(join(creel.dir, "shots", name));
    expect(createHash("sha256").update(bytes).digest("hex")).toBe(file.provenance.sha256);
  });

  test("logs in with a secret, and later pages have the cookies and the local storage", async () => {
    const guarded = (page: string) => (visit) =>
      visit.request.headers.cookie?.includes("id=7") ? page : { status: 403 };
    const site = await sites.of({
      "/login":
        '<form action="/session"><input name="pw" oninput="this.setAttribute(`value`, this.value)"><button>Go</button></form>',
      "/session": ({ request }) =>
        new URL(request.url, site.url).searchParams.get("pw") === PASSWORD
          ? { headers: { "set-cookie": "id=7; HttpOnly" }, body: shell('location = "/in"') }
          : { status: 403 },
      "/in": redirect("/home"),
      "/home": guarded(`<h1>home</h1><a class="next" href="/plain">a</a><a class="next" href="/app">b</a>
        <script>localStorage.token = "t"; document.cookie = "js=1"</script>`),
      "/plain": (visit) => guarded(`<h1>${visit.request.headers.cookie.split("; ").sort()}</h1>`)(visit),
      "/app": guarded(shell('root.innerHTML = "<h1>" + localStorage.token + document.cookie + "</h1>"')),
    });
    const start = `[{ url: "${site.url}/login", actions: [{ fill: "input", value: secret("PASSWORD") }, { click: "button" }] }]`;
    const report = await crawl("login", source(start, 'engine: "auto", politeness: { rate: 4 }'));
    expect(report.state).toBe("complete");
    expect(await pagesOf(creel, "login")).toEqual({
      "/home": "browser: home",
      "/plain": "http: id=7,js=1",
      "/app": "browser: tjs=1",
    });
    expect(Math.min(...gapsMs(site.log.filter(({ path }) => /^\/(session|in|home)/.test(path))))).toBeGreaterThan(150);
  });

  test("renews a session whose token a script keeps, when the page's call is refused", async () => {
    let [logins, callsLeft] = [0, 0];
    const site = await sites.of({
      "/login": `<input id="key"><button onclick="fetch('/token', { method: 'POST', body: key.value }).then((r) => r.json())
        .then(({ jwt }) => { localStorage.jwt = jwt; document.body.innerHTML = '<p>In</p>'; })">Go</button>`,
      "/token": ({ body }) => {
        callsLeft = body === PASSWORD ? 1 : 0;
        return json({ jwt: `token-of-login-${++logins}` });
      },
      "/me": ({ request }) => ({
        status: request.headers["x-key"] === `token-of-login-${logins}` && callsLeft-- > 0 ? 200 : 401,
      }),
      "*": shell(`fetch("/me", { headers: { "x-key": localStorage.jwt } })
        .then(({ ok }) => { root.innerHTML = "<h1>" + (ok ? localStorage.jwt : "Guest") + "</h1>"; })`),
    });
    const actions = '[{ fill: "#key", value: secret("PASSWORD") }, { click: "button" }]';
    const session = `session: { login: { url: "${site.url}/login", actions: ${actions}, waitFor: "p" } }`;
    const more = `engine: "browser", politeness: { rate: 1000 }, ${session}`;
    const report = await crawl("renewed", source([`${site.url}/a`, `${site.url}/b`], more));
    expect(report).toMatchObject({ state: "complete", logins: 2 });
    const page = "browser: *secret.login_jwt*";
    expect(await pagesOf(creel, "renewed")).toEqual({ "/a": page, "/b": page });
  });

  test("scrolls and presses keys, and says which element never came", async () => {
    const site = await sites.of({
      "/feed": `<h1></h1><input><script>let n = 0;
        const more = () => n < 3 && document.body.insertAdjacentHTML("beforeend", "<p style='height:2000px'>" + ++n);
        more(); onscroll = more; onkeydown = ({ key }) => { document.querySelector("h1").textContent = key + n; };</script>`,
      "*": "<h1>plain</h1>",
    });
    const starts = [
      { url: `${site.url}/feed`, actions: [{ scroll: 20 }, { press: "x" }] },
      { url: `${site.url}/never`, actions: [{ click: ".none", seconds: 0.2 }] },
      { url: `${site.url}/typo`, waitFor: "h1[" },
    ];
    const report = await crawl("steps", source(starts, `${FAST}, retries: 0`));
    expect(await pagesOf(creel, "steps")).toEqual({ "/feed": "browser: x3" });
    expect(await reasonsOf(creel, report)).toEqual({
      "/never": expect.stringContaining('Could not click ".none"'),
      "/typo": expect.stringContaining("not a CSS selector"),
    });
  });

  test("holds a script's navigations to the scope and to robots.txt, and types no secret elsewhere", async () => {
    const outside = await sites.of({ "*": "<h1>outside</h1>" });
    const partner = await sites.of({ "/robots.txt": "User-agent: *\nDisallow: /shut", "*": "<h1>partner</h1><input>" });
    const going = (url: string) => shell(`location = "${url}"`);
    const site = await sites.of({
      "/robots.txt": "User-agent: *\nDisallow: /private",
      "/1": going("/private"),
      "/2": going(outside.url),
      "/3": going(`${partner.url}/shut`),
      "/4": going(`${partner.url}/open`),
      "/5": going(`${partner.url}/form`),
      "/6": going("/gone"),
    });
    const domains = JSON.stringify([site, partner].map(({ url }) => new URL(url).hostname));
    const starts = `[...[1, 2, 3, 4, 6].map((n) => "${site.url}/" + n),
      { url: "${site.url}/5", actions: [{ fill: "input", value: secret("PASSWORD") }] }]`;
    const report = await crawl("roaming", source(starts, `${FAST}, engine: "browser", scope: { domains: ${domains} }`));
    expect(await reasonsOf(creel, report)).toEqual({
      "/1": expect.stringContaining("robots.txt forbids"),
      "/2": expect.stringContaining("out of scope"),
      "/3": expect.stringContaining("robots.txt forbids"),
      "/5": expect.stringContaining("a secret is not typed"),
      "/6": expect.stringContaining("HTTP 404"),
    });
    expect(await pagesOf(creel, "roaming")).toEqual({ "/open": "browser: partner" });
    expect([outside.log, pathsOf(partner).sort()]).toEqual([[], ["/form", "/open"]]);
    expect(pathsOf(site)).not.toContain("/private");
  });

  test("lets nothing of a page reach a refused address, nor credentials another site", async () => {
    let contacts = 0;
    const tcp = createServer((socket) => ++contacts && socket.destroy()).listen(0, "127.0.0.1");
    await once(tcp, "listening");
    const refused = `127.0.0.1:${tcp.address().port}`;
    const authorizations = {};
    const noting = (name: string, reply) => (visit) => {
      authorizations[name] = visit.request.headers.authorization ?? null;
      return reply;
    };
    const cdn = await sites.of({ "/lib.js": noting("cdn", ""), "/hop": redirect(`http://${refused}/`) });
    const site = await sites.of({
      "/api": noting("own", json(1)),
      "/worker.js": {
        headers: { "content-type": "text/javascript" },
        body: `new WebSocket("ws://${refused}"); fetch("http://${refused}/").catch(() => fetch("/api")).then(() => postMessage(1))`,
      },
      "/": `<link rel="prefetch" href="http://${refused}/"><link rel="preconnect" href="http://${refused}">
        <img src="http://${refused}/"><iframe src="http://${refused}/"></iframe>
        <script type="speculationrules">{ "prefetch": [{ "urls": ["http://${refused}/"] }] }</script>
        <script src="${cdn.url}/lib.js"></script><script src="${cdn.url}/hop"></script>
        <script>
          open("http://${refused}/"); navigator.sendBeacon("http://${refused}/");
          Promise.all([
            new Promise((done) => { new WebSocket("ws://${refused}").onclose = done; }),
            new Promise((done) => { new Worker("/worker.js").onmessage = done; }),
          ]).then(() => document.body.insertAdjacentHTML("beforeend", "<h1>" + typeof RTCPeerConnection + typeof frames[0].RTCPeerConnection + "</h1>"));
        </script>`,
    });
    const start = { url: site.url, load: ["images"], actions: [{ waitFor: "h1", seconds: 60 }] };
    await crawl("guarded", source([start], `${FAST}, headers: { authorization: "Bearer b" }`));
    tcp.close();
    expect(await pagesOf(creel, "guarded")).toEqual({ "/": "browser: undefinedundefined" });
    expect({ contacts, authorizations }).toEqual({ contacts: 0, authorizations: { own: "Bearer b", cdn: null } });
  });

  test("auto renders only what needs it, never a block, and remembers the site", async () => {
    const site = await sites.of({
      "/static": '<h1>static</h1><script src="/count.js"></script>',
      "/shell": showing("<h1>shell</h1>"),
      "/late": `<h1>late</h1><script>document.body.append(document.createElement("table"))</script>`,
      "/block": { status: 403, headers: { "cf-mitigated": "challenge" }, body: shell('fetch("/solved")') },
    });
    const starts = [
      ...["static", "shell", "block"].map((path) => `${site.url}/${path}`),
      { url: `${site.url}/late`, waitFor: "table" },
    ];
    const expected = { "/static": "http: static", "/shell": "browser: shell", "/late": "browser: late" };
    const report = await crawl("auto", source(starts, `${FAST}, engine: "auto", expect: { maxFailed: 1 }`));
    expect([report.failed, await pagesOf(creel, "auto")]).toEqual([{ blocked: 1 }, expected]);

    const asked = pathsOf(site).length;
    await creel.ended(await creel.api("/runs", { source: "auto" }), SLOW_MS);
    expect(pathsOf(site).slice(asked).sort()).toEqual(["/block", "/late", "/shell", "/static"]);
    expect(await pagesOf(creel, "auto")).toEqual(expected);
  });

  test("keeps the limits, and retries a page whose data was refused", async () => {
    const site = await sites.of({
      "/huge": shell('root.textContent = "x".repeat(5000)'),
      "/flaky": shell('fetch("/data").then((r) => r.json()).then((n) => { root.innerHTML = "<h1>" + n + "</h1>"; })'),
      "/data": ({ hits }) => (hits === 1 ? { status: 503 } : json(hits)),
      "/json": json([]),
    });
    const starts = ["huge", "flaky", "json"].map((path) => `${site.url}/${path}`);
    const report = await crawl("limits", source(starts, `${FAST}, engine: "browser", limits: { maxBytes: 4000 }`));
    expect(await reasonsOf(creel, report)).toEqual({ "/huge": expect.stringContaining("limits.maxBytes") });
    expect(await pagesOf(creel, "limits")).toEqual({ "/flaky": "browser: 2", "/json": "http: null" });
  });

  test.each([
    ['engine: "browsr"', 'Did you mean "browser"'],
    ['engine: "http", screenshot: true', '"screenshot" is for the browser'],
    ['actions: [{ fill: "input", text: "a" }]', 'unknown field "text"'],
    ['actions: [{ drag: "a" }]', "expected one of waitFor, click"],
  ])("refuses %s", async (options, message) => {
    const name = `wrong-${createHash("md5").update(options).digest("hex")}`;
    await expect(crawl(name, source(`[{ url: "http://127.0.0.1:1/", ${options} }]`))).rejects.toThrow(
      JSON.stringify(message).slice(1, -1),
    );
  });
});

test("without Chromium, plain pages are crawled and the others say what to install", { timeout: SLOW_MS }, async () => {
  const creel = await Fleet.embedded({ CREEL_CHROMIUM: "/no/such/chromium" });
  try {
    const site = await sites.of({ "/plain": "<h1>plain</h1>", "/shell": showing("<h1>shell</h1>") });
    const report = await creel.crawl(
      "lacking",
      source([`${site.url}/plain`, `${site.url}/shell`], `${FAST}, engine: "auto"`),
    );
    expect(await pagesOf(creel, "lacking")).toEqual({ "/plain": "http: plain" });
    expect(await reasonsOf(creel, report)).toEqual({ "/shell": expect.stringContaining("apt-get install chromium") });
  } finally {
    await creel.close();
  }
});

test("on a fleet, pages wait for a browser fetcher, and a reparse needs none", { timeout: SLOW_MS }, async () => {
  const creel = await Fleet.start({ env: { CREEL_ENGINES: "http" } });
  try {
    const site = await sites.of({
      "/": showing('<h1>one</h1><a class="next" href="/2">a</a>'),
      "/2": showing("<h1>two</h1>"),
    });
    creel.source("apart", source([site.url], `${FAST}, engine: "browser"`));
    const started = await creel.api("/runs", { source: "apart" });
    const coordinator = creel.members.find(({ role }) => role === "coordinator");
    await until("a warning", () => coordinator.running.stderr.includes("Pages wait for a browser"));
    const { running } = await creel.add("fetcher", { CREEL_ENGINES: "browser" });
    expect(await creel.ended(started, SLOW_MS)).toMatchObject({ state: "complete" });
    expect(await pagesOf(creel, "apart")).toEqual({ "/": "browser: one", "/2": "browser: two" });

    expect((await running.kill("SIGTERM")).status).toBe(0);
    const reparse = await creel.ended(await creel.api("/sources/apart/reparse", {}));
    expect([reparse.state, reparse.records.unchanged, pathsOf(site)]).toEqual(["complete", 2, ["/", "/2"]]);
  } finally {
    await creel.close();
  }
});
