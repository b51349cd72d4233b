import { expect, test } from "vitest";
import { afterStoppage } from "./stoppages.ts";

test.each([
  ["timeout", [1, 2, 3, 4], false],
  ["timeout", [1, 2, 3, 4, 5], true],
  ["timeout", [9000, 9010, 9020, 9030, 9040], true],
  ["timeout", [0, 20, 40, 60, 80, 100, 120], false],
  ["crash", [1, 2], false],
  ["crash", [100, 300, 500], true],
  ["crash", [0, 1000, 2000, 3000], false],
])("a %s after each of %j requests pauses the run: %s", (stoppage, ended, pauses) => {
  let last = { stoppages: {}, pauseReason: null };
  for (const count of ended) last = afterStoppage(last.stoppages, { stoppage, url: "http://x.test/9" }, count);
  expect(last.pauseReason).toEqual(pauses ? expect.stringContaining("http://x.test/9") : null);
});
