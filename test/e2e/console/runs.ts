import { expect, test } from "vitest";
import { inConsole } from "../../support/console.ts";
import { linksTo, numbered, type Route } from "../../support/sites.ts";
import { crawlAll, shopSource } from "../../support/sources.ts";
import { until } from "../../support/until.ts";

inConsole("on a fleet", "runs", (rig) => {
  test("the first screen says what is wrong, and a retry from the failures mends it", async () => {
    const { creel, sites, tab } = rig;
    await tab.sees("There are no sources");
    await tab.sees("Nothing needs attention");
    const routes: Record<string, Route> = { "/": linksTo(...numbered(3)), "/p/1": "fine", "*": { status: 500 } };
    const { run } = await creel.crawl("flaky", crawlAll((await sites.of(routes)).url, "retries: 0"));
    const [{ cause }] = (await creel.api(`/runs/${run}/failures/groups`)).items;
    await tab.sees(`${cause} (2)`);
    await tab.follow(`flaky: run ${run} is incomplete, and was not released ›`);
    await tab.region("Why it is held").getByText("maxFailed").waitFor();
    await tab.follow(`Run ${run}`);
    await tab.region("Checks").getByText("failed", { exact: true }).first().waitFor();
    await tab.page.locator(".plot svg").waitFor();
    const bars = await tab.page.locator(".plot title").allTextContents();
    const total = (pattern: RegExp) => bars.reduce((sum, bar) => sum + Number(pattern.exec(bar)?.[1]), 0);
    expect([total(/(\d+) request/), total(/(\d+) failed/)]).toEqual([4, 2]);

    await tab.follow(cause);
    await tab.sees(`Failures: ${cause}`);
    await tab.hasRows(2);
    routes["*"] = "mended";
    await tab.button("Retry").click();
    await tab.hasState("complete");
    await tab.follow("Overview");
    await tab.sees("Nothing needs attention");
  });

  test("a run is started, moves before one's eyes, and is paused, resumed and cancelled", async () => {
    const { creel, sites, tab } = rig;
    const site = await sites.of({ "/": linksTo(...numbered(2000)), "*": "page" });
    creel.source("long", crawlAll(site.url, "politeness: { rate: 10 }"));
    await tab.visit("sources/long");
    await tab.confirm("Start a run", { params: "no equals sign" });
    await tab.sees('"no equals sign" is not a param');
    await tab.page.locator("dialog textarea").fill(" tag = a=b \r\n\n");
    await tab.button("Start").click();
    await tab.sees("tag=a=b");
    const done = async () => Number(await tab.page.locator(".figures dd").first().textContent());
    const before = await done();
    await until("progress", async () => (await done()) > before);

    await tab.button("Pause").press("Enter");
    await tab.hasState("paused");
    // The button keeps the focus as it turns into its opposite.
    await tab.page.locator("button:focus[aria-disabled=false]").getByText("Resume").waitFor();
    await tab.page.keyboard.press("Enter");
    await tab.hasState("running");
    const domain = `/domains/${encodeURIComponent(site.url)}`;
    await creel.api(`${domain}/pause`, { for: "1h" });
    await tab.sees(/Waiting for .*, which an operator paused\. That ends in \d+ min/);
    await tab.confirm("Cancel");
    await creel.api(`${domain}/clear`, {});
    await tab.hasState("cancelled");
    expect((await creel.api("/sources/long")).latestRun).toMatchObject({ state: "cancelled", params: { tag: "a=b" } });
  });

  test("the start form is made from the source's params, with each error beside its field", async () => {
    const { creel, sites, tab } = rig;
    const site = await sites.of({ "/": "page" });
    const params = `params: z.object({ site: z.url(), year: z.coerce.number().min(2000).describe("Of the catalogue"),
      region: z.enum(["eu", "us"]).default("eu") })`;
    creel.source("typed", crawlAll(site.url, params));
    await tab.visit("sources/typed");
    await tab.confirm("Start a run", { "params.year": "1999" });
    const dialog = tab.page.locator("dialog");
    await dialog.locator("[name='params.site'][aria-invalid=true]:focus").waitFor();
    expect(await dialog.locator(".field [role=alert]").allTextContents()).toEqual([
      "a value is required",
      "1999 is too small: it must be at least 2000",
    ]);
    expect(await dialog.textContent()).not.toMatch(/--param|typed\.ts/);
    await dialog.getByLabel("site").fill(site.url);
    await dialog.getByLabel("year").fill("2024");
    await dialog.getByLabel("region").selectOption("us");
    await tab.button("Start").click();
    await tab.hasState("complete");
    expect((await creel.api("/sources/typed")).latestRun.params).toEqual({
      site: site.url,
      year: "2024",
      region: "us",
    });
  });

  test("a held run is reviewed on one screen, and released by keyboard with the effect that was shown", async () => {
    const { creel, sites, tab } = rig;
    const shop = await sites.shop({ products: 24 });
    await creel.crawl("reviewed", shopSource(shop.url));
    const [gone, ...others] = shop.products;
    shop.removeProduct(gone.sku);
    for (const { sku, price } of others.slice(0, 16)) shop.editProduct(sku, { price: Math.round(price * 100) });
    const added = shop.addProduct();
    const { run } = await creel.crawl("reviewed");

    await tab.visit(`runs/${run}`);
    await tab.follow("Review it and decide");
    await tab.sees("Release would add 1 record, change 16 and remove 1.");
    await tab
      .region("Fields of product")
      .locator("tbody tr")
      .first()
      .getByText(/^price\s*failed$/)
      .waitFor();
    const [before, after] = await tab.region("Samples of product").locator("del, ins").allTextContents();
    expect(Number(after)).toBe(Math.round(Number(before) * 100));
    await tab.region("Lost pages").getByText("Compare the stored bodies").first().press("Enter");
    await tab.region("Lost pages").getByText(`data-sku="${gone.sku}"`).first().waitFor();
    const shown = await tab.region("What Release would do").locator("[data-title=Id]").allTextContents();
    expect(shown).toEqual(expect.arrayContaining([gone.sku, added.sku]));
    expect(await tab.fitsAPhone()).toBe(true);

    await tab.button("Release").press("Enter");
    await tab.sees("This will add 1 record, change 16 and remove 1.");
    await tab.page.keyboard.press("Escape");
    await tab.page.locator("dialog").waitFor({ state: "detached" });
    expect((await creel.api(`/runs/${run}`)).release).toBeNull();
    for (const key of ["Enter", "Tab", "Enter"]) await tab.page.keyboard.press(key);
    await tab.hasState("released by hand");
    expect(await tab.button("Release").count()).toBe(0);
    const changes: { id: string }[] = await creel.api("/sources/reviewed/changes/export");
    expect(changes.map(({ id }) => id)).toEqual(shown);
  });
});
