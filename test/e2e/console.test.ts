import { readFileSync } from "node:fs";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { requireProgram } from "../../infra/programs.ts";
import { Fleet, TOKEN } from "../support/fleet.ts";
import { linksTo, numbered, type Route, Sites } from "../support/sites.ts";
import { crawlAll, FAST, shopSource } from "../support/sources.ts";
import { until } from "../support/until.ts";

const READ_TOKEN = "read-token";
const OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
];

const sites = new Sites();
let fleet: Fleet;
let browser: Browser;
let page: Page;
let complaints: string[] = [];

async function newPage(): Promise<Page> {
  const opened = await (await browser.newContext()).newPage();
  opened.setDefaultTimeout(45_000);
  opened.on("pageerror", (error) => complaints.push(error.message));
  opened.on(
    "console",
    (message) => /Content.Security|Trusted/i.test(message.text()) && complaints.push(message.text()),
  );
  return opened;
}

const visit = (path: string, on = page, { env } = fleet) => on.goto(`${env.CREEL_COORDINATOR_URL}/#/${path}`);
const sees = (text: string | RegExp, on = page) => on.getByText(text).first().waitFor();
const button = (name: string, on = page) => on.getByRole("button", { name, exact: true });
const follow = (name: string) => page.getByRole("link", { name, exact: true }).first().click();
const hasState = (state: string) => page.locator(".heading").getByText(state, { exact: true }).waitFor();
const hasRows = (rows: number) => until(`${rows} rows`, async () => (await page.locator("tbody tr").count()) === rows);

async function signIn(token: string, on = page) {
  await on.getByLabel("Token").fill(token);
  await on.keyboard.press("Enter");
}

/** Clicks a button that asks first, and answers its dialog. */
async function confirm(name: string, fields: Record<string, string> = {}) {
  await button(name).click();
  for (const [field, value] of Object.entries(fields)) await page.locator(`dialog [name=${field}]`).fill(value);
  await page.locator("dialog [type=submit]").click();
}

beforeAll(async () => {
  const executablePath = process.env.CREEL_CHROMIUM || requireProgram("chromium");
  [fleet, browser] = await Promise.all([
    Fleet.embedded({ CREEL_API_READ_TOKEN: READ_TOKEN }),
    chromium.launch({ executablePath, args: OFFLINE }),
  ]);
  page = await newPage();
  await visit("");
  await signIn(TOKEN);
  await sees("There are no sources");
}, 120_000);

afterEach(() => {
  const heard = complaints;
  complaints = [];
  expect(heard).toEqual([]);
});

afterAll(() => Promise.all([browser?.close(), fleet?.close(), sites.close()]));

describe("runs", () => {
  test("the first screen says what is wrong, and a retry from the failures mends it", async () => {
    await sees("Nothing needs attention");
    const routes: Record<string, Route> = { "/": linksTo(...numbered(3)), "/p/1": "fine", "*": { status: 500 } };
    const { run } = await fleet.crawl("flaky", crawlAll((await sites.of(routes)).url, "retries: 0"));
    const [{ cause }] = (await fleet.api(`/runs/${run}/failures/groups`)).items;
    await sees(`${cause} (2)`);
    await follow(`flaky: run ${run} is incomplete, and was not released ›`);
    await page.getByRole("region", { name: "Checks" }).getByText("failed", { exact: true }).first().waitFor();
    await page.locator(".plot svg").waitFor();
    const bars = await page.locator(".plot title").allTextContents();
    const total = (pattern: RegExp) => bars.reduce((sum, bar) => sum + Number(pattern.exec(bar)?.[1]), 0);
    expect([total(/(\d+) request/), total(/(\d+) failed/)]).toEqual([4, 2]);

    await follow(cause);
    await sees(`Failures: ${cause}`);
    await hasRows(2);
    routes["*"] = "mended";
    await button("Retry").click();
    await hasState("complete");
    await follow("Overview");
    await sees("Nothing needs attention");
  });

  test("a run is started, moves before one's eyes, and is paused, resumed and cancelled", async () => {
    const site = await sites.of({ "/": linksTo(...numbered(2000)), "*": "page" });
    fleet.source("long", crawlAll(site.url, "politeness: { rate: 10 }"));
    await visit("sources/long");
    await confirm("Start a run", { params: "no equals sign" });
    await sees('"no equals sign" is not a param');
    await page.locator("dialog textarea").fill(" tag = a=b \r\n\n");
    await button("Start").click();
    await sees("tag=a=b");
    const done = async () => Number(await page.locator(".figures dd").first().textContent());
    const before = await done();
    await until("progress", async () => (await done()) > before);

    await button("Pause").click();
    await hasState("paused");
    await button("Resume").click();
    await hasState("running");
    await confirm("Cancel");
    await hasState("cancelled");
    expect((await fleet.api("/sources/long")).latestRun).toMatchObject({ state: "cancelled", params: { tag: "a=b" } });
  });

  test("an incomplete run is released only after a question, which the keyboard can answer", async () => {
    const site = await sites.of({ "/": linksTo("/bad"), "/bad": { status: 500 } });
    const { run } = await fleet.crawl("partial", crawlAll(site.url, "retries: 0"));
    await visit(`runs/${run}`);
    await button("Release").press("Enter");
    await sees("Only a rollback");
    await page.keyboard.press("Escape");
    await page.locator("dialog").waitFor({ state: "detached" });
    expect((await fleet.api(`/runs/${run}`)).release).toBeNull();
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await hasState("released by hand");
  });
});

describe("records", () => {
  test("they are paged and searched, and have changes, history and provenance", async () => {
    const shop = await sites.shop({ products: 55 });
    await fleet.crawl("shop", shopSource(shop.url));
    const [{ sku, name }] = shop.products;
    shop.editProduct(sku, { name: "Zeppelin kettle" });
    await fleet.crawl("shop");

    await visit("sources/shop/records");
    await hasRows(50);
    await follow("Next page");
    await hasRows(5);
    await page.reload();
    await hasRows(5);
    await page.getByLabel("Search released records").fill("zeppelin");
    await page.keyboard.press("Enter");
    await hasRows(1);
    expect(await page.locator("mark").textContent()).toBe("Zeppelin");

    await follow("Changes");
    await sees("Changes in the latest release");
    await follow(sku);
    await page.getByRole("region", { name: "Provenance" }).getByText("CC0 1.0").waitFor();
    expect(await page.locator("del, ins").allTextContents()).toEqual([JSON.stringify(name), '"Zeppelin kettle"']);
    await follow("Trace");
    await sees(`${shop.url}/catalog`);
  });

  test("crawled text stays text, and a stored page never runs", async () => {
    const markup = `<img src=/seen onerror="window.ran=1"><script>window.ran=1</script>`;
    const body = Buffer.from(`<p>café</p>${markup}`, "latin1");
    const site = await sites.of({ "*": { headers: { "content-type": "text/html; charset=latin1" }, body } });
    const id = `../?a=1&b#%${markup}`;
    const data = {
      id,
      [markup]: markup,
      link: "javascript:window.ran=1",
      inline: "data:text/html,x",
      web: `${site.url}/out`,
    };
    const { run } = await fleet.crawl(
      "hostile",
      `start: ["${site.url}/", "${site.url}/throws"], ${FAST}, expect: { maxFailed: 1 }, handlers: { parse(page, { emit }) {
        if (page.url.endsWith("throws")) throw new Error(page.body);
        emit("thing", ${JSON.stringify(data)});
      } }`,
    );
    const isInert = async () => {
      await sees("<script>window.ran=1</script>");
      expect(await page.locator("main img, main script, main iframe").count()).toBe(0);
      expect(await page.evaluate("window.ran")).toBeUndefined();
    };
    for (const path of [`runs/${run}`, `runs/${run}/failures`, "sources/hostile/changes", "sources/hostile/records"]) {
      await visit(path);
      await isInert();
    }
    await follow(id);
    await sees("javascript:window.ran=1");
    await isInert();
    const links = page.getByRole("region", { name: "Data" }).getByRole("link");
    expect(await links.allTextContents()).toEqual([data.web]);

    await follow("Stored page");
    await sees("<p>café</p>");
    await isInert();
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
    expect(readFileSync(await download.path())).toEqual(body);
    expect(site.log.map(({ path }) => path).sort()).toEqual(["/", "/robots.txt", "/throws"]);

    await page.goBack();
    const [tab] = await Promise.all([page.context().waitForEvent("page"), links.click()]);
    await tab.waitForURL(data.web);
    expect(await tab.evaluate("[document.referrer, window.opener]")).toEqual(["", null]);
    await tab.close();
  });

  test("a long stored page is cut, and says so", async () => {
    const site = await sites.of({ "/": `<p>${"word ".repeat(60_000)}` });
    await fleet.crawl("lengthy", crawlAll(site.url));
    const [{ provenance }] = await fleet.records("lengthy");
    await visit(`bodies/${provenance.sha256}`);
    await sees("Only its start is shown");
    expect(await page.locator("pre").textContent()).toHaveLength(256_000);
  });

  test("the page's policy refuses markup from a string", async () => {
    await expect(page.evaluate(`document.body.insertAdjacentHTML("beforeend", "<b>")`)).rejects.toThrow("TrustedHTML");
    await until("the browser to complain", () => complaints.splice(0).length);
  });
});

describe("operating", () => {
  test("a domain is slowed, paused, blocked and cleared", async () => {
    const domain = sites.newHost();
    await visit("domains");
    await page.getByLabel("Any host or URL").fill(`http://${domain}/page`);
    await button("Open").click();
    await page.getByRole("heading", { name: domain }).waitFor();
    await confirm("Slow", { rate: "0.5" });
    await hasState("slowed to 0.5/s");
    await confirm("Pause", { for: "a while" });
    await sees("expected a length of time");
    await page.locator("dialog input").fill("");
    await page.keyboard.press("Enter");
    await hasState("paused");
    await confirm("Block", { reason: "the owner asked" });
    await hasState("blocked");
    expect(await fleet.api(`/domains/${domain}`)).toMatchObject({
      slowedTo: 0.5,
      blocked: "the owner asked",
    });
    await follow("Overview");
    await follow(`${domain} is blocked by an operator ›`);
    await confirm("Clear");
    await hasState("normal");
  });

  test("a schedule is added, paused and removed, and a backfill is run", async () => {
    const site = await sites.of({ "*": "page" });
    fleet.source(
      "daily",
      crawlAll(site.url, "params: z.object({ from: z.string().optional(), to: z.string().optional() })"),
    );
    await visit("schedules");
    await confirm("Add a schedule", { source: "daily", cron: "0 3 29 2 *", timeZone: "Europe/Paris" });
    await button("Pause").click();
    await button("Resume").waitFor();
    expect((await fleet.api("/schedules")).items).toMatchObject([{ timeZone: "Europe/Paris", paused: true }]);
    await confirm("Remove");
    await sees("There are no schedules");

    await visit("backfills");
    await confirm("Start a backfill", { source: "daily", from: "2026-01-01", to: "2026-01-03", step: "1d" });
    await sees("2026-01-02 to 2026-01-03");
    await hasState("complete");
    await hasRows(2);
  });

  test("a file that does not load is on the first screen, which fits a phone", async () => {
    fleet.write("sources/broken.ts", "export default {{");
    await page.setViewportSize({ width: 360, height: 700 });
    await visit("");
    await sees(/broken\.ts does not load/);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });
});

describe("access", () => {
  test("the token is asked for once and is in no URL, and a read-only one changes nothing", async () => {
    const reader = await newPage();
    const urls: string[] = [];
    reader.on("request", (request) => urls.push(request.url()));
    await visit("schedules", reader);
    await signIn("wrong", reader);
    await sees("refused this token", reader);
    await signIn(` ${READ_TOKEN} `, reader);
    await sees("read-only", reader);
    await reader.reload();
    expect(await button("Add a schedule", reader).isDisabled()).toBe(true);
    const isStray = (url: string) => url.includes(READ_TOKEN) || !url.startsWith(`${fleet.env.CREEL_COORDINATOR_URL}/`);
    expect([...urls, reader.url()].filter(isStray)).toEqual([]);
    await button("Sign out", reader).click();
    await reader.getByLabel("Token").waitFor();
    expect(await reader.evaluate("localStorage.length")).toBe(0);
    await reader.close();
  });

  test("it outlasts a coordinator that goes away and returns with another token, or with none", async () => {
    const { url, running } = fleet.members[0];
    const CREEL_LISTEN = new URL(url).host;
    await visit("runs");
    await sees("flaky");
    await running.kill();
    await sees("The coordinator is not answering");
    await sees("flaky");

    const second = await fleet.add("coordinator", { CREEL_LISTEN, CREEL_API_TOKEN: "new-token" });
    await sees("no longer accepts the saved token");
    await signIn("new-token");
    await sees("flaky");

    await second.running.kill();
    await fleet.add("coordinator", { CREEL_LISTEN, CREEL_API_TOKEN: undefined, CREEL_API_READ_TOKEN: undefined });
    page = await newPage();
    await visit(`domain?name=${sites.newHost()}`);
    await confirm("Block");
    await hasState("blocked");
  }, 120_000);
});
