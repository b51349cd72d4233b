import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FolderStore } from "../../libs/backends/store/folder-store.ts";
import { raw } from "../../libs/ledger/db/sql.ts";
import { Fleet, TOKEN } from "../support/fleet.ts";
import { until } from "../support/until.ts";
import { copyStore, loadLedger, storeOf, withLedger } from "./history/load.ts";
import { askAll, INTERRUPTED_RUN, readViews, VIEWS } from "./history/questions.ts";
import { LAST_STOCK, SOURCES, startShop } from "./history/shop.ts";

const FIXTURE = join(import.meta.dirname, "format-1-history");
const read = (name) => readFileSync(join(FIXTURE, name), "utf8");
/** Leaves out what may differ: the order of a page's records, an error's wording, and the last digit of a search's score. */
function comparable(name, value) {
  if (value?.type === "about:blank") return { status: value.status };
  // Format 1 listed each version of a record once, at the run that first saw it. Now it is listed again when it returns.
  if (name === "versions") {
    const versions = value.items.filter(({ data }) => data);
    return Object.fromEntries(versions.map(({ data, firstRun }) => [JSON.stringify(data), firstRun]));
  }
  if (name === "records" && Array.isArray(value)) return value.toSorted((a, b) => a.id.localeCompare(b.id));
  // A page of one release's changes had no order of its own, and is now by id.
  if (name === "items" && Array.isArray(value) && value[0]?.change && value[0].releasedAt)
    return value.toSorted((a, b) => a.id.localeCompare(b.id));
  return name === "score" ? value.toFixed(4) : value;
}

const ANSWERS = Object.fromEntries(
  read("answers.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line, comparable)),
);

/** Keeps a migration from committing, so that a kill always finds it at work. */
const STALL = `
  create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(120); return new; end';
  create trigger stall before update on ledger_format execute function stall();`;

/** What a user may have built on the public views. The role is one that every server has, and that may read no table. */
const READER = "pg_signal_backend";
const USERS_OWN = `
  grant usage on schema public to ${READER};
  grant select on ${VIEWS.join()} to ${READER};
  create view own_prices as select id, data ->> 'price' as price from released_records;`;

const MIDDLE_STEP = /step 4 of/;
const LAST_STEP = /step (\d+) of \1:/;

function expectAsReleased(answers) {
  for (const [question, answer] of Object.entries(answers))
    expect.soft(JSON.parse(JSON.stringify(answer), comparable), question).toMatchObject(ANSWERS[question]);
}

// Each test goes on from the one before.
describe.each([
  { side: "embedded", open: async () => Fleet.unstarted() },
  { side: "on a fleet", open: () => Fleet.onServers() },
])("a ledger of format 1 with a history, $side,", ({ open }) => {
  let creel: Fleet;
  let shop: Awaited<ReturnType<typeof startShop>>;
  const select = (text) => withLedger(creel, (ledger) => ledger.rows(raw(text)));
  const crawl = (aisle) => creel.json(["run", "sources/shop.ts", "--param", `aisle=${aisle}`]);
  const changes = async () => (await creel.lines(["changes", "shop"])).map(({ change, id }) => `${change} ${id}`);

  async function historyOf(id) {
    const { versions } = await creel.api(`/sources/shop/record?kind=product&id=${id}`);
    return versions.items.map(({ firstRun, change, data }) => `${firstRun} ${change} ${data?.price ?? ""}`.trim());
  }

  async function migrateUntil(step: RegExp) {
    const coordinator = creel.start(["coordinator"], creel.serviceEnv);
    await until(`the log to say ${step}`, () => step.test(coordinator.stderr) || !coordinator.isAlive);
    expect(coordinator.stderr).toMatch(step);
    return coordinator;
  }

  beforeAll(async () => {
    [creel, shop] = await Promise.all([open(), startShop(LAST_STOCK)]);
    await loadLedger(creel, read("ledger.sql") + USERS_OWN + STALL);
    await copyStore(new FolderStore(join(FIXTURE, "store")), storeOf(creel));
  });
  afterAll(() => Promise.all([creel?.close(), shop?.close()]));

  test("says how far its migration is, and is left as it was by a kill at any step", async () => {
    for (const step of [/step 1 of/, MIDDLE_STEP]) await (await migrateUntil(step)).kill();
    const coordinator = await migrateUntil(LAST_STEP);
    const url = await until("the coordinator to listen", () => coordinator.url);
    const ask = async (path) => {
      const response = await fetch(url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
      return [response.status, await response.text()];
    };
    expect(await ask("/healthz")).toEqual([200, "ok\n"]);
    for (const path of ["/readyz", "/v1/runs"])
      expect(await ask(path)).toEqual([503, expect.stringMatching(LAST_STEP)]);

    const other = creel.servers ? creel.start(["coordinator"], creel.serviceEnv) : creel.start(["runs"]);
    await until("the other to say what it waits for", () =>
      /Waiting for another .*migrating the ledger/i.test(other.stderr),
    );
    await other.kill();
    await coordinator.kill();
    expect(await select("select version from ledger_format")).toEqual([{ version: 1 }]);
    await select("drop function stall cascade");
  });

  test("has the same rows in its SQL views, for a reader who was granted only those", async () => {
    if (creel.servers) await creel.add("coordinator");
    else {
      expect((await creel.run("runs")).stderr).toMatch(LAST_STEP);
      expect((await creel.run("runs")).stderr).toBe("");
    }
    const views = await withLedger(creel, (ledger) =>
      ledger.transaction(async (transaction) => {
        await transaction.rows(raw(`set local role ${READER}`));
        return readViews((text) => transaction.rows(raw(text)));
      }),
    );
    expectAsReleased(views);
    expect(await select("select id from own_prices")).toHaveLength((await select("table released_records")).length);
  });

  test("gives the answers that the released Creel gave", async () => {
    const ask = async () => {
      expectAsReleased(await askAll(creel));
      expect(await historyOf(2)).toEqual(["4 changed 20", "3 changed 22", "1 added 20"]);
      expect(await historyOf(3)).toEqual(["4 added 30", "3 removed", "1 added 30"]);
    };
    if (creel.servers) return ask();
    // A coordinator answers sooner than a command. It gets a copy, since it takes up the interrupted run.
    cpSync(join(creel.dir, ".creel"), join(creel.dir, "copy"), { recursive: true });
    const { running } = await creel.add("coordinator", { CREEL_DATA_DIR: "copy" });
    await ask();
    await running.kill();
    delete creel.env.CREEL_COORDINATOR_URL;
  });

  test("resumes its interrupted run, to the release that the released Creel made of it", async () => {
    for (const [name, fields] of Object.entries(SOURCES)) creel.source(name, fields);
    shop.log.splice(0);
    // As on the fleet that made the fixture: its sources' files have moved, and the API started the run under the guard.
    const { CREEL_SOURCES, CREEL_ALLOW_NETWORKS } = creel.serviceEnv;
    Object.assign(creel.env, { CREEL_SOURCES, CREEL_ALLOW_NETWORKS });
    if (creel.servers) await Promise.all([creel.add("fetcher"), creel.add("parser")]);
    const report = await (creel.servers ? creel.ended({ run: INTERRUPTED_RUN }) : crawl("a"));
    const [{ state, records }, released, exported] = ANSWERS.resumed;
    expect(report).toMatchObject({ run: INTERRUPTED_RUN, state, records });
    expect(await creel.lines(["changes", "shop"])).toMatchObject(released);
    expect((await creel.lines(["export", "shop"])).map(({ data }) => data)).toEqual(exported);
    expect(shop.log.map(({ path }) => path)).not.toContain("/p/1");
  });

  test("removes in the next crawls what is really gone, and nothing else", async () => {
    // 4 is still in the other aisle, 7 and 9 have only lost their links, and 2 and 8 are gone.
    const { 2: _, 8: __, ...prices } = LAST_STOCK.prices;
    shop.stock = { a: [1, 3, 4, 5, 10, 11, 12], b: [4], offers: LAST_STOCK.offers, prices };
    await crawl("b");
    expect(await changes()).toEqual(["removed 8"]);
    await crawl("a");
    expect(await changes()).toEqual(["removed 2"]);
    expect((await creel.lines(["export", "shop", "--kind", "product"])).map(({ id }) => id).sort()).toEqual(
      Object.keys(prices).sort(),
    );
  });

  test("goes on with its backfill and its schedule", async () => {
    shop.stock = { ...shop.stock, hasAllNews: true };
    expect(await creel.json(["backfill", "retry", "1"])).toMatchObject({ progress: { complete: 3 } });
    expect(await creel.json(["schedule", "resume", "1"])).toMatchObject({ paused: false, nextAt: expect.any(String) });
  });
});
