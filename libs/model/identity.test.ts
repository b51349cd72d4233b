import fc from "fast-check";
import { expect, test } from "vitest";
import { normaliseUrl, pageUrl, requestKey, responseKey, variantOf } from "./identity.ts";

const SEEDED = { seed: 20261231, numRuns: 500 };
const normal = (url: string) => normaliseUrl(new URL(url));
const piece = fc.stringMatching(/^[a-cA-C0-2é% ~+]{1,5}$/).filter((text) => text.trim() === text);
const parts = fc.record({
  path: fc.array(piece, { maxLength: 3 }),
  query: fc.uniqueArray(fc.tuple(fc.stringMatching(/^[a-e]{1,2}$/), piece), {
    selector: ([name]) => name,
    maxLength: 4,
  }),
});
const spell = ({ path, query }) => `http://a.test/${path.join("/")}?${query.map((pair) => pair.join("=")).join("&")}`;

test("normalising twice changes nothing more", () => {
  const urls = fc.oneof(parts.map(spell), fc.webUrl({ withQueryParameters: true, withFragments: true }));
  fc.assert(
    fc.property(urls, (url) => void expect(normal(normal(url))).toBe(normal(url))),
    SEEDED,
  );
});

test("the order of the query, tracking parameters, a fragment and the host's spelling do not matter", () => {
  fc.assert(
    fc.property(parts, fc.constantFrom("utm_source", "gclid", "FBCLID"), ({ path, query }, tracker) => {
      const other = `${spell({ path, query: [[tracker, "x"], ...query.toReversed()] }).replace("a.test", "A.TEST:80")}#top`;
      expect(normal(other)).toBe(normal(spell({ path, query })));
    }),
    SEEDED,
  );
});

test("a server reads the same path and query from the normal form", () => {
  const meaning = (text: string) => {
    const url = new URL(text);
    return [url.pathname.split("/").map((segment) => unescape(segment)), [...url.searchParams].sort()];
  };
  fc.assert(
    fc.property(parts.map(spell), (url) => void expect(meaning(normal(url))).toEqual(meaning(url))),
    SEEDED,
  );
});

test.each([
  ["/a", "/A"],
  ["/a", "/a/"],
  ["/a/b", "/a%2Fb"],
  ["/?a=1&a=2", "/?a=2&a=1"],
  ["/?a=1%26b=2", "/?a=1&b=2"],
  ["/?a", "/?a="],
])("%s and %s are different pages", (one, other) => {
  expect(normal(`http://a.test${one}`)).not.toBe(normal(`http://a.test${other}`));
});

test("a response is known by what is sent, and a request also by its handler and data", () => {
  const sent = [
    {},
    { method: "POST" },
    { method: "POST", body: "a" },
    { headers: { a: "1" } },
    { headers: { a: "2" } },
  ];
  const responses = [
    ...sent.map((one) => responseKey("s", "http://a.test/", one)),
    responseKey("t", "http://a.test/", {}),
  ];
  expect(new Set(responses).size).toBe(6);
  const keyOf = (details) => requestKey(responses[0], variantOf("page", details));
  expect(keyOf({ handler: "a", data: { x: 1, y: 2 } })).toBe(keyOf({ handler: "a", data: { y: 2, x: 1 }, reuseMs: 5 }));
  expect(new Set([{ handler: "a" }, { handler: "b" }, { handler: "a", data: 1 }].map(keyOf)).size).toBe(3);
});

test.each([
  ["/p?b=1&utm_source=x&a=%41", undefined, "/p?a=A&b=1"],
  ["/p?a=2&b=1&gclid=1", "/p?b=1&a=2", "/p?b=1&a=2"],
  ["/p?utm_source=x", "/p?utm_source=x", "/p"],
  ["/landed", "/elsewhere", "/landed"],
])("the page at %s, stored before as %s, is called %s", (url, earlier, name) => {
  const site = "https://example.test";
  expect(pageUrl(site + url, earlier && site + earlier)).toBe(site + name);
});
