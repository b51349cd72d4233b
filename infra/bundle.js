// The build's step that puts Creel into one script, which V8 can cache. Finding and compiling a thousand modules would
// cost every process and every thread more than a short command's work. `libs/runtime/bundles.ts` runs the result.
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { dirname, join, posix, relative } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { crc32 } from "node:zlib";
import { build } from "esbuild";

const require = createRequire(import.meta.url);

const FOLDER = "dist/bundles";

/** What Node loads by path, for each script. A source must get the same "creel" as the thread that runs it. */
const ENTRIES = {
  creel: ["apps/cli/main", "apps/library/index", "libs/tools/testing", "libs/handlers/threads/thread-main"],
  pglite: ["libs/ledger/db/embedded/pglite-thread"],
};

const PGLITE = "@electric-sql/pglite";

/** The packages that most starts need. They go into Creel's script. Any other is loaded from where it is installed. */
const INLINED = [
  PGLITE,
  ...["commander", "zod", "async-mutex", "lru-cache", "p-map", "croner", "ipaddr.js", "fastest-levenshtein"],
  ...["hono", "@hono/node-server", "pg", "kysely", "prom-client", "@exodus/bytes", "encoding-sniffer", "entities"],
  ...[
    "parse5",
    "parse5-htmlparser2-tree-adapter",
    "domhandler",
    "domutils",
    "cheerio-select",
    "css-select",
    "css-what",
    "nth-check",
  ],
];

/** Large packages that only some starts need. Each gets a script of its own. */
const APART = ["undici", "tldts", "@aws-sdk/client-s3", "bullmq", "ioredis", "pino"];

/** Add-ons, which their packages do without where they are not installed. */
const OPTIONAL = ["pg-native", "msgpackr-extract", "supports-color"];

const packageOf = (specifier) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];

const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

const packages = {
  name: "packages",
  setup(builder) {
    builder.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) => {
      if (isBuiltin(path)) return { path: path.replace(/^(node:)?/, "node:"), external: true };
      if (importer === "" || importer.endsWith("<stdin>")) return undefined;
      const external = { path, external: true };
      if (importer.includes("node_modules")) return [...APART, ...OPTIONAL].includes(path) ? external : undefined;
      if (INLINED.includes(packageOf(path))) return undefined;
      // The import becomes a `require`. This throws for a package that offers none, which must then be inlined.
      if (kind === "import-statement") require.resolve(path);
      return external;
    });
  },
};

const ownModules = {
  name: "own-modules",
  setup(builder) {
    builder.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8");
      // The script's own `require` also finds the packages that are bundled apart.
      const code = path.endsWith("lazy-package.ts") ? text.replace(/^const require = .*/m, "") : text;
      return { contents: `${code}\n;noteModule(${crc32(relative(".", path))});`, loader: "ts" };
    });
  },
};

/** PGlite finds Postgres beside its own code. */
const pgliteFiles = {
  name: "pglite-files",
  setup(builder) {
    builder.onLoad({ filter: /pglite[\\/]dist[\\/].*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", `import.meta.resolve("${PGLITE}")`),
    }));
  },
};

/** The licences of the packages that went into a script. */
function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  return [...folders].sort().flatMap((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`==== ${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), "utf8"))];
  });
}

/** esbuild takes whatever `require` gives for the default export, which is wrong where a package has only ES modules. */
function refuseDefaultImportsOfModules(code) {
  for (const [, name] of code.matchAll(/__toESM\(require\("(?!node:)([^"]+)"\), 1\)/g)) {
    if (isModuleNamespaceObject(require(name))) throw new Error(`Add ${name} to INLINED, or load it with import()`);
  }
}

async function bundle(name, contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    write: false,
    metafile: true,
    format: "cjs",
    platform: "node",
    target: "node20.19",
    define: { "import.meta": "importMeta" },
    legalComments: "none",
    plugins: [packages, ownModules, pgliteFiles],
  });
  const code = outputFiles[0].text
    .replace(/(?<=[\s(])import\(/g, "importModule(")
    // esbuild leaves these in regular expressions and comments, and one of them doubles the script's size in memory.
    .replace(/\P{ASCII}/gu, (letter) => letter.split("").map(escapeUnit).join(""));
  refuseDefaultImportsOfModules(code);
  const file = join(FOLDER, name.replaceAll("/", "+"));
  writeFileSync(
    `${file}.js`,
    `(function ({ module, exports, require, importModule, importMeta, noteModule }) {${code}})`,
  );
  writeFileSync(`${file}.licences.txt`, licencesOf(Object.keys(metafile.inputs)).join("\n\n"));
}

/** Puts a call of the script in place of the compiler's output. */
async function writeEntry(script, entry) {
  const file = `dist/${entry}.js`;
  const { metafile } = await build({
    entryPoints: [`${entry}.ts`],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
    metafile: true,
  });
  const [{ exports }] = Object.values(metafile.outputs);
  const isCommand = readFileSync(`${entry}.ts`, "utf8").startsWith("#!");
  const lines = [
    isCommand && "#!/usr/bin/env node",
    `import { loadEntry } from "${posix.relative(dirname(file), "dist/libs/runtime/bundles.js")}";`,
    `${exports.length > 0 ? `export const { ${exports.join(", ")} } = ` : ""}loadEntry("${script}", "${entry}");\n`,
  ];
  writeFileSync(file, lines.filter(Boolean).join("\n"));
  if (isCommand) chmodSync(file, 0o755);
}

/** These change only with the lock file, or with this script. */
async function bundlePackages() {
  const stampFile = join(FOLDER, "packages.stamp");
  const stamp = String(crc32(readFileSync("package-lock.json"), crc32(readFileSync(import.meta.filename))));
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER);
  await Promise.all(APART.map((name) => bundle(name, `module.exports = require("${name}");`)));
  writeFileSync(stampFile, stamp);
}

await bundlePackages();
for (const [script, entries] of Object.entries(ENTRIES)) {
  await bundle(script, entries.map((entry) => `exports["${entry}"] = () => require("./${entry}.ts");`).join("\n"));
  await Promise.all(entries.map((entry) => writeEntry(script, entry)));
}
