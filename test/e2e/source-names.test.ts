import { copyFileSync, cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Workspace } from "../support/creel.ts";
import { linksTo, pathsOf, type Route, redirect, Sites } from "../support/sites.ts";
import { crawlAll } from "../support/sources.ts";

const creel = new Workspace();
const sites = new Sites();
afterAll(() => Promise.all([creel.close(), sites.close()]));

test("a URL crawls its folder into Markdown, and names that source from then on", async () => {
  const routes: Record<string, Route> = {
    "/docs": redirect("/docs/", 301),
    "/docs/": linksTo("kettles", "old", "scan.pdf", "/blog/"),
    "/docs/kettles": "<h1>Kettles</h1><p>They <b>boil</b> water.</p>",
    "/docs/old": "<p>Soon gone</p>",
    "/docs/scan.pdf": { headers: { "content-type": "application/octet-stream" }, body: "%PDF-1.4 damaged" },
  };
  const site = await sites.of(routes);
  const url = `${site.url}/docs`;
  const first = await creel.json(["run", url, "-p", "rate=100"]);
  expect(first).toMatchObject({ source: `site.${new URL(url).host.replace(":", "_")}`, records: { added: 3 } });
  expect(pathsOf(site)).not.toContain("/blog/");

  // Another rate is the same collection, so the page that went is removed.
  delete routes["/docs/old"];
  expect((await creel.json(["run", url, "-p", "rate=200"])).records.removed).toBe(1);
  const records = await creel.lines(["export", url]);
  expect(records.map(({ data }) => data.markdown)).toContainEqual(expect.stringContaining("They **boil** water."));
});

test("an installed package runs by its name, and is listed beside the built-in sources", async () => {
  const site = await sites.of({ "/": "<h1>Hello</h1>" });
  const manifest = { name: "creel-source-foo", type: "module", exports: { import: "./main.js" } };
  creel.write("node_modules/creel-source-foo/package.json", JSON.stringify(manifest));
  creel.write(
    "node_modules/creel-source-foo/main.js",
    `import { defineSource } from "creel";
    export default defineSource({ name: "foo", description: "Greets", start: "${site.url}/", politeness: { rate: 100 },
      handlers: { parse: (page, { emit }) => emit("greeting", { id: page.text("h1") }) } });`,
  );
  expect(await creel.json(["run", "creel-source-foo"])).toMatchObject({ source: "foo", records: { added: 1 } });
  const listed = await creel.lines(["sources"]);
  expect(listed).toContainEqual({ name: "foo", builtIn: false, description: "Greets", params: [] });
  expect(listed.find(({ name }) => name === "site").params.slice(0, 3)).toMatchObject([
    { name: "url", required: true },
    { name: "engine", required: false, default: "http" },
    { name: "robotsTags", required: false },
  ]);
});

test("a copied file is refused by every command, and a moved file or project carries on", async () => {
  const project = new Workspace();
  onTestFinished(() => project.close());
  const site = await sites.of({ "/": "page" });
  const [file, copy] = [project.source("shop", crawlAll(`${site.url}/`)), join(project.dir, "copy.ts")];
  await project.json(["run", file]);
  copyFileSync(file, copy);
  for (const args of [
    ["run", copy],
    ["retry", copy],
    ["backfill", copy, "--reparse"],
    ["schedule", "add", copy, "0 3 * * *"],
  ]) {
    const { status, stderr } = await project.run(...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(`${copy}: the name "shop" is taken by ${file}`)]);
  }
  rmSync(file);
  expect((await project.json(["run", copy])).records.unchanged).toBe(1);

  const twin = new Workspace();
  onTestFinished(() => twin.close());
  cpSync(project.dir, twin.dir, { recursive: true });
  expect((await twin.json(["run", "copy.ts"])).records.unchanged).toBe(1);
});
