import { expect, test } from "vitest";
import { isSelfContained } from "./self-contained.ts";

test.each([
  ['emit("page", { title: page.text("h1") })', true],
  ['new Date(page.attr("time", "datetime"))', true],
  ["Date.parse(text) + Date.UTC(2020)", true],
  ['import { defineSource } from "file:///opt/creel/dist/apps/library/index.js";', true],
  ["const processed = page.process.length", true],
  ["new Date()", false],
  ["Date.now()", false],
  ["const Clock = Date;", false],
  ["Math.random()", false],
  ["process.env.RATE", false],
  ["crypto.randomUUID()", false],
  ['await import("./rates.json")', false],
  ['import { readFileSync } from "node:fs";', false],
  ['import dayjs from "file:///project/node_modules/dayjs/index.js";', false],
])("%s is self-contained: %s", (code, expected) => {
  expect(isSelfContained({ code })).toBe(expected);
});
