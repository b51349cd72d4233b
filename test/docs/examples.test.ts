import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildProgram } from "../../apps/cli/program.ts";
import { Catalog } from "../../libs/handlers/threads/catalog.ts";
import { ThreadPool } from "../../libs/handlers/threads/thread-pool.ts";
import { ROOT } from "../support/creel.ts";
import { Fleet } from "../support/fleet.ts";
import { Sites } from "../support/sites.ts";

const pages = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map((path) => ({
  path,
  text: readFileSync(join(ROOT, path), "utf8"),
}));

function blocks(language: string) {
  return pages.flatMap(({ path, text }) =>
    Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms")), ([, code], index) => ({
      name: `${path.replace(/\W/g, "-")}-${index}`,
      code,
    })),
  );
}

/** A block that imports from "creel" is a whole file. Any other is an excerpt. */
const programs = blocks("ts").filter(({ code }) => /from "creel(\/\w+)?"/.test(code));
const sources = programs.filter(({ code }) => code.includes("export default defineSource"));

const SHOP_NAME = /name: "(shop|catalog)"/;

let creel: Fleet;
const sites = new Sites();
const threadPool = new ThreadPool({ threads: 1, memoryMb: 256, onOutput: () => {} });
beforeAll(async () => {
  creel = await Fleet.embedded();
  for (const { name, code } of programs) creel.write(`docs/${name}.ts`, code);
});
afterAll(() => Promise.all([creel?.close(), sites.close(), threadPool.close()]));

test("every whole example type-checks against the built package", () => {
  creel.write("package.json", '{ "type": "module" }');
  mkdirSync(join(creel.dir, "node_modules"));
  symlinkSync(ROOT, join(creel.dir, "node_modules/creel"));
  symlinkSync(join(ROOT, "node_modules/vitest"), join(creel.dir, "node_modules/vitest"));
  creel.write("docs/mistakes.ts", readFileSync(new URL("type-mistakes.txt", import.meta.url)));
  const flags = [
    "--strict",
    "--noEmit",
    "--skipLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--allowImportingTsExtensions",
  ];
  const files = readdirSync(join(creel.dir, "docs")).map((name) => `docs/${name}`);
  const { stdout, status } = spawnSync(join(ROOT, "node_modules/.bin/tsc"), [...flags, ...files], {
    cwd: creel.dir,
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test.each(sources)("the source $name is valid", async ({ name }) => {
  const { settings } = await new Catalog(threadPool, undefined).load(join(creel.dir, `docs/${name}.ts`));
  expect(settings.name).toBeTruthy();
});

test.concurrent.each(sources.filter(({ code }) => SHOP_NAME.test(code) && code.includes("({ site })")))(
  "the source $name crawls the demo shop",
  async ({ name, code }) => {
    const shop = await sites.shop({ products: 3 });
    creel.write(`sources/${name}.ts`, code.replace(SHOP_NAME, `name: "${name}"`));
    expect(await creel.crawl(name, undefined, { site: shop.url })).toMatchObject({
      state: "complete",
      records: { added: 3 },
    });
  },
);

function withoutActions(command: Command): Command {
  for (const child of command.commands) withoutActions(child);
  return command.commands.length > 0 ? command : command.action(() => {});
}

const commandLines = blocks("sh").flatMap(({ code }) =>
  Array.from(
    code.replaceAll("\\\n", " ").matchAll(/^(?:\w+=\S+ )*(?:npx )?creel (.*?)(?: +[#|>&].*)?$/gm),
    ([, line]) => line,
  ),
);

// A line with brackets is a synopsis.
test.each(commandLines.filter((line) => !line.includes("[")))("creel %s is a valid command line", async (line) => {
  const words = Array.from(line.matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g), ([word]) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  await expect(withoutActions(buildProgram(() => {})).parseAsync(words, { from: "user" })).resolves.toBeDefined();
});

test("every link leads to a file, and the README names every page", () => {
  const broken = pages.flatMap(({ path, text }) =>
    Array.from(text.replace(/^```.*?^```|`[^`\n]*`/gms, "").matchAll(/\]\((?!https?:|#)([^)#]+)/g), ([, target]) =>
      join(dirname(path), target),
    ).filter((target) => !existsSync(join(ROOT, target))),
  );
  expect(broken).toEqual([]);
  expect(
    pages
      .slice(1)
      .filter(({ path }) => !pages[0].text.includes(`](${path})`))
      .map(({ path }) => path),
  ).toEqual([]);
});
