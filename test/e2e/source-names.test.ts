import { afterAll, expect, test } from "vitest";
import { Workspace } from "../support/creel.ts";
import { linksTo, pathsOf, type Route, redirect, Sites } from "../support/sites.ts";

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
