import { expect, test } from "vitest";
import { BodyProgress } from "./body-progress.ts";

const LENGTH = { "content-length": "9000000" };

/** When a body that comes in even pieces is given up, and whether for good, under the default limits. */
function verdict(headers: Record<string, string>, bytes: number, everyMs: number, untilMs = 300_000) {
  const progress = new BodyProgress({ status: 200, headers, setCookies: [] }, 0, 30_000);
  for (let now = everyMs; now <= untilMs; now += everyMs) if (progress.addPiece(bytes, now)) return [now, true];
  return [300_000, progress.looksEndless(300_000, 300_000)];
}

test.each([
  ["a drip", verdict({}, 1, 100), [30_000, true]],
  ["a drip that claims a length", verdict(LENGTH, 10, 1000), [30_000, true]],
  ["a rare drip", verdict({}, 1, 20_000), [100_000, true]],
  ["a steady stream", verdict({}, 5000, 1000), [300_000, true]],
  ["a slow body of a known length", verdict(LENGTH, 5000, 1000), [300_000, false]],
  ["a body that stalls", verdict({}, 1, 100, 2000), [300_000, false]],
])("%s", (_, actual, expected) => expect(actual).toEqual(expected));
