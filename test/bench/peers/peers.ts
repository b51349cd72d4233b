import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Workspace } from "../../support/creel.ts";
import { closing } from "../rig/job.ts";
import { type Measurement, measure } from "../rig/measure.ts";
import { need } from "../rig/needs.ts";
import { checkRecords, type Site } from "../rig/records.ts";

const CRAWLEE_VERSION = "3.18.1";
const DEBIAN_PYTHON = "/usr/bin/python3";
/** Neither peer builds a browser's tree. Of real pages, they find other links on those that have some in <noscript>. */
const MISREAD_SHARE = 0.5;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export function crawlWithCrawlee(site: Site): Promise<Measurement> {
  const dir = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "creel-bench", CRAWLEE_VERSION);
  // npm writes the lock file last, so an interrupted install is done again.
  if (!existsSync(join(dir, "package-lock.json"))) {
    console.error(`Installing Crawlee ${CRAWLEE_VERSION} in ${dir}`);
    mkdirSync(dir, { recursive: true });
    const args = ["install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"];
    execFileSync("npm", [...args, `@crawlee/cheerio@${CRAWLEE_VERSION}`], { stdio: ["ignore", 2, 2] });
  }
  const script = join(dir, "crawlee.mjs");
  copyFileSync(beside("crawlee.js"), script);
  return crawlWith([process.execPath, script], site);
}

export function crawlWithScrapy(site: Site): Promise<Measurement> {
  need("python3-scrapy", () => spawnSync(DEBIAN_PYTHON, ["-c", "import scrapy"]).status === 0);
  return crawlWith([DEBIAN_PYTHON, beside("scrapy_spider.py")], site);
}

function crawlWith(argv: string[], site: Site): Promise<Measurement> {
  return closing(new Workspace(site.env), async (workspace) => {
    const file = join(workspace.dir, "records.jsonl");
    const measurement = await measure(workspace, [...argv, file, site.isNews ? "news" : "all", ...site.startUrls]);
    await checkRecords(file, site, site.isNews ? site.pages * MISREAD_SHARE : 0);
    return measurement;
  });
}
