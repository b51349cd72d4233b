import { expect, test } from "vitest";
import { followRedirect, isRedirect, SETS_COOKIE } from "./redirects.ts";
import { attemptWith } from "./testing/attempts.ts";

const ELSEWHERE = "https://other.example/x";
const follow = (location, given = {}, { status = 302, headers = {}, isStartHost = false } = {}) =>
  followRedirect(attemptWith(given), { status, headers: { location, ...headers } }, isStartHost);
const scoped = (scope, more = {}) => ({ settings: { scope }, ...more });

test.each([
  ...[301, 302, 303, 307, 308].map((status) => [status, { location: "/" }, true]),
  [300, { location: "/" }, false],
  [304, { location: "/" }, false],
  [302, {}, false],
])("%i with %j is a redirect: %s", (status, headers, expected) => {
  expect(isRedirect({ status, headers })).toBe(expected);
});

test.each([
  ["a relative path", "../q#part", {}, {}, "https://shop.example/q"],
  ["a URL with a password", "https://me:word@shop.example/q", {}, {}, "https://shop.example/q"],
  ["www", "https://www.shop.example/", {}, {}, "https://www.shop.example/"],
  ["another scheme", "ftp://shop.example/", {}, {}, "redirect"],
  ["no URL", "http://", {}, {}, "redirect"],
  ["the last hop allowed", "/q", { hop: { trail: ["a", "b"] } }, {}, "https://shop.example/q"],
  ["one more", "/q", { hop: { trail: ["a", "b", "c"] } }, {}, "redirect"],
  ["a long URL", `/${"q".repeat(100)}`, {}, {}, "urlLength"],
  ["another host", ELSEWHERE, {}, {}, "scope"],
  ["another start URL's host", ELSEWHERE, {}, { isStartHost: true }, ELSEWHERE],
  ["another host, for robots.txt", ELSEWHERE, { kind: "robots" }, {}, ELSEWHERE],
  ["another host, for a start URL", ELSEWHERE, { isStart: true }, {}, "scope"],
  ["another host for good, for a start URL", ELSEWHERE, { isStart: true }, { status: 301 }, ELSEWHERE],
  ["a domain not listed", ELSEWHERE, scoped({ domains: ["a.example"] }, { isStart: true }), { status: 301 }, "scope"],
  ["a start URL's own host", "/q", scoped({ domains: ["a.example"] }, { isStart: true }), {}, "https://shop.example/q"],
  ["what is excluded", "/q", scoped({ exclude: [{ glob: "**/q" }] }), {}, "scope"],
  ["what is not included", "/q", scoped({ include: [{ glob: "**/p/*" }] }), {}, "scope"],
  [
    "the same, for a sitemap",
    "/q",
    scoped({ include: [{ glob: "**/p/*" }] }, { kind: "sitemap" }),
    {},
    "https://shop.example/q",
  ],
])("a redirect to %s", (_, location, given, how, expected) => {
  const step = follow(location, given, how);
  expect(step.hop?.url ?? step.cause).toBe(expected);
});

test.each([
  [301, true, true],
  [308, true, true],
  [307, true, false],
  [301, false, false],
])("a %i where isStart is %s moves the scope: %s", (status, isStart, expected) => {
  expect(follow("/q", { isStart }, { status }).movesScope).toBe(expected);
});

test.each([
  ...[301, 302, 303].map((status) => [status, "POST", undefined]),
  ...[307, 308].map((status) => [status, "POST", "POST"]),
  [302, "PUT", "PUT"],
  [303, "PUT", undefined],
  [303, "HEAD", "HEAD"],
])("after %i, a %s goes on with the method %s", (status, method, expected) => {
  const headers = { "content-type": "text/plain" };
  const { hop } = follow("/q", { details: { method, headers, body: "a" } }, { status });
  expect([hop.method, hop.headers, hop.body]).toEqual(expected ? [expected, headers, "a"] : Array(3).fill(undefined));
});

test("credentials stay on their site", () => {
  const details = { headers: { authorization: "key", accept: "text/html" }, secrets: ["KEY"] };
  expect(follow("/q", { details }).hop).toMatchObject({ ...details, foreign: false });
  const { hop } = follow(ELSEWHERE, { details }, { isStartHost: true });
  expect([hop.headers, hop.secrets, hop.foreign]).toEqual([{ accept: "text/html" }, undefined, true]);
  const login = { details: { method: "POST", body: "password=1" } };
  expect(follow(ELSEWHERE, login, { status: 307, isStartHost: true })).toMatchObject({ state: "failed" });
});

test.each([
  ["a plain GET", {}, {}, true],
  ["a POST", { details: { method: "POST" } }, {}, false],
  ["a cookie", {}, { [SETS_COOKIE]: "1" }, false],
  ["an earlier cookie", { hop: { stateful: true } }, {}, false],
  ["a list that is read again", { probe: "again" }, {}, false],
  ["a loop", { hop: { trail: [follow("/q").responseKey] } }, {}, false],
])("the hop after %s shares its response with other requests", (_, given, headers, isShared) => {
  const { responseKey, hop } = follow("/q", given, { headers });
  expect([responseKey === follow("/q", { responseKey: "another" }).responseKey, hop.stateful]).toEqual([
    isShared,
    !isShared,
  ]);
});
