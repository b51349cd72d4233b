import { expect, test } from "vitest";
import { isSameSite } from "./credentials.ts";
import { Scope } from "./scope.ts";

const refusal = (settings, url: string, leadsToPages = false) =>
  new Scope(settings).refusal(new URL(url), { leadsToPages });

test.each([
  ["https://example.com/", null],
  ["https://shop.example.com/", null],
  ["https://notexample.com/", "domain"],
  ["https://example.com.evil.test/", "domain"],
  ["mailto:a@example.com", "scheme"],
])("under the domain example.com, %s gives %s", (url, expected) => {
  expect(refusal({ domains: ["example.com"] }, url)).toBe(expected);
});

test.each([
  ["https://a.test/docs/*", "https://a.test/docs/x/y?z=1", true],
  ["https://a.test/docs/*", "https://a.test/doc", false],
  ["**/cart*", "https://a.test/shop/cart?id=1", true],
  ["*.{png,jpg}", "https://a.test/a.jpg", true],
  ["*.{png,jpg}", "https://a.test/a.jpg.html", false],
  ["*/a?b=*", "https://a.test/axb=1", false],
])("the glob %s on %s gives %s", (glob, url, matches) => {
  expect(refusal({ exclude: [{ glob }] }, url)).toBe(matches ? "exclude" : null);
});

test("a global RegExp gives the same answer each time, and include spares what leads to pages", () => {
  const scope = new Scope({ include: [{ source: "/p/", flags: "g" }] });
  const ask = (path: string, leadsToPages = false) => scope.refusal(new URL(path, "http://a.test"), { leadsToPages });
  expect([ask("/p/1"), ask("/p/1"), ask("/map.xml"), ask("/map.xml", true)]).toEqual([null, null, "include", null]);
});

test.each([
  ["http://a.test", "https://www.a.test", true],
  ["https://a.test", "http://a.test", false],
  ["https://a.test", "https://a.test:8443", false],
  ["https://a.test", "https://cdn.a.test", false],
])("credentials for %s may go to %s: %s", (from, to, expected) => {
  expect(isSameSite(new URL(from), new URL(to))).toBe(expected);
});
