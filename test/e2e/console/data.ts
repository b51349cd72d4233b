import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { inConsole, READ_TOKEN } from "../../support/console.ts";
import { latch } from "../../support/latch.ts";
import { linksTo, numbered, type Route } from "../../support/sites.ts";
import { crawlAll, FAST } from "../../support/sources.ts";
import type { Tab } from "../../support/tab.ts";
import { until } from "../../support/until.ts";

const json = (value: unknown, headers = {}) => ({
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(value),
});

/** Each of the pages is a list of items in JSON. */
const itemSource = (...urls: string[]) => `start: ${JSON.stringify(urls)}, ${FAST},
  records: { item: { key: "sku" }, review: { key: "sku" } },
  handlers: { parse(page, { emit }) { for (const item of page.json()) emit("item", item); } }`;

/** Answers an open download dialog by keyboard. */
async function save({ page }: Tab, format: string): Promise<string> {
  await page.getByLabel("Format").selectOption(format);
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.locator("dialog [type=submit]").press("Enter"),
  ]);
  return readFileSync(await file.path(), "utf8");
}

const rowsOf = (csv: string) => parse<Record<string, string>>(csv, { columns: true, bom: true });
const texts = ({ page }: Tab, selector: string) => page.locator(selector).allTextContents();

inConsole("on a fleet", "data", (rig) => {
  test("each release has its changes, history and download, and can be returned to", async () => {
    const { creel, sites, tab } = rig;
    const middle = "The kettle boils water, and then it clicks. ".repeat(30);
    const kettle = { sku: "A-17", price: 21.25, text: `Old ${middle}slowly` };
    const others = [
      { sku: "B-17", name: "東京タワー", price: 1 },
      ...numbered(60, "item-").map((sku) => ({ sku, price: 3 })),
    ];
    const routes: Record<string, Route> = {
      "/": json([kettle, { sku: "gone", price: 2 }, ...others]),
      "/reserved": json([{ sku: "reserved", price: 5 }], { "tdm-reservation": "1" }),
    };
    const site = await sites.of(routes);
    const first = await creel.crawl("prices", itemSource(`${site.url}/`, `${site.url}/reserved`));
    await tab.visit("sources/prices/changes");
    await tab.sees("64 changes in the latest release");

    routes["/"] = json([{ ...kettle, price: 99, text: `New ${middle}quickly` }, { sku: "new", price: 4 }, ...others]);
    await creel.crawl("prices");
    await tab.sees("3 changes in the latest release");
    await tab.page.getByLabel("Changed field").selectOption("text");
    await tab.hasRows(1);
    expect(await texts(tab, "del, ins")).toEqual(["21.25", "99", "Old", "New", "slowly", "quickly"]);
    await tab.button("Before").press("Enter");
    await tab.sees(kettle.text);
    await tab.sees("1 change in");
    await tab.button("Download").press("Enter");
    expect(rowsOf(await save(tab, "csv"))).toMatchObject([{ id: "A-17", before_price: "21.25", after_price: "99" }]);

    await tab.visit("sources/prices/record?kind=item&id=gone");
    await tab.sees("This record has been removed");
    await tab.visit("sources/prices/releases");
    await tab.confirm("Roll back");
    await tab.hasRows(3);
    await tab.sees("was rolled back");
    expect((await creel.api("/sources/prices/releases")).items).toMatchObject([
      { records: 64, rollback: true, run: first.run, current: true, restorable: false },
      { records: 64, restorable: true },
      { records: 64, restorable: false },
    ]);
    await tab.button("Download").nth(1).click();
    expect(JSON.parse(await save(tab, "json"))[0].data).toMatchObject({ price: 99 });
    expect((await creel.api("/runs?source=prices")).items).toMatchObject([{ rolledBack: true }, { rolledBack: false }]);
    await tab.visit("sources/prices/record?kind=item&id=A-17");
    await tab.hasRows(3);
    expect((await texts(tab, "del, ins")).filter(Number)).toEqual(["99", "21.25", "21.25", "99"]);

    const since = async (more: string) => {
      const path = `/sources/prices/changes?since=${first.run}&limit=4&${more}`;
      const { items, next } = await creel.api(path);
      const rest = next ? (await creel.api(`${path}&cursor=${next}`)).items : [];
      return [...items, ...rest].map(({ change, id }) => `${change} ${id}`).join(", ");
    };
    const [forth, back] = ["changed A-17, removed gone, added new", "changed A-17, added gone, removed new"];
    expect(await Promise.all(["", "order=newest", "change=added"].map(since))).toEqual([
      `${forth}, ${back}`,
      `${back}, ${forth}`,
      "added new, added gone",
    ]);
  });

  test("a reader finds a record by its code, and downloads what the filter shows", async () => {
    const tab = await rig.newTab();
    const urls: string[] = [];
    tab.page.on("request", (request) => urls.push(request.url()));
    await tab.visit("sources/prices/records");
    await tab.signIn(READ_TOKEN);
    await tab.hasRows(50);
    await tab.button("Download").click();
    await tab.page.getByLabel("text and data mining").check();
    const ids = rowsOf(await save(tab, "spreadsheet")).map(({ id }) => id);
    expect([ids.length, ids.includes("reserved")]).toEqual([63, false]);

    const last = tab.page.locator("tbody a").last();
    await last.press("Enter");
    await tab.region("History").waitFor();
    await tab.page.goBack();
    await until("the place", () => last.evaluate((link) => link.matches(":focus")));
    expect(await tab.page.evaluate("scrollY")).toBeGreaterThan(500);

    const progress = () => rig.creel.api("/sources/prices/search/progress");
    expect(await progress()).toEqual({ indexed: 0, records: 64 });
    for (const [query, id] of Object.entries({ "a-17": "A-17", "B-17": "B-17", "item-3": "item-3", 東京: "B-17" })) {
      await tab.visit(`sources/prices/records?query=${query}`);
      await tab.page.locator("mark").getByText(query).first().waitFor();
      expect((await texts(tab, "tbody a"))[0]).toBe(id);
    }
    expect(await progress()).toEqual({ indexed: 64, records: 64 });
    await tab.button("Download").click();
    expect(JSON.parse(await save(tab, "jsonl"))).toMatchObject({ id: "B-17" });
    expect(urls.filter((url) => url.includes(READ_TOKEN))).toEqual([]);

    await tab.visit("sources/prices/records?kind=review");
    await tab.sees("The release has no records of the kind “review”");
    await tab.visit("sources/prizes/records");
    await tab.sees("There is no source named “prizes”");
    await tab.visit(`bodies/${"0".repeat(64)}`);
    await tab.button("Download").click();
    await tab.sees("The download failed. The store has no body");
  });

  test("the form of a download is no way around the API's guard", async () => {
    const post = async (path: string, token: string) => {
      const body = new URLSearchParams({ path, token });
      return (await fetch(`${rig.creel.env.CREEL_COORDINATOR_URL}/console/download`, { method: "POST", body })).status;
    };
    expect(await post("/v1/sources/prices/export?format=csv", "wrong")).toBe(401);
    expect(await post("/v1/tokens", READ_TOKEN)).toBe(403);
    expect(await post("/v1/runs", READ_TOKEN)).toBe(400);
    expect(await post("/metrics", READ_TOKEN)).toBe(400);
  });

  test("a trace is of the run that was asked about, and a stored page of its own response", async () => {
    const { creel, sites, tab } = rig;
    const twin = (name: string) => ({ headers: { etag: `"${name}"` }, body: "<title>twin</title>" });
    const routes: Record<string, Route> = { "/": linksTo("/a", "/b"), "/a": twin("a"), "/b": twin("b") };
    const site = await sites.of(routes);
    await creel.crawl("unlinking", crawlAll(site.url));
    for (const name of ["a", "b"]) {
      await tab.visit(`sources/unlinking/record?kind=page&id=${site.url}/${name}`);
      await tab.follow("Stored page");
      await tab.sees(`"${name}"`);
      await tab.sees(`${site.url}/${name}`);
    }

    routes["/"] = linksTo("/a");
    await tab.visit("sources/unlinking/doubts");
    await tab.sees("No released record is unconfirmed or unlinked");
    await creel.crawl("unlinking");
    await tab.sees("Unlinked 1");
    await tab.follow("Trace");
    await tab.sees("No link led to it");
    await creel.crawl("unlinking");
    const { run } = await creel.crawl("unlinking");
    await tab.visit(`runs/${run}/why?url=${site.url}/b`);
    await tab.sees("no handler of this run followed a link to it");
    await tab.sees(/Run \d+ removed the page/);
  });

  test("failures appear while a run goes on, and a trace names a second handler's and a sitemap's reason", async () => {
    const { creel, sites, tab } = rig;
    const [failing, ending] = [latch(), latch()];
    const routes: Record<string, Route> = {
      "/twice": () => failing.passed.then(() => "page"),
      "/slow": () => ending.passed.then(() => "page"),
    };
    const site = await sites.of(routes);
    const entries = ["/draft", "/old"].map(
      (path) => `<url><loc>${site.url}${path}</loc>${path === "/old" ? "<lastmod>2001-01-01</lastmod>" : ""}</url>`,
    );
    routes["/sitemap.xml"] = {
      headers: { "content-type": "application/xml" },
      body: `<urlset>${entries.join("")}</urlset>`,
    };
    creel.source(
      "traced",
      `start: [sitemap("${site.url}/sitemap.xml", { exclude: "*/draft*", modifiedSince: "2020-01-01" }), "${site.url}/twice",
        { url: "${site.url}/twice", handler: "second" }, "${(await sites.of(routes)).url}/slow"], ${FAST},
      handlers: { parse() {}, second() { throw new Error("the second threw"); } }`,
    );
    const { run } = await creel.api("/runs", { source: "traced" });
    await tab.visit(`runs/${run}/failures`);
    await tab.sees("Nothing has failed so far");
    failing.open();
    await tab.follow("Trace");
    await tab.sees("Also asked for, by the handler parse");
    ending.open();
    await creel.ended({ run });

    const why = (path: string) => creel.api(`/runs/${run}/why?subject=${site.url}${path}`);
    expect(await Promise.all(["/twice", "/draft", "/old", "/draft-2"].map(why))).toMatchObject([
      { state: "failed", reason: expect.stringContaining("the second threw"), others: [{ state: "done" }] },
      { state: "out-of-scope", reason: `${site.url}/sitemap.xml lists it, but the listing's exclude matches it` },
      { state: "out-of-scope", reason: expect.stringContaining("is before modifiedSince") },
      { state: "unknown" },
    ]);
  });

  test("a frozen coordinator gets a banner, and does not keep one from signing out", async () => {
    const { creel } = rig;
    const tab = await rig.newTab();
    await tab.visit("sources/prices/records");
    await tab.signIn(READ_TOKEN);
    await tab.hasRows(50);
    const coordinator = creel.members.findLast(({ role }) => role === "coordinator")?.running.process;
    coordinator?.kill("SIGSTOP");
    try {
      await tab.page.getByText("The coordinator is not answering").waitFor({ timeout: 15_000 });
      await tab.button("Sign out").click();
      await tab.hasRows(0);
    } finally {
      coordinator?.kill("SIGCONT");
    }
    await tab.page.getByRole("alert").waitFor({ state: "detached" });
  });
});
