import { afterAll, beforeAll, expect, test } from "vitest";
import { type PostgresService, startPostgres } from "../../test/support/services.ts";
import type { Ledger } from "../ledger/db/ledger.ts";
import { migrate } from "../ledger/db/migrate.ts";
import { openPostgres } from "../ledger/db/postgres.ts";
import { raw } from "../ledger/db/sql.ts";
import { FleetVersions } from "./fleet-versions.ts";

let postgres: PostgresService;
let ledger: Ledger;
let now = 0;

beforeAll(async () => {
  postgres = await startPostgres();
  ledger = openPostgres(await postgres.createDatabase());
  await migrate(ledger);
});
afterAll(() => ledger.close().then(() => postgres.close()));

function coordinator(source: string, version: string) {
  const versions = new FleetVersions(ledger, () => now);
  const entry = { bundle: { version, file: "/sources/a.ts" }, settings: { name: source, description: version } };
  return {
    entry,
    leave: () => versions.leave(),
    movesRuns: async () => (await versions.newestOf([entry])).length > 0,
    starts: async () => ((await versions.forNewRun(entry)).newer ?? entry).settings.description,
  };
}

/** Lets time go by, in rounds of 3 s in which these coordinators speak. */
async function pass(seconds: number, ...speaking: ReturnType<typeof coordinator>[]) {
  for (let passed = 0; passed < seconds; passed += 3) {
    now += 3000;
    await ledger.rows(raw("update held_versions set seen_at = seen_at - interval '3 s'"));
    for (const one of speaking) await one.movesRuns();
  }
}

test("runs only go forward in a rolling update, and back once the new code has gone", async () => {
  const old = coordinator("shop", "old");
  await pass(30, old);
  const fresh = coordinator("shop", "new");
  expect([await fresh.movesRuns(), await old.movesRuns(), await old.starts()]).toEqual([true, false, "new"]);

  const restarted = coordinator("shop", "old");
  await pass(30, old, restarted, fresh);
  expect([await restarted.movesRuns(), await restarted.starts()]).toEqual([false, "new"]);

  // An outage of the ledger, after which an old coordinator is the first to speak.
  await pass(60);
  expect(await old.movesRuns()).toBe(false);
  await pass(9, old, fresh);

  await fresh.leave();
  expect([await old.starts(), await old.movesRuns()]).toEqual(["old", false]);
  await pass(18, old);
  expect(await old.movesRuns()).toBe(true);
  expect([await coordinator("shop", "new").movesRuns(), await old.movesRuns()]).toEqual([true, false]);
});

test("an edit that is undone in one coordinator's folder takes effect at once", async () => {
  const only = coordinator("blog", "first");
  for (const version of ["first", "second", "first"]) {
    Object.assign(only.entry, { bundle: { version, file: "" }, settings: { name: "blog", description: version } });
    expect([await only.starts(), await only.movesRuns()]).toEqual([version, true]);
  }
});
