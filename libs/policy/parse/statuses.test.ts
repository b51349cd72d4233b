import { expect, test } from "vitest";
import { whyUnhandled } from "./statuses.ts";

const ROBOTS = { kind: "sitemap", url: "https://shop.example/robots.txt", isStart: true };

test.each([
  ...[200, 204, 206].map((status) => [status, {}, null]),
  ...[300, 304, 401, 403, 404, 410].map((status) => [status, {}, "skipped status"]),
  ...[408, 429, 500, 503].map((status) => [status, {}, "failed status"]),
  [404, { isStart: true }, "failed status"],
  [404, ROBOTS, null],
  [404, { ...ROBOTS, kind: "page" }, "failed status"],
  [500, ROBOTS, "failed status"],
  [200, { blockSign: "a challenge" }, "failed blocked"],
  [403, { blockSign: true }, "failed blocked"],
])("a response of %i with %j", (status, given, expected) => {
  const ending = whyUnhandled({ kind: "page", isStart: false, url: "https://shop.example/p", status, ...given });
  expect(ending && `${ending.state} ${ending.cause}`).toBe(expected);
});
