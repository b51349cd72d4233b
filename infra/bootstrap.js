// Usage: node infra/bootstrap.js [FILE.ts [ARGUMENT...]]
// Installs and builds a fresh clone, then runs FILE. It is plain JavaScript because nothing is installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const packagesIn = (lockFile) => (existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {});

// By content, not by file times, which `npm install` and `git checkout` both leave in no useful order.
function isInstalled() {
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
}

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 130);
}

const { engines } = JSON.parse(readFileSync("package.json", "utf8"));
const oldestNode = engines.node.replace(">=", "");
if (process.versions.node.localeCompare(oldestNode, "en", { numeric: true }) < 0) {
  console.error(`Creel needs Node ${oldestNode} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}
if (!isInstalled()) {
  console.error("Installing the dependencies with `npm ci`.");
  // A global install from git prepares its clone with this script, and hands down its flags.
  run("npm ci --include=dev --ignore-scripts --global=false --location=project --prefix=.");
}
run("npm run --silent build");

// The file finds only its own arguments.
const [file] = process.argv.splice(2, 1);
if (file) {
  (await import("tsx/esm/api")).register();
  await import(pathToFileURL(file).href);
}
