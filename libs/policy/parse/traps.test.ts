import { expect, test } from "vitest";
import { trapEnding, variantGroups } from "./traps.ts";

test.each([
  ["/a/a/a", false],
  ["/a/a/a/a", true],
  ["/x/a/b/a/b/a/b/y", false],
  ["/x/a/b/a/b/a/b/a/b/y", true],
  ["/a/1/a/2/a/3/a/4", false],
])("%s is a trap: %s", (path, expected) => {
  expect(trapEnding(new URL(path, "https://shop.example"), 3)?.cause === "trap").toBe(expected);
});

const groupsOf = (path, data) =>
  variantGroups(new URL(path, "https://shop.example"), "key", { handler: "parse", data });

test("links count against their path where they have a query, and against their URL where they have data", () => {
  expect(groupsOf("/a")).toBeUndefined();
  expect(groupsOf("/a?x=1")).toEqual(groupsOf("/a?y=2"));
  expect(groupsOf("/a?x=1")).not.toEqual(groupsOf("/b?x=1"));
  expect(groupsOf("/a", { page: 1 })).toEqual({ data: "key" });
  expect(groupsOf("/a?x=1", { page: 1 })).toEqual({ ...groupsOf("/a?x=1"), data: "key" });
});
