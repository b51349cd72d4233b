import { expect, test } from "vitest";
import { LONGEST_WAIT_MS, retryAfterMs } from "./retry-after.ts";

const now = Date.UTC(2026, 10, 6, 8, 49, 7);

test.each([
  ["30", 30_000],
  [" 0 ", 0],
  ["1.5", 1500],
  ["5, 30", 30_000],
  ["Fri, 06 Nov 2026 08:49:37 GMT", 30_000],
  ["Fri, 06 Nov 2026 08:49:37 GMT, Fri, 06 Nov 2026 08:49:37 GMT", 30_000],
  ["Fri, 06 Nov 2026 09:49:37 +0100", 30_000],
  ["Friday, 06-Nov-26 08:49:37 GMT", 30_000],
  ["Fri Nov  6 08:49:37 2026", 30_000],
  ["Sun, 06 Nov 1994 08:49:37 GMT", 0],
  ["9".repeat(400), LONGEST_WAIT_MS],
  ["Fri, 31 Dec 9999 23:59:59 GMT", LONGEST_WAIT_MS],
])("Retry-After: %s", (value, waitMs) => {
  expect(retryAfterMs({ "retry-after": value }, now)).toBe(waitMs);
});

test.each(["", "-5", "soon", "in 5", "1e3", "0x10", "Infinity", "Mon, 31 Feb 2027 08:49:37 GMT"])(
  "%j says nothing",
  (value) => {
    expect(retryAfterMs({ "retry-after": value }, now)).toBeNull();
  },
);

test("no header says nothing", () => {
  expect(retryAfterMs({}, now)).toBeNull();
});

test("a date is measured on the site's clock, where that can be read", () => {
  const until = { "retry-after": "Fri, 06 Nov 2026 08:50:07 GMT" };
  expect(retryAfterMs({ ...until, date: "Fri, 06 Nov 2026 08:50:00 GMT" }, now)).toBe(7000);
  expect(retryAfterMs({ ...until, date: "today" }, now)).toBe(60_000);
});
