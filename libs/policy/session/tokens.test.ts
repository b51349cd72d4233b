import { expect, test } from "vitest";
import type { SessionSettings } from "../../model/session.ts";
import { isTokenSite, type LoginResponse, withTokensOf } from "./tokens.ts";

const KEY = "0123456789";

test.each<[string, object, Partial<LoginResponse>, SessionSettings["token"], string | undefined]>([
  ["OAuth", { id_token: "x".repeat(9), access_token: KEY }, { mayHaveCookie: true }, undefined, "login_access_token"],
  ["a nested token", { data: { token: KEY } }, {}, undefined, "login_data_token"],
  ["a token beside a cookie", { token: KEY }, { mayHaveCookie: true }, undefined, undefined],
  ["a header", {}, { headers: { authorization: `Bearer ${KEY}` } }, undefined, "login_authorization"],
  ["a named field", { result: [{ k: KEY }] }, {}, { from: "result.0.k" }, "login_result_0_k"],
  ["a pattern", {}, { text: `<script>k="${KEY}"` }, { from: { source: 'k="(\\d+)"', flags: "" } }, "login_token"],
  ["token: false", { access_token: KEY }, {}, false, undefined],
])("%s is concealed, and sent only as a bearer", (_, body, more, token, bearer) => {
  const response = { origin: "https://a.example", headers: {}, mayHaveCookie: false, text: JSON.stringify(body) };
  const tokens = withTokensOf({ ...response, ...more }, { token }, null);
  expect(Object.values(tokens?.values ?? {})).toContain(KEY);
  expect(tokens?.bearer?.name).toBe(bearer);
});

test.each([
  ["https://www.auth.club.com/me", {}, { hasIssuer: false, hasUrl: false }, true],
  ["https://api.club.com/", {}, { hasIssuer: false, hasUrl: true }, true],
  ["https://blog.club.com/", {}, { hasIssuer: false, hasUrl: false }, false],
  ["https://api.club.com/", {}, { hasIssuer: true, hasUrl: true }, false],
  ["http://api.club.com/", {}, { hasIssuer: false, hasUrl: true }, false],
  ["https://other.com/", {}, { hasIssuer: false, hasUrl: true }, false],
  ["https://other.com/a", { sites: ["https://other.com"] }, { hasIssuer: false, hasUrl: false }, true],
])("whether the token of auth.club.com goes to %s with %j and %j: %s", (url, settings, starts, expected) => {
  expect(isTokenSite(new URL(url), new URL("https://auth.club.com"), settings, starts)).toBe(expected);
});
