import { expect, test } from "vitest";
import { builtInChecks } from "./checks.ts";

function checksOf({ counts = {}, kind = {}, unwantedStatuses = {}, found = 100, before, ...evidence }) {
  return builtInChecks({
    settings: { expect: { maxFailed: 0.01, maxRejected: 0.2, unwantedStatuses }, kinds: { item: kind } },
    counts: { discovered: 100, "kind.item": found, ...counts },
    lastCounts: before === undefined ? null : { "kind.item": before },
    ...{ isPartial: false, filled: {}, missing: {}, ...evidence },
  });
}

test.each([
  [{}, []],
  [{ counts: { "failed.status": 1 } }, []],
  [{ counts: { "failed.status": 1, "failed.handler": 1 } }, ["maxFailed"]],
  [{ counts: { rejected: 25 } }, []],
  [{ counts: { rejected: 26 } }, ["maxRejected"]],
  [{ counts: { "status.401": 10, "status.403": 10 } }, []],
  [{ counts: { "status.401": 10, "status.403": 11 } }, ["forbidden"]],
  [{ counts: { "status.403": 30, discovered: 300 } }, []],
  [{ counts: { "status.404": 2, "status.410": 1 }, unwantedStatuses: { 404: 2, "4xx": 2 } }, ["status.4xx"]],
  [{ counts: { "failed.discovery": 1 } }, ["discovery"]],
  [{ counts: { "failed.missing": 1 } }, ["stored"]],
  [{ found: 0 }, ["someRecords"]],
  [{ found: 0, kind: { min: 0 } }, []],
  [{ found: 0, counts: { "scope.modifiedSince": 1 } }, []],
  [{ kind: { min: 100 } }, []],
  [{ kind: { min: 101 } }, ["item.min"]],
  [{ before: 200 }, []],
  [{ before: 201 }, ["item.maxDrop"]],
  [{ before: 201, isPartial: true }, []],
  [{ before: 19, found: 1 }, []],
  [{ before: 2, found: 1, kind: { maxDrop: 0.4 } }, ["item.maxDrop"]],
  [{ lastCounts: { "kind.dropped": 20 } }, ["dropped.maxDrop"]],
  [{ kind: { filled: { price: 0.9 } }, filled: { item: { price: 90 } } }, []],
  [{ kind: { filled: { price: 0.9 } }, filled: { item: { price: 89 } } }, ["item.filled.price"]],
  [{ missing: { item: [] } }, []],
  [{ missing: { item: ["a"] } }, ["item.keys"]],
])("a run with %j fails %j", (given, expected) => {
  expect(checksOf(given).flatMap(({ name, passed }) => (passed ? [] : [name]))).toEqual(expected);
});

test("names the first of many missing keys", () => {
  const item = Array.from({ length: 25 }, (_, index) => `k${index + 1}`);
  expect(checksOf({ missing: { item } }).at(-1).detail).toMatch(/^25 expected key\(s\) missing: k1, .* k20, …$/);
});
