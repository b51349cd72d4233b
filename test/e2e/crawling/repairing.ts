import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { checkFixtures } from "../../../libs/tools/testing.ts";
import { RedesignedShop, SOURCE } from "../../redesigns/shop.ts";
import { onBothSides } from "../../support/side.ts";

const shop = new RedesignedShop(1);

onBothSides("repairing", (side) => {
  let file: string;
  let params: Record<string, string>;
  let isRedesigned = false;
  beforeAll(async () => {
    const site = await side.sites.of({
      "*": ({ request: { url = "" } }) => {
        const page = shop.pages(isRedesigned && url.startsWith("/product")).find(({ path }) => path === url);
        return { status: page ? 200 : 404, headers: { "x-auth-token": "hunter2hunter2" }, body: page?.html };
      },
    });
    params = { site: site.url, api_key: "hunter2hunter2" };
    file = side.creel.write("sources/shop.ts", SOURCE);
    await side.creel.crawl("shop", undefined, params);
  });

  test.sequential("saves fixtures, which hold no credential and no path", async () => {
    const { folder, saved } = await side.creel.json(["test", file, "--save"]);
    expect(saved.map((name) => name.split("-")[0])).toEqual([
      "parse",
      "parse",
      "parse",
      "product",
      "product",
      "product",
    ]);
    const all = readdirSync(join(side.creel.dir, folder)).map((name) =>
      readFileSync(join(side.creel.dir, folder, name), "utf8"),
    );
    expect(all.join()).toContain('"sku": "SK-1000"');
    expect(all.join()).not.toMatch(new RegExp(`hunter2|${side.creel.dir}`));
    expect(await checkFixtures(file)).toEqual([]);
  });

  test.sequential("repairs the source, and leaves the records until a reparse", async () => {
    isRedesigned = true;
    const released = await side.creel.records("shop");
    expect(await side.creel.crawl("shop", undefined, params)).toMatchObject({
      state: "incomplete",
    });
    const shown = await side.creel.run("repair", file);
    expect(shown).toMatchObject({ status: 0, stdout: expect.stringContaining("-const PRICE = '.price';") });
    expect(readFileSync(file, "utf8")).toBe(SOURCE);

    const applied = await side.creel.run("repair", file, "--apply", "--json");
    expect(JSON.parse(applied.stdout)).toMatchObject({ applied: true, after: { rejected: 0 } });
    expect(applied).toMatchObject({ status: 0, stderr: expect.stringMatching(/shop\.fixtures, and .* --save/) });
    expect(await side.creel.records("shop")).toEqual(released);
    await side.creel.json(["reparse", file]);
    const truth = shop.pages(true).flatMap(({ handler, records }) => (handler === "product" ? records : []));
    expect((await side.creel.records("shop", "?kind=product")).map(({ data }) => data)).toEqual(truth);
  });
});
