/** `initdb` takes a second of CPU, so a test run keeps its first cluster, and each later server gets a copy. */
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Account } from "./daemon.ts";

const LOCALE = process.platform === "linux" ? "C.UTF-8" : "en_US.UTF-8";
const FOLDER_VARIABLE = "CREEL_TEST_CLUSTERS";

const run = promisify(execFile);

/** Vitest's global set-up. Gives its teardown. */
export async function setup(): Promise<() => Promise<void>> {
  const folder = await mkdtemp(join(tmpdir(), "creel-clusters-"));
  process.env[FOLDER_VARIABLE] = folder;
  return () => rm(folder, { recursive: true, force: true });
}

async function initialise(initdb: string, folder: string, account: Account | undefined): Promise<void> {
  await writeFile(join(folder, "password"), randomBytes(12).toString("hex"));
  const access = ["--username=creel", "--auth=scram-sha-256", "--pwfile=password"];
  const options = ["--pgdata=data", "--no-sync", "--encoding=UTF8", `--locale=${LOCALE}`, ...access];
  await run(initdb, options, { cwd: folder, ...account });
}

function copyCluster(from: string, to: string): Promise<unknown> {
  return run("cp", ["-Rp", join(from, "data"), join(from, "password"), to]);
}

/** Makes an empty cluster in `data` under the folder, and gives the password of its user, "creel". */
export async function makeCluster(initdb: string, folder: string, account: Account | undefined): Promise<string> {
  const kept = process.env[FOLDER_VARIABLE] && join(process.env[FOLDER_VARIABLE], "first");
  if (kept && existsSync(kept)) await copyCluster(kept, folder);
  else await initialise(initdb, folder, account);
  if (kept && !existsSync(kept)) {
    const draft = await mkdtemp(kept);
    await copyCluster(folder, draft);
    // Another test file may have been quicker.
    await rename(draft, kept).catch(() => {});
  }
  return readFile(join(folder, "password"), "utf8");
}
