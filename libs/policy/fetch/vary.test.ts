import { expect, test } from "vitest";
import { attemptWith } from "./testing/attempts.ts";
import { isSameVariant, selectedBy } from "./vary.ts";

const header = (name, value) => ({ details: { headers: { [name]: value } } });
const withCode = (parserVersion) => ({ settings: { fetchesWithCode: true }, run: { parserVersion } });

test.each([
  ["another language, unannounced", "", header("accept-language", "de"), header("accept-language", "fr"), false],
  ["another header, unannounced", "", header("x-shop", "1"), header("x-shop", "2"), true],
  ["another header that it varies by", "X-Shop", header("x-shop", "1"), header("x-shop", "2"), false],
  ["the same header that it varies by", "X-Shop", header("x-shop", "1"), header("x-shop", "1"), true],
  ["another encoding", "Accept-Encoding", header("accept-encoding", "br"), {}, true],
  ["other cookies", "Cookie", { cookies: "a=1" }, { cookies: "a=2" }, false],
  ["other cookies of the same session", "Cookie", { cookies: "a=1", own: true }, { cookies: "a=2" }, true],
  ["anything, where it varies by everything", "*", {}, {}, false],
  ["other middleware", "X-Shop", withCode("one"), withCode("two"), false],
])("a stored response serves a request with %s", (_, vary, { own = false, ...before }, now, expected) => {
  const select = ({ cookies = "", ...given }) => selectedBy(attemptWith(given), { vary }, { cookies, environment: {} });
  expect(isSameVariant({ headers: { vary }, own, selectedBy: select(before) }, select(now))).toBe(expected);
});

test.each([
  ["", true],
  ["Cookie", false],
])("a response whose request headers are unknown, with Vary: %j, serves: %s", (vary, expected) => {
  expect(isSameVariant({ headers: { vary }, own: false, selectedBy: null }, {})).toBe(expected);
});
