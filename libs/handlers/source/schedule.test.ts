import { expect, test } from "vitest";
import { z } from "zod";
import { definitionSchema } from "./definition.ts";
import { declaredSchedule, nextTick } from "./schedule.ts";

function ticks(cron: string, timeZone: string, from: string, count: number) {
  let time = new Date(from);
  return Array.from({ length: count }, () => {
    time = nextTick({ cron, timeZone }, time) ?? new Date(0);
    return time.toISOString().slice(5, 19);
  });
}

test("a time of day fires once on the days when the clocks change", () => {
  expect(ticks("30 2 * * *", "Europe/Paris", "2027-10-30T12:00Z", 2)).toEqual(["10-31T00:30:00", "11-01T01:30:00"]);
  expect(ticks("30 2 * * *", "Europe/Paris", "2027-03-27T12:00Z", 2)).toEqual(["03-28T01:00:00", "03-29T00:30:00"]);
});

test("a sixth field is seconds", () => {
  expect(ticks("*/20 * * * * *", "UTC", "2027-01-01T00:00:20.500Z", 2)).toEqual(["01-01T00:00:40", "01-01T00:01:00"]);
});

test("a bare expression is in UTC, whatever its spacing", () => {
  expect(declaredSchedule.parse(" 0  3 * *\t* ")).toEqual({ cron: "0 3 * * *", timeZone: "UTC", params: {} });
});

test.each([
  ["0 3 * *", /is not a cron expression/],
  ["61 * * * *", /is not a cron expression/],
  ["2099-01-01T00:00:00", /is not a cron expression/],
  ["0 0 30 2 *", /no date matches/],
  [{ cron: "0 3 * * *", timeZone: "Europe/Pariss" }, /expected a time zone/],
  [{ cron: "0 3 * * *", timezone: "UTC" }, /Did you mean "timeZone"/],
  [{ cron: "0 3 * * *", params: {} }, /a value is required/],
])("the schedule %j is refused at load", (schedule, message) => {
  const params = z.object({ site: z.string() });
  const { error } = definitionSchema.safeParse({ name: "a", start: ["x"], handlers: {}, params, schedule });
  expect(error?.issues[0]).toMatchObject({ message: expect.stringMatching(message) });
  expect(error?.issues[0]?.path[0]).toBe("schedule");
});
