import { expect, test } from "vitest";
import { holdsSample, sampleOf } from "./text-sample.ts";

const words = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => `word${from + at}`).join(" ");

test.each([
  ["itself with another counter", `${words(0, 600)} seen 12 times`, `${words(0, 600)} seen 13 times`, true],
  ["a page of all its parts", words(200, 400), words(0, 600), true],
  ["the first page of its list", `${words(0, 300)} ${words(400, 500)}`, words(0, 400), false],
  ["a short page with another name", "All about the red kettle", "All about the blue kettle", false],
  ["another page in Chinese", "今天的天气很好我们去公园", "今天的天气很好我们去商店", false],
  ["any page, where it has no text", "", words(0, 10), false],
])("whether a text is held by %s", (_, copy, original, expected) => {
  expect(holdsSample(original, sampleOf(copy))).toBe(expected);
});
