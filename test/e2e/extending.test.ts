import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { productPage } from "../../examples/extending/product-page.ts";
import { Page } from "../../libs/extract/page/page.ts";
import { ROOT, Workspace } from "../support/creel.ts";
import { Sites } from "../support/sites.ts";

const creel = new Workspace();
const sites = new Sites();
afterAll(() => Promise.all([creel.close(), sites.close()]));

const example = (name: string) => join(ROOT, "examples/extending", name);
const node = (...args: string[]) => promisify(execFile)(process.execPath, args, { cwd: creel.dir });

test("a page object is tested alone", async () => {
  const bytes = Buffer.from('<div data-sku="K-1"><h1>Kettle</h1><p class="price">$19.50</p></div>');
  const page = new Page({ url: "http://shop.test/", status: 200, headers: {}, fetchedAt: new Date(), bytes });
  expect(await productPage.read(page)).toEqual({ sku: "K-1", name: "Kettle", price: 19.5, stock: null });
});

test("a program crawls with page objects, steps and a listener, and exports in a format of its own", async () => {
  const shop = await sites.shop({ products: 9 });
  const inStock = shop.products.filter((product) => product.inStock);
  shop.editProduct(inStock.pop()?.sku, { inStock: false });
  const { stdout } = await node("--import", import.meta.resolve("tsx"), example("program.ts"), shop.url);
  const cents = inStock.reduce((sum, { price }) => sum + Math.round(price * 100), 0);
  expect(stdout.trim().split("\n")).toEqual([
    ...inStock.map(({ sku }) => `added ${sku}`),
    "complete",
    `${cents} cents in all`,
  ]);
  expect((await creel.json(["status", "in-stock"])).dropped).toEqual({ "sold out": 9 - inStock.length });
  const exported = await creel.run("export", "in-stock", "--format", example("id-list.ts"));
  expect(exported.stdout).toBe(inStock.map(({ sku }) => `product "${sku}"\n`).join(""));
});

test("a site's URL stands for a source, in a program and in a schedule", async () => {
  const url = `${(await sites.of({ "/": "<p>Home</p>" })).url}/`;
  const { crawl } = await import("#built/apps/library/index.js");
  const report = await crawl(new URL(url), { dataDir: join(creel.dir, ".creel"), params: { rate: "50" } });
  expect(report).toMatchObject({ state: "complete", params: { url }, records: { added: 1 } });
  expect(await creel.json(["schedule", "add", url, "0 3 * * *"])).toMatchObject({ params: { url } });
});

test("a source may be defined in the very file that crawls it", async () => {
  const site = await sites.of({ "/": "<title>Home</title>" });
  mkdirSync(join(creel.dir, "node_modules"));
  symlinkSync(ROOT, join(creel.dir, "node_modules/creel"));
  const script = creel.write(
    "one-file.mjs",
    `import { crawl, defineSource } from "creel";
    const handlers = { parse: (page, { emit }) => emit("page", { url: page.url }) };
    const source = defineSource({ name: "inline", start: ["${site.url}/"], politeness: { rate: 50 }, handlers });
    console.log((await crawl(source, { dataDir: "own" })).records.added);`,
  );
  expect(await node(script)).toEqual({ stdout: "1\n", stderr: "" });
});

test("a change listener gets, in the next crawl, what it missed when its program was killed", async () => {
  const site = await sites.of({ "/": "a b c" });
  const file = creel.source(
    "killed",
    `start: ["${site.url}/"], politeness: { rate: 50 },
    handlers: { parse(page, { emit }) { for (const id of page.body.split(" ")) emit("item", { id }); } }`,
  );
  const script = creel.write(
    "listen.mjs",
    `import { crawl } from "${pathToFileURL(join(ROOT, "dist/apps/library/index.js"))}";
    const change = ({ id }) => (id === process.argv[2] ? process.kill(process.pid, "SIGKILL") : console.log(id));
    await crawl(${JSON.stringify(file)}, { listeners: [{ change }] });`,
  );
  await expect(node(script, "b")).rejects.toMatchObject({ signal: "SIGKILL", stdout: "a\n" });
  expect((await node(script)).stdout).toMatch(/^(a\n)?b\nc\n$/);
});
