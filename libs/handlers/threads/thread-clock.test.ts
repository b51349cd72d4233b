import { expect, test } from "vitest";
import { PageClock } from "./thread-clock.ts";

type Tick = [page: number, at: number, starvedMs: number];

test.each<[string, Tick[], number]>([
  [
    "a page that has a core",
    [
      [0, 100, 5],
      [0, 200, 5],
      [0, 300, 5],
    ],
    300,
  ],
  [
    "a page that has a tenth of a core",
    [
      [0, 100, 0],
      [0, 200, 90],
      [0, 300, 180],
    ],
    120,
  ],
  [
    "a wait that is reported at its end",
    [
      [0, 100, 0],
      [0, 200, 0],
      [0, 300, 0],
      [0, 400, 300],
    ],
    100,
  ],
  [
    "a process that was stopped",
    [
      [0, 100, 0],
      [0, 10_000, 0],
    ],
    200,
  ],
  [
    "a page after a slow one",
    [
      [0, 100, 0],
      [0, 200, 0],
      [1, 300, 80],
      [1, 400, 80],
    ],
    200,
  ],
])("charges %s", (_, ticks, expected) => {
  const clock = new PageClock(100);
  expect(ticks.map(([page, at, starvedMs]) => clock.tick(page, { at, starvedMs })).at(-1)).toBe(expected);
});
