import { cpSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import pg from "pg";
import { extract } from "tar/extract";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ROOT, Workspace } from "../support/creel.ts";
import { Fleet } from "../support/fleet.ts";
import { linksTo, Sites } from "../support/sites.ts";
import { crawlAll, FAST } from "../support/sources.ts";
import { until } from "../support/until.ts";

const PRUNE_ALL = ["prune", "--keep", "1", "--grace", "0"];

const sites = new Sites();
afterAll(() => sites.close());

const changingSite = () =>
  sites.of({
    "/": ({ hits }) => `<title>day ${hits}</title><!-- ${hits} -->${linksTo("/list")}`,
    "/list": ({ hits }) => `<!-- ${hits} -->`,
  });

/** It gives no record, which would keep its page's body from a prune. */
const linksOnly = ({ url }) =>
  `start: "${url}", ${FAST}, handlers: { parse(page, { follow }) { follow(page.links()); } }`;

function workspace(): Workspace {
  const creel = new Workspace();
  onTestFinished(() => creel.close());
  return creel;
}

/** Gives the segments, aged past the hour in which a fetcher may still commit one. */
function agedSegments({ dir }: Workspace): string[] {
  const store = join(dir, ".creel/store");
  const names = readdirSync(store, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".warc.gz"));
  for (const name of names) utimesSync(join(store, name), 0, 0);
  return names.sort();
}

test("a dry run foretells a prune, and a new ledger deletes nothing until it is told to", async () => {
  const creel = workspace();
  const file = creel.source("days", linksOnly(await changingSite()));
  for (const _day of [1, 2]) await creel.json(["run", file]);
  creel.write(".creel/store/2020-01-01/00/orphan.warc.gz", "");
  const before = agedSegments(creel);
  const forecast = await creel.json([...PRUNE_ALL, "--dry-run"]);
  expect(agedSegments(creel)).toEqual(before);
  expect(await creel.json(PRUNE_ALL)).toEqual(forecast);
  const kept = agedSegments(creel);
  expect(forecast).toMatchObject({ runs: 1, segmentsDeleted: before.length - kept.length });
  expect(forecast.segmentsDeleted).toBeGreaterThan(1);

  rmSync(join(creel.dir, ".creel/ledger"), { recursive: true });
  for (const command of [PRUNE_ALL, ["run", file]]) {
    const { status, stderr } = await creel.run(...command);
    expect([status === 0, stderr]).toEqual([false, expect.stringMatching(/another ledger.*creel adopt-store/s)]);
  }
  expect(await creel.json(["adopt-store"])).toEqual({ adopted: true });
  expect((await creel.json(PRUNE_ALL)).notes).toEqual([expect.stringContaining(`${kept.length} segment(s)`)]);
  expect(agedSegments(creel)).toEqual(kept);
  await creel.json([...PRUNE_ALL, "--unknown"]);
  expect(agedSegments(creel)).toEqual([]);
});

test("a store of format 1 waits for its own ledger, and goes with it when the folder is copied", async () => {
  const creel = workspace();
  await extract({ file: join(ROOT, "test/formats/format-1.tgz"), cwd: creel.dir });
  const [ledger, aside] = [join(creel.dir, ".creel/ledger"), join(creel.dir, "aside")];
  const before = agedSegments(creel);
  renameSync(ledger, aside);
  expect((await creel.run(...PRUNE_ALL)).stderr).toContain("another ledger");
  expect(agedSegments(creel)).toEqual(before);
  rmSync(ledger, { recursive: true });
  renameSync(aside, ledger);
  expect((await creel.json(PRUNE_ALL)).notes).toEqual([]);
  cpSync(join(creel.dir, ".creel"), aside, { recursive: true });
  creel.env.CREEL_DATA_DIR = aside;
  expect(await creel.json(["adopt-store"])).toEqual({ adopted: false });
});

test("on a fleet, another database is refused, and a copy deletes no segment until it adopts the store", async () => {
  const creel = await Fleet.start();
  onTestFinished(() => creel.close());
  const source = linksOnly(await changingSite());
  for (const _day of [1, 2]) await creel.crawl("days", source);
  await Promise.all(creel.members.map(({ running }) => running.kill()));

  const otherDatabase = await creel.servers.postgres.createDatabase();
  const staging = { ...creel.serviceEnv, CREEL_COORDINATOR_URL: undefined, CREEL_DATABASE_URL: otherDatabase };
  const refused = ["parser", "coordinator"].map((role) => creel.start([role], staging));
  for (const service of refused) await until("a refusal", () => service.stderr.includes("another ledger"));
  expect((await fetch(`${refused[1].url}/readyz`)).status).toBe(503);
  creel.env.CREEL_COORDINATOR_URL = refused[1].url;
  for (const path of ["/prune", "/runs"]) await expect(creel.api(path, {})).rejects.toThrow(/409.*adopt-store/);

  const original = new URL(creel.serviceEnv.CREEL_DATABASE_URL);
  const admin = new pg.Client(otherDatabase);
  await admin.connect();
  const name = original.pathname.slice(1);
  await admin.query(`create database "${name}_copy" template "${name}"`).finally(() => admin.end());
  original.pathname += "_copy";
  await creel.add("coordinator", { CREEL_DATABASE_URL: original.href });
  const prune = () => creel.api("/prune", { keep: 1, grace: "0" });
  expect(await prune()).toMatchObject({ runs: 1, segmentsDeleted: 0, notes: [expect.stringContaining("a copy")] });
  await creel.api("/store/adopt", {});
  expect((await prune()).segmentsDeleted).toBeGreaterThan(0);

  creel.env.CREEL_COORDINATOR_URL = refused[1].url;
  await creel.api("/store/adopt", {});
  await Promise.all(refused.map((service) => service.ready()));
});

test("run --out refuses a database of the user's before it crawls", async () => {
  const [creel, site] = [workspace(), await changingSite()];
  const database = new sqlite.Database(join(creel.dir, "mine.db"));
  database.exec("CREATE TABLE customers (name)");
  database.close();
  const { status, stderr } = await creel.run("run", creel.source("days", crawlAll(site.url)), "--out", "mine.db");
  expect([status, stderr, site.log]).toEqual([2, expect.stringContaining('table "customers"'), []]);
});
