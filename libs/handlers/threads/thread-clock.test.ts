import { expect, test } from "vitest";
import { PageClock } from "./thread-clock.ts";

test.each([
  { of: "a page that has a core", at: [100, 200, 300], starved: [5, 5, 5], charge: 300 },
  { of: "a page that has a tenth of a core", at: [100, 200, 300], starved: [0, 90, 180], charge: 120 },
  { of: "a wait that is reported at its end", at: [100, 200, 300, 400], starved: [0, 0, 0, 300], charge: 100 },
  { of: "a process that was stopped", at: [100, 10_000], starved: [0, 0], charge: 200 },
  { of: "the next page", pages: [0, 0, 1, 1], at: [100, 200, 300, 400], starved: [0, 0, 80, 80], charge: 200 },
])("the charge for $of", ({ pages = [], at, starved, charge }) => {
  const clock = new PageClock(100);
  const charges = at.map((at, tick) => clock.tick(pages[tick] ?? 0, { at, starvedMs: starved[tick] }));
  expect(charges.at(-1)).toBe(charge);
});
