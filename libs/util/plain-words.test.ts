import { expect, test } from "vitest";
import { z } from "zod";
import { inPlainWords } from "./plain-words.ts";

const number = z.coerce.number();

test.each([
  [number, "ten", '"ten" is not a number'],
  [number, "\x1b[2J\nten", '" [2J ten" is not a number'],
  [number, undefined, "the value is not a number"],
  [z.string(), undefined, "a value is required"],
  [z.string(), [1], "the list is not text"],
  [number.int(), "2.5", "2.5 is not a whole number"],
  [number.positive(), "0", "0 is too small: it must be more than 0"],
  [number.max(100), "101", "101 is too large: it must be at most 100"],
  [z.string().min(1), "", '"" is too short: it must have at least 1 character'],
  [z.array(z.string()).length(2), ["a", "b", "c"], "the list is too long: it must have exactly 2 items"],
  [z.coerce.date(), "soon", '"soon" is not a date such as 2026-03-31'],
  [z.coerce.date().min(new Date(0)), "1969", '"1969" is too early: it must be at or after 1970-01-01T00:00:00.000Z'],
  [z.enum(["http", "auto"]), "ftp", '"ftp" is not one of "http", "auto"'],
  [z.union([z.boolean(), z.stringbool()]), "maybe", '"maybe" is not true or false'],
  [z.union([number, z.literal("all")]), "some", 'the value is not a number, and "some" is not "all"'],
  [z.url(), "example.com", '"example.com" is not a URL such as https://example.com/'],
  [z.string().regex(/^\d+$/), "a", '"a" does not match the pattern /^\\d+$/'],
  [z.string().startsWith("/"), "a", '"a" does not start with "/"'],
  [z.string().refine(() => false), "a", '"a" is not allowed here'],
  [number.min(5, "the shop has no smaller pages"), "1", "the shop has no smaller pages"],
])("case %#", (field, typed, message) => {
  const given = { field: typed };
  expect(z.object({ field }).safeParse(given, inPlainWords(given)).error?.issues).toMatchObject([{ message }]);
});
