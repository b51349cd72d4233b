// Usage: npx tsx test/formats/history/make.ts CHECKOUT FOLDER
// Has the built checkout of a released Creel crawl the shop on a fleet, and keeps its database, store and answers.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import pg from "pg";
import { FolderStore } from "../../../libs/backends/store/folder-store.ts";
import type { Fleet } from "../../support/fleet.ts";
import { until } from "../../support/until.ts";
import { copyStore, storeOf } from "./load.ts";
import { askAll, INTERRUPTED_RUN, readViews } from "./questions.ts";
import { LAST_STOCK, SOURCES, type Stock, startShop } from "./shop.ts";

const [checkout = "", folder = ""] = process.argv.slice(2);
const released: { Fleet: typeof Fleet } = await import(resolve(checkout, "test/support/fleet.ts"));
const creel = await released.Fleet.start();
const database = new pg.Client(creel.serviceEnv.CREEL_DATABASE_URL);
const shop = await startShop({ a: [1, 2, 3, 4, 5, 6], b: [4, 7, 8], offers: ["spring", "summer"], prices: {} });
const rows = async (text: string) => (await database.query(text)).rows;
const kill = (role: string) => creel.members.findLast((member) => member.role === role)?.running.kill();

function change({ prices, ...rest }: Partial<Stock>, gone = 0): void {
  shop.stock = { ...shop.stock, ...rest, prices: { ...shop.stock.prices, ...prices } };
  delete shop.stock.prices[gone];
}

const crawl = (aisle: string, status = 0) => creel.json(["run", "shop", "--param", `aisle=${aisle}`], status);

async function makeHistory(): Promise<void> {
  change({ prices: { 1: 10, 2: 20, 3: 30, 4: 40, 5: 50, 6: 60, 7: 70, 8: 80 } });
  await crawl("a");
  await crawl("b");
  // Run 3 changes 2, removes 3 and an offer, and adds 9. Run 4 takes back the first two.
  change({ a: [1, 2, 4, 5, 6, 9], offers: ["spring"], prices: { 2: 22, 9: 90 } }, 3);
  await crawl("a");
  change({ a: [1, 2, 3, 4, 5, 6, 9], offers: ["spring", "autumn"], prices: { 2: 20, 3: 30 } });
  await crawl("a");
  // Run 5 is held, for a failure and a rejection.
  change({ prices: { 1: "broken", 2: "ask", 6: 66 } });
  await crawl("a", 3);
  // Run 6 is released by hand, and changes the record that both aisles have. Run 8 is a reparse.
  change({ prices: { 4: 44, 7: "broken" } });
  await crawl("b", 3);
  await creel.json(["release", "shop", "--run", "6"]);
  change({ prices: { 7: 70 } });
  await crawl("b");
  await creel.json(["reparse", "shop", "--param", "aisle=b"]);
  // The first search builds the index.
  await creel.lines(["search", "shop", "kettle"]);
  await creel.json(["prune", "shop", "--keep", "3"]);
  await creel.json("backfill news --from 2026-01-01 --to 2026-01-04 --step 1d --parallel 1".split(" "), 3);
  await creel.json(["schedule", "add", "shop", "0 3 * * *", "--time-zone", "Europe/Paris", "--param", "aisle=b"]);
  await creel.json(["schedule", "pause", "1"]);
}

/** Leaves requests that are done, fetched, being fetched and queued. */
async function interruptRun(): Promise<void> {
  const has = (state: string, count: number) =>
    until(
      `${count} requests to be ${state}`,
      async () =>
        (await rows(`select from requests where run = ${INTERRUPTED_RUN} and state = '${state}' and url like '%/p/%'`))
          .length >= count,
    );
  shop.stock = LAST_STOCK;
  shop.beforeAnswer = async (path) => {
    if (path === "/p/3" || path === "/p/4") await has("done", 2).then(() => kill("parser"));
    if (/^\/p\/(9|1\d)$/.test(path)) await new Promise(() => {});
  };
  await creel.api("/runs", { source: "shop", params: { aisle: "a" } });
  await has("fetched", 2);
  await has("fetching", 1);
  await kill("fetcher");
}

try {
  await database.connect();
  for (const [name, fields] of Object.entries(SOURCES)) creel.source(name, fields);
  await makeHistory();
  await interruptRun();
  // At once, before the sweep takes back the leases.
  const dump = execFileSync(
    "pg_dump",
    ["--inserts", "--no-owner", "--no-privileges", `${creel.serviceEnv.CREEL_DATABASE_URL}`],
    { encoding: "utf8" },
  );
  await copyStore(storeOf(creel), new FolderStore(join(folder, "store")));
  // Without comments, psql's own commands and the session's settings, any driver can load it.
  writeFileSync(
    join(folder, "ledger.sql"),
    dump.replace(/^(--|\\(un)?restrict |SET |SELECT pg_catalog\.set_config|$).*\n/gm, ""),
  );

  const before = { ...(await askAll(creel)), ...(await readViews(rows)) };

  shop.beforeAnswer = () => {};
  await Promise.all([creel.add("fetcher"), creel.add("parser")]);
  const { state, requests, records } = await creel.ended({ run: INTERRUPTED_RUN });
  const resumed = [
    { state, requests, records },
    await creel.lines(["changes", "shop"]),
    (await creel.records("shop")).map(({ data }: { data: unknown }) => data),
  ];
  writeFileSync(
    join(folder, "answers.jsonl"),
    Object.entries({ ...before, resumed })
      .map((entry) => `${JSON.stringify(entry)}\n`)
      .join(""),
  );
} finally {
  await database.end();
  await Promise.all([shop.close(), creel.close()]);
}
