// Installs the dependencies of every package.json in a folder of sources. A step of the image's build.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8").replace(/^\ufeff/, ""));
const writeManifest = (folder, manifest) =>
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, null, 2));

function packagesIn(folder) {
  const entries = readdirSync(folder, { withFileTypes: true });
  const inner = entries.filter((entry) => entry.isDirectory() && !/^[._]|^node_modules$/.test(entry.name));
  const own = entries.some(({ name }) => name === "package.json") ? [folder] : [];
  return [...own, ...inner.flatMap(({ name }) => packagesIn(join(folder, name)))];
}

// Sources always import the image's own Creel. An empty package stands in for it, wherever it would have come from.
const standIn = mkdtempSync(join(tmpdir(), "creel-stand-in-"));
writeManifest(standIn, { name: "creel", version: readManifest(join(import.meta.dirname, "..")).version });

const folders = packagesIn(process.argv[2]);
for (const folder of folders) {
  // The project's own scripts and development tools are for its author's machine.
  const { scripts: _scripts, devDependencies: _tools, ...manifest } = readManifest(folder);
  const dependencies = { ...manifest.dependencies, creel: `file:${standIn}` };
  writeManifest(folder, { ...manifest, dependencies, overrides: { ...manifest.overrides, creel: "$creel" } });
}
// Not "npm ci", which would refuse the changed manifests. Everything else keeps its locked version.
for (const cwd of folders)
  execFileSync("npm", ["install", "--omit=dev", "--no-audit", "--no-fund"], { cwd, stdio: "inherit" });
for (const folder of folders) rmSync(join(folder, "node_modules/creel"), { force: true });
rmSync(standIn, { recursive: true });
