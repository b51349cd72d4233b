import { expect, test } from "vitest";
import { answerKind, isPagesOwnFault, needsCanary } from "./refusals.ts";
import { attemptWith } from "./testing/attempts.ts";

test.each([
  ...[200, 304, 404, 410].map((status) => [status, {}, false, "healthy"]),
  ...[400, 403, 500].map((status) => [status, {}, false, "error"]),
  [429, {}, true, "refused"],
  [503, {}, false, "refused"],
  [503, {}, true, "error"],
  [503, { "retry-after": "1" }, true, "refused"],
])("%i with %j, where a block page is %s, is %s", (status, headers, isChallenge, expected) => {
  expect(answerKind({ status, headers }, isChallenge)).toBe(expected);
});

test.each([
  [503, {}, false, false],
  [503, { singledOut: true }, false, true],
  [503, { site: { hasBrokenPages: true, refusedInARow: 1 } }, false, true],
  [503, { site: { hasBrokenPages: true, refusedInARow: 2 } }, false, false],
  [503, { singledOut: true, kind: "robots" }, false, false],
  [503, { singledOut: true }, true, false],
  [429, { singledOut: true }, false, false],
])("%i with %j, where a block page is %s, is the page's own fault: %s", (status, given, isChallenge, expected) => {
  expect(isPagesOwnFault(attemptWith(given), status, isChallenge)).toBe(expected);
});

test.each([
  [1, 2, false],
  [2, 2, true],
  [3, 3, false],
])("%i refusals in a row and %i pauses call for a canary: %s", (refusedInARow, refusals, expected) => {
  expect(needsCanary({ refusedInARow, backoff: { refusals } })).toBe(expected);
});
