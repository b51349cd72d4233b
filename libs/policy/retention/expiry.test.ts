import { expect, test } from "vitest";
import { limitsOf, oldestKeptRelease, runsPastLimits } from "./expiry.ts";

const DAY_MS = 86_400_000;

/** One run a day, newest first, each with its age in days as its id. Params in capitals are one-offs. */
function daily(params, more = {}) {
  return [...params].map((paramsKey, id) => ({
    id,
    run: id,
    paramsKey,
    ageMs: (id + 0.5) * DAY_MS,
    recurs: paramsKey === paramsKey.toLowerCase(),
    ...more[id],
  }));
}

test.each([
  ["runs alone", { runs: 2 }, daily("aaaa"), [2, 3]],
  ["runs, for each params", { runs: 1 }, daily("abab"), [2, 3]],
  ["one-off params, together", { runs: 2 }, daily("AaBCaD"), [3, 5]],
  ["abandoned params, as one-offs", { runs: 1 }, daily("Ab", { 1: { ageMs: 100 * DAY_MS } }), [1]],
  ["scheduled params, however rare", { runs: 1 }, daily("AB", { 1: { ageMs: 100 * DAY_MS, isScheduled: true } }), []],
  ["days alone", { days: 3 }, daily("aaaaa"), [3, 4]],
  ["days, but for the latest", { days: 0.1 }, daily("aaAB"), [1, 3]],
  ["both, where days keep more", { runs: 1, days: 3 }, daily("aaaa"), [3]],
  ["both, where runs keep more", { runs: 3, days: 1 }, daily("aaaa"), [3]],
  [
    "a held run that is its params' latest",
    { runs: 1 },
    daily("ABaa", { 1: { isHeld: true }, 3: { isHeld: true } }),
    [3],
  ],
  ["an open backfill's windows", { runs: 1 }, daily("ABC", { 2: { isOfOpenBackfill: true } }), [1]],
  ["what is pruned already", { runs: 1 }, daily("aaa", { 2: { isPruned: true } }), [1]],
])("expires by %s", (_, retention, runs, expired) => {
  expect(runsPastLimits(runs, limitsOf(retention)).map(({ id }) => id)).toEqual(expired);
});

test("without a retention there are no limits, and a plain prune keeps the newest of all params", () => {
  expect(limitsOf({})).toBeNull();
  expect(runsPastLimits(daily("ABC"), { keep: 1, olderThanMs: 0, coversHistory: false })).toEqual([]);
});

test.each([
  [{ runs: 2 }, 1],
  [{ runs: 4 }, undefined],
  [{ days: 3 }, 2],
  [{ days: 0.1 }, 0],
  [{ runs: 3, days: 1 }, 2],
])("%o keeps the releases back to %s", (retention, oldest) => {
  expect(oldestKeptRelease(daily("aaaa"), limitsOf(retention), new Set())).toBe(oldest);
});

test("keeps the releases back to a baseline", () => {
  expect(oldestKeptRelease(daily("aabb"), limitsOf({ runs: 1 }), new Set([0, 2]))).toBe(2);
});
