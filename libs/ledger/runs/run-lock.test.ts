import { afterAll, beforeAll, expect, test } from "vitest";
import { commitOutcomes, commitPage, fetchAll, pages, runOf } from "../../../test/support/frontier.ts";
import { latch } from "../../../test/support/latch.ts";
import { LEDGER_SIDES } from "../../../test/support/ledgers.ts";
import { until } from "../../../test/support/until.ts";
import { digest } from "../../util/digest.ts";
import type { Ledger } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { claimFetches } from "../frontier/claim-fetches.ts";
import { readSharedRuns, shareRuns, withRun } from "./run-lock.ts";
import { getRun } from "./runs.ts";

// Only Postgres runs transactions side by side.
const [, [, openPostgres]] = LEDGER_SIDES;
let ledger: Ledger;
let close: () => Promise<unknown>;
beforeAll(async () => {
  ({ ledger, close } = await openPostgres());
});
afterAll(() => close());

const countsOf = async (run) => (await getRun(ledger, run.id)).counts;
const someoneWaits = () =>
  until("a wait for a lock", async () => (await ledger.rows(sql`select from pg_locks where not granted`)).length > 0);

/** A worker's commit that has written its shard, and stays open until it is told to finish. */
async function stalledCommit(run, counts) {
  const [began, finish] = [latch(), latch()];
  const committed = ledger.transaction(async (transaction) => {
    shareRuns(transaction, [run.id]);
    const [shared] = await readSharedRuns(transaction, [run.id]);
    Object.assign(shared.counts, counts);
    shared.save();
    began.open();
    await finish.passed;
  });
  await began.passed;
  return () => {
    finish.open();
    return committed;
  };
}

test("a stalled commit holds up no other, and the exclusive lock waits for it and sees every count", async () => {
  const run = await runOf(ledger, "stalled", pages("stalled.example", 2));
  const finishers = [
    await stalledCommit(run, { "counter.a": 1, deepestRecord: 5 }),
    await stalledCommit(run, { "counter.a": 2, deepestRecord: 3 }),
  ];
  for (const claim of await fetchAll(ledger, run, "stalled.example")) await commitPage(ledger, run, claim);
  const exclusive = withRun(ledger, run.id, async (_, locked) => locked.counts);
  await someoneWaits();
  await Promise.all(finishers.map((finish) => finish()));

  const expected = { discovered: 2, starts: 2, done: 2, "counter.a": 3, deepestRecord: 5 };
  expect(await exclusive).toEqual(expected);
  await (await stalledCommit(run, { "counter.b": 1 }))();
  expect(await countsOf(run)).toEqual({ ...expected, "counter.b": 1 });
  expect(await ledger.rows(sql`select counts from run_history where run = ${run.id}`)).toEqual([
    { counts: { ...expected, "counter.b": 1 } },
  ]);
});

test("parsers that add the same links in other orders add each once, with no deadlock", async () => {
  const run = await runOf(ledger, "same", pages("same.example", 4));
  const links = pages("same.example", 5200, "more/");
  let attempts = 0;
  const counting = {
    transaction: (work, wakeNext) => ledger.transaction((session) => ++attempts && work(session), wakeNext),
  };
  const claims = await fetchAll(ledger, run, "same.example");
  await Promise.all(claims.map((claim, n) => commitPage(counting, run, claim, n % 2 ? links : links.toReversed())));
  expect(attempts).toBe(4);
  expect(await countsOf(run)).toMatchObject({ discovered: 5204, done: 4 });
  const next = (await claimFetches(ledger, [{ domain: "same.example", room: 3 }])).map(({ url }) => url);
  expect([links.slice(0, 3), links.toReversed().slice(0, 3)]).toContainEqual(next);
});

test("a page that redirects lead to is counted once, though its requests commit at once", async () => {
  const run = await runOf(ledger, "moved", pages("moved.example", 6));
  const [direct, ...moved] = await claimFetches(ledger, [{ domain: "moved.example", room: 6 }]);
  const hopOf = (claim) => ({
    state: "queued",
    hop: { url: direct.url, trail: [claim.responseKey] },
    responseKey: digest("hop", claim.url),
    landedKey: digest(direct.url),
  });
  await commitOutcomes(ledger, [
    { claim: direct, next: { state: "queued" } },
    ...moved.map((claim) => ({ claim, next: hopOf(claim), counts: { "network.redirects": 1 } })),
  ]);
  const claims = await fetchAll(ledger, run, "moved.example");
  await Promise.all(claims.map((claim) => commitPage(ledger, run, claim, [], { "counter.seen": 1 })));
  expect(await countsOf(run)).toMatchObject({ done: 6, "counter.seen": 1 });
});

test("a shorter path waits for the other commits, and reopens what maxDepth had cut", async () => {
  const [far, cut] = ["http://deep.example/far", "http://deep.example/cut"];
  const run = await runOf(ledger, "deep", pages("deep.example", 2), { maxDepth: 1 });
  const [first, second] = await fetchAll(ledger, run, "deep.example");
  await commitPage(ledger, run, first, [far]);
  await commitPage(ledger, run, (await fetchAll(ledger, run, "deep.example"))[0], [cut]);
  expect(await countsOf(run)).toMatchObject({ "skipped.maxDepth": 1 });

  const finish = await stalledCommit(run, {});
  const shortening = commitPage(ledger, run, second, [cut]);
  await someoneWaits();
  await Promise.all([finish(), shortening]);
  expect(await countsOf(run)).toEqual({ discovered: 4, starts: 2, done: 3 });
  expect(await claimFetches(ledger, [{ domain: "deep.example", room: 9 }])).toMatchObject([{ url: cut }]);
});
