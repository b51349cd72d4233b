import { expect, test } from "vitest";
import { Patience } from "./s3-patience.ts";

test("doubles up to a bound, and once for requests that run out together", () => {
  const patience = new Patience();
  const limits = Array.from({ length: 6 }, (_, now) => {
    const limitMs = patience.limitMs(now);
    patience.ranOut(limitMs, now);
    patience.ranOut(limitMs, now);
    return limitMs;
  });
  expect(limits).toEqual([4500, 9000, 18_000, 36_000, 72_000, 72_000]);
});

test("stays raised while some answers are slow, and falls a minute after the last", () => {
  const patience = new Patience();
  patience.ranOut(4500, 0);
  patience.answered(44_000, 50_000);
  patience.answered(100_000, 100_010);
  expect([patience.limitMs(105_000), patience.limitMs(111_000)]).toEqual([9000, 4500]);
});
