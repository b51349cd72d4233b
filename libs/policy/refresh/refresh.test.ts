import { expect, test } from "vitest";
import { DEFAULT_BOUNDS, type RefreshFacts, type Visit } from "../../model/freshness.ts";
import { digest } from "../../util/digest.ts";
import { chooseAmong, pastBudget, refreshStep } from "./decide.ts";
import { changeRate, dueAt, intervalAfter } from "./intervals.ts";
import { learn } from "./learn.ts";
import { goodRunsAfter, isSameDate, sampleOf } from "./listed-dates.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const NOON = "2026-03-01T12:00:00.000Z";
const WHOLE_DAY = "2026-03-01T00:00:00.000Z";

function seen(given: Partial<RefreshFacts> = {}): RefreshFacts {
  return {
    key: "0".repeat(32),
    confirmedAt: 0,
    listedAt: NOON,
    intervalMs: DAY,
    isStoredCurrent: true,
    choice: null,
    ...given,
  };
}

const daily = (outcomes: string): Visit[] => Array.from(outcomes, (outcome) => [DAY, outcome === "x"]);
const many = (count: number, datedBy: string | null) =>
  Array.from({ length: count }, (_, index) => ({
    ...seen({ key: digest(`${datedBy} ${index}`), intervalMs: (index + 1) * HOUR }),
    datedBy,
  }));

test("the rate counts the changes that a visit cannot tell apart, at any gaps", () => {
  // A page that has changed at half of its daily visits changes ln 2 times a day, not 0.5.
  expect(changeRate(daily("x.".repeat(12))) * DAY).toBeCloseTo(Math.LN2, 1);
  expect(changeRate([...daily("x."), [100 * DAY, true]])).toBeCloseTo(changeRate(daily("x.")), 12);
  expect(changeRate(daily("xxxx"))).toBeLessThan(Infinity);
  expect(changeRate(daily("...."))).toBeGreaterThan(0);
});

test("an interval grows while a page is quiet, and falls fast when it wakes", () => {
  expect(intervalAfter([])).toBeNull();
  expect(intervalAfter(daily("xxxx"))).toBeLessThan(DAY / 4);
  expect(intervalAfter(daily(".".repeat(20)))).toBe(2 * DAY);
  expect(
    intervalAfter([
      [900 * DAY, false],
      [30 * DAY, true],
    ]),
  ).toBe(15 * DAY);
});

test("bounds hold, and a daily run that comes a little early still finds a daily page due", () => {
  const bounds = { minMs: DAY, maxMs: 10 * DAY };
  expect(dueAt(seen({ intervalMs: 1, key: "f".repeat(32) }), bounds)).toBe(0.95 * DAY);
  expect(dueAt(seen({ intervalMs: 99 * DAY }), bounds)).toBe(9.5 * DAY);
  expect(dueAt(seen({ intervalMs: 99 * DAY, key: "f".repeat(32) }), bounds)).toBeLessThan(7.5 * DAY);
});

test.each([
  ["the same time", NOON, NOON, 13, 14, true],
  ["an earlier time", NOON, WHOLE_DAY, 99, 100, false],
  ["none any more", NOON, undefined, 99, 100, false],
  ["none either time", null, undefined, 99, 100, false],
  ["a day that had not ended at the fetch", WHOLE_DAY, WHOLE_DAY, 13, 200, false],
  ["a day that had not ended in Hawaii", WHOLE_DAY, WHOLE_DAY, 33, 200, false],
  ["a day that had ended everywhere", WHOLE_DAY, WHOLE_DAY, 36, 200, true],
  ["a day that has begun nowhere", WHOLE_DAY, WHOLE_DAY, -99, -15, true],
])("a date that is %s", (_, listedAt, date, fetchedHour, hour, expected) => {
  const at = (hours: number): number => Date.parse(WHOLE_DAY) + hours * HOUR;
  expect(isSameDate(seen({ listedAt, confirmedAt: at(fetchedHour) }), date, at(hour))).toBe(expected);
});

const dated = { refresh: "lastmod", listedAt: NOON } as const;
const adaptive = { refresh: DEFAULT_BOUNDS };

test.each([
  ["is new", dated, undefined, 0, false, "ask"],
  ["has its old date", dated, seen(), 0, false, "defer"],
  ["has it, and its site's sample was right", dated, seen({ choice: "reuse" }), 0, false, "reuse"],
  ["has it, and is in the sample", dated, seen({ choice: "sample" }), 0, false, "ask"],
  ["has a new date", dated, seen({ listedAt: WHOLE_DAY, choice: "reuse" }), 0, false, "ask"],
  ["is not due", adaptive, seen(), HOUR, true, "reuse"],
  ["is not due, but its response is a held run's", adaptive, seen({ isStoredCurrent: false }), HOUR, false, "ask"],
  ["is due", adaptive, seen(), DAY, false, "ask"],
  ["is due, under a budget", adaptive, seen(), DAY, true, "defer"],
])("a page that %s", (_, details, facts, now, isCapped, expected) =>
  expect(refreshStep(details, facts, { now, isCapped })).toBe(expected),
);

test("a sample is small, and takes those that were confirmed longest ago", () => {
  expect([1, 49, 1000].map((size) => sampleOf(many(size, "a"), 1).length)).toEqual([1, 3, 13]);
  const oldest = seen({ key: "old", confirmedAt: -DAY });
  expect(sampleOf([...many(48, "a"), oldest], 1)[0]).toBe(oldest);
  expect(sampleOf(many(49, "a"), 1)).not.toEqual(sampleOf(many(49, "a"), 2));
});

test("each site's dates are judged apart", () => {
  const [right, wrong, untested] = [many(4, "right"), many(4, "wrong"), many(49, "untested")];
  const trust = new Map(Object.entries({ right: true, wrong: false }));
  const chosen = chooseAmong([...right, ...wrong, ...untested], { run: 1, now: DAY, room: Infinity, trust });
  expect(chosen).toEqual({ reuse: right, ask: wrong, sample: sampleOf(untested, 1) });
});

test("a short budget goes to the most likely changed, half at a time", () => {
  const pages = many(10, null);
  const round = { run: 1, now: DAY, room: 5, trust: new Map() };
  expect(chooseAmong(pages.toReversed(), round)).toEqual({ ask: pages.slice(0, 3), reuse: [], sample: [] });
  expect(chooseAmong(pages, { ...round, room: 0 }).reuse).toEqual(pages);
  expect(pastBudget(pages.toReversed(), round)).toEqual(pages.slice(5));
});

test.each([
  [1, { total: 0, wrong: 0 }, 1],
  [1, { total: 40, wrong: 1 }, 2],
  [2, { total: 4, wrong: 1 }, 0],
  [2, { total: 4, wrong: 0 }, null],
])("after %i good runs, changes of %j", (runs, changes, expected) =>
  expect(goodRunsAfter(runs, changes)).toBe(expected),
);

test("only a new answer that can be compared is a visit", () => {
  const before = { ...seen(), visits: [], content: "a" };
  const later = { key: before.key, confirmedAt: DAY, listedAt: NOON, content: "b" };
  expect(learn(before, later)).toMatchObject({ page: { visits: [[DAY, true]] }, change: "undated" });
  expect(learn(before, { ...later, listedAt: WHOLE_DAY }).change).toBe("dated");
  expect(learn(before, { ...later, confirmedAt: 0 }).page).toMatchObject({ visits: [], content: "b" });
  expect(learn({ ...before, content: null }, later).page).toMatchObject({ visits: [], confirmedAt: DAY });
});
