import { expect, test, vi } from "vitest";
import { absencesOf, carriedParts, inOrder } from "./choose-parts.ts";
import { joinValues } from "./join-values.ts";

test.each([
  [[{ a: 1 }, { b: 2 }], { a: 1, b: 2 }, false],
  [[{ a: [1, 1] }, { a: null }, { a: [[2]] }], { a: [1, 1, [2]] }, false],
  [[{ a: null }, { a: "" }, { a: 0 }, { a: 0 }], { a: 0 }, false],
  [[{ a: null, b: null }, { a: "" }], { a: "", b: null }, false],
  [[{ a: { b: [1], c: 1 } }, { a: { b: [2], d: false } }], { a: { b: [1, 2], c: 1, d: false } }, false],
  [[{ a: "first" }, { a: "second" }], { a: "first" }, true],
  [[{ a: [1] }, { a: { b: 1 } }, { a: [2] }], { a: [1, 2] }, true],
])("%j are joined as %j, with a conflict: %s", (values, whole, hasConflict) => {
  const onConflict = vi.fn();
  expect([joinValues(values, onConflict), onConflict.mock.calls.length > 0]).toEqual([whole, hasConflict]);
});

const part = (page, more = {}) => ({ page, address: `/${page}`, handler: "reviews", data: page, ...more });

test("parts are in the order of their addresses, numbers as numbers, and a page counts once", () => {
  const parts = ["p/1?page=10", "p/1", "p/1?page=2", "p/10", "p/9"].map((page) => part(page));
  const twin = { ...parts[2], page: "another request", handler: "other" };
  for (const found of [
    [...parts, twin],
    [twin, ...parts.toReversed()],
  ])
    expect(inOrder(found).map(({ data }) => data)).toEqual(["p/1", "p/1?page=2", "p/1?page=10", "p/9", "p/10"]);
});

const DAY = 86_400_000;
const READ = { cause: null, status: 200, sha256: "same", traits: { records: 1, links: 0 } };
const DOWN = { cause: "timeout", status: null };
const GONE = { cause: "status", status: 404 };
const known = (key, visit, more = {}) => ({
  key,
  visit,
  sha256: "same",
  stranded: 0,
  isLinked: visit !== null,
  ...more,
});
const LOST_LIST = known("list", DOWN, { stranded: 1 });
const lostFor = (days, ...runs) => ({ lost: { since: (100 - days) * DAY, runs } });

function carried({ pages, given = [], former = {}, ...run }) {
  const absences = absencesOf({ run: 9, now: 100 * DAY, isReplay: false, sawEverything: true, ...run }, pages);
  return carriedParts([part("a"), ...given], [part("a"), part("b", former)], absences);
}

test.each([
  ["was read", { pages: [known("b", READ)] }, false],
  ["is gone", { pages: [known("b", GONE)] }, false],
  ["is gone, but was the way to others", { pages: [known("b", GONE, { stranded: 2 })] }, true],
  ["is down", { pages: [known("b", DOWN)] }, true],
  ["is down, and asked for with other data", { pages: [known("b", null, { otherVisit: DOWN })] }, true],
  ["is no longer linked", { pages: [known("b", null)] }, false],
  ["may be behind a lost list", { pages: [known("b", null), LOST_LIST] }, true],
  ["was not reached by a capped run", { pages: [], sawEverything: false }, true],
  ["gave it to another request", { pages: [], sawEverything: false, given: [part("c", { address: "/b" })] }, false],
  ["is a list whose row may be on a lost one", { pages: [known("b", READ, { hasRows: true }), LOST_LIST] }, true],
  [
    "is a lost list whose row is on another",
    { pages: [known("b", DOWN, { hasRows: true })], given: [part("c")] },
    false,
  ],
  ["is down for the third run in a week", { pages: [known("b", DOWN)], former: lostFor(7, 1, 2) }, false],
  ["is down for the third run in a day", { pages: [known("b", DOWN)], former: lostFor(1, 1, 2) }, true],
  ["is down for the second run, merged twice", { pages: [known("b", DOWN)], former: lostFor(7, 1, 9) }, true],
  ["is down in a replay", { pages: [known("b", DOWN)], former: lostFor(7, 1, 2), isReplay: true }, true],
])("the part of a page that %s", (_, facts, stays) => {
  expect(carried(facts).map(({ page }) => page)).toEqual(stays ? ["b"] : []);
});
