import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { LEDGER_SIDES } from "../../../test/support/ledgers.ts";
import { isRefusedWrite } from "./pool.ts";
import { sql } from "./sql.ts";
import { derive, template } from "./statement-template.ts";

describe.each(LEDGER_SIDES)("a transaction in %s", (_, open) => {
  let side: Awaited<ReturnType<typeof open>>;
  const add = (number) => sql`insert into numbers values (${number})`;
  const kept = async () => (await side.ledger.rows(sql`select * from numbers order by 1`)).map((row) => row.someNumber);

  beforeAll(async () => {
    side = await open();
    await side.ledger.rows(sql`create table numbers (some_number integer primary key check (some_number > 0))`);
  });
  beforeEach(() => side.ledger.rows(sql`truncate numbers`));
  afterAll(() => side.close());

  test("runs what was sent in order, and commits it", async () => {
    const seen = await side.ledger.transaction(async (transaction) => {
      transaction.send(add(1));
      const counting = transaction.rows(sql`select count(*) from numbers`);
      transaction.send(add(2));
      return counting;
    });
    expect(seen).toEqual([{ count: 1 }]);
    expect(await kept()).toEqual([1, 2]);
  });

  test("fails whole with the first fault, although nobody waited for that statement", async () => {
    const fault = await side.ledger
      .transaction(async (transaction) => {
        for (const number of [1, -1, 2]) transaction.send(add(number));
        transaction.send(sql`delete from numbers where some_number = ${3}`);
      })
      .catch((error) => error);
    expect([isRefusedWrite(fault), fault.code]).toEqual([true, "23514"]);
    expect(await kept()).toEqual([]);
    // The last statement was never prepared, which the connection must know.
    expect(await side.ledger.rows(sql`delete from numbers where some_number = ${3}`)).toEqual([]);
  });

  test("a template is built once, and takes new values at each use", async () => {
    const build = vi.fn(({ list }) => sql`insert into numbers values (${derive(list, (all: number[]) => all.length)})`);
    const addLength = template(build);
    await Promise.all([[7], [7, 7, 7]].map((list) => side.ledger.rows(addLength({ list }))));
    expect(await kept()).toEqual([1, 3]);
    expect(build).toHaveBeenCalledTimes(1);
  });

  test("only a template has one plan for all values, also after a rollback has undone that setting", async () => {
    const planning = (value) => sql`select current_setting('plan_cache_mode') as mode, ${value}::integer`;
    const inTemplate = template(({ value }) => planning(value))({ value: 1 });
    const modeOf = async (statement) => (await side.ledger.rows(statement))[0].mode;
    for (const [statement, mode] of [
      [inTemplate, "force_generic_plan"],
      [planning(1), "auto"],
    ]) {
      for (const fail of [() => Promise.reject(new Error("no")), (transaction) => transaction.rows(add(-1))]) {
        await modeOf(statement === inTemplate ? planning(1) : inTemplate);
        await expect(side.ledger.transaction((one) => one.rows(statement).then(() => fail(one)))).rejects.toThrow();
        expect(await modeOf(statement)).toBe(mode);
      }
    }
  });

  test("wakes the next stage no sooner than its statements would see the work", async () => {
    let seen: Promise<unknown> | undefined;
    await side.ledger.transaction(
      async (transaction) => {
        transaction.send(add(1));
        transaction.send(sql`select pg_sleep(0.05)`);
      },
      () => {
        seen = kept();
      },
    );
    expect(await seen).toEqual([1]);
  });

  test("leaves alone the transactions and statements that follow its failed commit", async () => {
    const outcomes = await Promise.allSettled(
      [1, -1, 2, -2, 3].flatMap((number) => [
        side.ledger.transaction(async (transaction) => {
          await transaction.rows(add(10 + number));
          transaction.send(add(number));
        }),
        side.ledger.rows(add(100 + number)),
      ]),
    );
    expect(outcomes.flatMap(({ status }, place) => (status === "rejected" ? [place] : []))).toEqual([2, 6]);
    expect(await kept()).toEqual([1, 2, 3, 11, 12, 13, 98, 99, 101, 102, 103]);
  });

  test("is tried again after a conflict", async () => {
    let attempts = 0;
    await side.ledger.transaction(async (transaction) => {
      transaction.send(add(1));
      transaction.send(add(++attempts));
    });
    expect(await kept()).toEqual([1, 2]);
  });

  test("lets no part write once another has thrown", async () => {
    let straggler: Promise<unknown> | undefined;
    const failing = side.ledger.transaction(async (transaction) => {
      straggler = transaction.rows(add(1)).then(() => transaction.rows(add(2)));
      straggler.catch(() => {});
      throw new Error("a bug");
    });
    await expect(failing).rejects.toThrow("a bug");
    await expect(straggler).rejects.toThrow("over");
    expect(await kept()).toEqual([]);
  });

  test("is planned anew once a table has grown, and embedded only then", async () => {
    // Postgres calls an immutable function as it plans.
    await side.ledger.rows(
      sql`create function plan_id() returns uuid immutable language plpgsql as 'begin return gen_random_uuid(); end'`,
    );
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now");
    onTestFinished(() => clock.mockRestore());
    const planAfter = async (seconds) => {
      clock.mockImplementation(() => now() + 1000 * seconds);
      return (await side.ledger.rows(sql`select plan_id()`))[0].planId;
    };
    const [first, idle] = [await planAfter(10), await planAfter(20)];
    await side.ledger.rows(sql`insert into numbers select generate_series(1, 10000)`);
    expect(idle === first).toBe(side.ledger.hasOneConnection);
    expect(await planAfter(30)).not.toBe(idle);
  });
});
