// Installs the package as users do. It needs the npm registry, so it is not part of `npm test`.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ROOT, Workspace } from "../support/creel.ts";
import { Sites } from "../support/sites.ts";
import { IS_THOROUGH } from "../support/thorough.ts";

const NODES = ["20.19", "24"];
const scratch = new Workspace();
const sites = new Sites();
const nodes: Record<string, string> = {};
let packed: { filename: string; files: { path: string }[] };

/** Runs a program in a folder of the scratch space, with `node` being that version. */
function run(folder: string, node: string | undefined, command: string, ...args: string[]) {
  const cwd = join(scratch.dir, folder);
  mkdirSync(cwd, { recursive: true });
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(CREEL_|npm_(package|lifecycle|config_local_prefix))/.test(name),
  );
  const PATH = [node && dirname(nodes[node]), process.env.PATH].filter(Boolean).join(delimiter);
  // npm may need the machine's proxy, and the crawls on loopback must not go there.
  const no_proxy = [process.env.no_proxy ?? process.env.NO_PROXY ?? [], "localhost", "127.0.0.0/8"].flat().join();
  const npm = { npm_config_prefer_offline: "true", npm_config_audit: "false" };
  const env = { ...Object.fromEntries(own), PATH, no_proxy, ...npm };
  return promisify(execFile)(command, args, { cwd, env, maxBuffer: 2 ** 26 });
}

beforeAll(async () => {
  for (const version of NODES) {
    const name = `node-${process.platform}-${process.arch}`;
    await run(version, undefined, "npm", "install", "--prefix", ".", "--ignore-scripts", `${name}@${version}`);
    nodes[version] = join(scratch.dir, version, "node_modules", name, "bin/node");
  }
  const { stdout } = await run(".", undefined, "npm", "pack", "--json", "--ignore-scripts", ROOT);
  [packed] = JSON.parse(stdout.slice(stdout.indexOf("[")));
});
afterAll(() => Promise.all([scratch.close(), sites.close()]));

test("the package holds the build, and no test or fixture", () => {
  const strays = packed.files
    .map(({ path }) => path)
    .filter((path) => /\.test\.|\.fixtures\/|^test\/|\/test-|engines\/testing/.test(path));
  expect(strays).toEqual([]);
});

test.concurrent.each([
  { from: "tarball", where: "local", node: "20.19" },
  { from: "tarball", where: "global", node: "24" },
  ...(IS_THOROUGH ? [{ from: "git", where: "global", node: "20.19" }] : []),
])("from a $from, $where, on Node $node, it crawls and its types resolve", async ({ from, where, node }) => {
  const folder = `${from}-${where}`;
  const prefix = join(scratch.dir, `${folder}-prefix`);
  scratch.write(`${folder}/package.json`, '{ "type": "module" }');
  // Without --install-links, npm makes a global install from git a link to a temporary clone.
  const spec = from === "git" ? `git+file://${ROOT}` : join(scratch.dir, packed.filename);
  const { stderr } = await run(
    folder,
    node,
    "npm",
    "install",
    ...(where === "global" ? ["--global", "--install-links", "--prefix", prefix] : []),
    spec,
  );
  expect(stderr).not.toMatch(/EBADENGINE/);

  const shop = await sites.shop({ products: 5 });
  scratch.write(`${folder}/shop.ts`, readFileSync(join(ROOT, "examples/shop.ts")));
  const creel = where === "global" ? join(prefix, "bin/creel") : "node_modules/.bin/creel";
  const crawl = await run(folder, node, creel, "run", "shop.ts", "--param", `site=${shop.url}`, "--json");
  expect(JSON.parse(crawl.stdout)).toMatchObject({ state: "complete", records: { added: 5 } });
  expect(crawl.stderr).not.toMatch(/warning/i);
  if (where === "local")
    await run(
      folder,
      node,
      join(ROOT, "node_modules/.bin/tsc"),
      "--strict",
      "--noEmit",
      "--module",
      "nodenext",
      "shop.ts",
    );
});
