import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { answered, commitOutcomes, linkTo, runOf, wakeNothing } from "../../../test/support/frontier.ts";
import { LEDGER_SIDES } from "../../../test/support/ledgers.ts";
import { emptyResult } from "../../model/results.ts";
import { digest } from "../../util/digest.ts";
import { sql } from "../db/sql.ts";
import { getRun } from "../runs/runs.ts";
import { claimFetches } from "./claim-fetches.ts";
import { claimParses } from "./claim-parses.ts";
import { commitParses } from "./commit-parses.ts";
import { releaseClaims } from "./leases.ts";

/** One record, and one link. */
function parsed(claim) {
  const record = { record: digest(claim.url), version: digest("1"), kind: "page", id: claim.url, data: "{}" };
  return { claim, result: { ...emptyResult(), records: [record], links: [linkTo(`${claim.url}/more`)] } };
}

describe.each(LEDGER_SIDES)("a commit in %s", (_, open) => {
  let side: Awaited<ReturnType<typeof open>>;
  beforeAll(async () => {
    side = await open();
  });
  afterAll(() => side.close());

  /** A run of its own, with two pages in a fetcher's hands. */
  async function fetching(domain) {
    const { ledger } = side;
    const run = await runOf(ledger, domain, [`http://${domain}/a`, `http://${domain}/b`]);
    const outcomes = (await claimFetches(ledger, [{ domain, room: 2 }])).map(answered);
    const states = async () => {
      const rows = await ledger.rows(sql`select url, state from requests where run = ${run.id} and kind = 'page'`);
      return Object.fromEntries(rows.map(({ url, state }) => [new URL(url).pathname, state]));
    };
    return { run, states, commit: (put) => commitOutcomes(ledger, outcomes, put) };
  }

  test("of fetches points at no segment that the store has refused", async () => {
    const { run, states, commit } = await fetching("refused.example");
    const refusal = Promise.reject(new Error("The disk is full"));
    refusal.catch(() => {});
    await expect(commit(refusal)).rejects.toThrow("The disk is full");
    expect(await states()).toEqual({ "/a": "fetching", "/b": "fetching" });
    expect(await side.ledger.rows(sql`select from responses where run = ${run.id}`)).toEqual([]);

    await commit(Promise.resolve());
    expect(await states()).toEqual({ "/a": "fetched", "/b": "fetched" });
  });

  test("of parses keeps nothing of a page whose lease was lost, and all of the others", async () => {
    const { ledger } = side;
    const { run, states, commit } = await fetching("lost.example");
    await commit(Promise.resolve());
    const [lost, held] = await claimParses(ledger, run, 2, 100);
    await releaseClaims(ledger, [lost]);

    expect(await commitParses(ledger, run, [parsed(lost)], wakeNothing)).toBeNull();
    await commitParses(ledger, run, [parsed(lost), parsed(held)], wakeNothing);
    expect(await states()).toEqual({ "/a": "fetched", "/b": "done", "/b/more": "queued" });
    expect(await ledger.rows(sql`select id from records where source = ${run.source}`)).toEqual([{ id: held.url }]);
    expect((await getRun(ledger, run.id)).counts).toMatchObject({ discovered: 3, done: 1, "kind.page": 1 });
  });
});
