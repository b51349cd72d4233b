import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Workspace } from "../../../test/support/creel.ts";
import { Catalog } from "./catalog.ts";
import { ThreadPool } from "./thread-pool.ts";

const workspace = new Workspace();
const threadPool = new ThreadPool({ threads: 1, memoryMb: 256, onOutput() {} });
afterAll(() => Promise.all([workspace.close(), threadPool.close()]));

const source = (name: string, preamble = "") => `import { defineSource } from "creel"; ${preamble}
  export default defineSource({ name: "${name}", start: "http://x.test/", handlers: { parse() {} } });`;

test("finds sources in subfolders, and runs nothing else there", async () => {
  const ran = join(workspace.dir, "ran");
  const script = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(ran)}, "");`;
  const files = {
    "top.ts": source("top"),
    "old/top.ts": source("top"),
    "a/b/deep.ts": source("deep"),
    "a/shop.ts": source("shop"),
    "b/shop.ts": source("shop"),
    "a/broken.ts": "export default defineSource({",
    "a/script.ts": script,
    "a/selectors.ts": `${script} export default { price: ".price" };`,
    "a/node_modules/x/index.js": source("installed"),
    "_drafts/draft.ts": source("draft"),
  };
  for (const [path, text] of Object.entries(files)) workspace.write(`tree/${path}`, text);
  const folder = join(workspace.dir, "tree");
  symlinkSync(folder, join(folder, "a/loop"));
  const { entries, problems } = await new Catalog(threadPool, folder).scan([], 60_000);
  expect(entries.map(({ place }) => place?.listedAs)).toEqual(["top.ts", "a/b/deep.ts"]);
  expect([...problems.keys()].sort()).toEqual(
    ["a/broken.ts", "a/shop.ts", "b/shop.ts", "old/top.ts"].map((path) => join(folder, path)),
  );
  expect(existsSync(ran)).toBe(false);
});

test("files that share a hanging import hold up no other, and load as soon as it is mended", async () => {
  workspace.write("hang/_helper.ts", "await new Promise(() => {}); export {};");
  for (const name of ["a", "b", "c"]) workspace.write(`hang/${name}.ts`, source(name, 'import "./_helper.ts";'));
  workspace.write("hang/z.ts", source("z"));
  const catalog = new Catalog(threadPool, join(workspace.dir, "hang"));
  expect((await catalog.named("z")).settings.name).toBe("z");
  expect((await catalog.glance()).loading).toHaveLength(3);
  const asked = catalog.named("c");
  workspace.write("hang/_helper.ts", "export {};");
  expect((await asked).settings.name).toBe("c");
  expect((await catalog.scan()).problems).toEqual(new Map());
});
