import fc from "fast-check";
import { expect, test } from "vitest";
import { UrlResolver } from "./urls.ts";

test("resolves any link as URL does", () => {
  const base = fc.constantFrom(
    "http://a.test",
    "https://u:p@a.test:8/x/y.html?q=/z#/f",
    "http://a.test//x/",
    "about:blank",
  );
  const start = fc.oneof(
    fc.constantFrom("", "", "http://a.test", "https://u:p@a.test:8", "https://a.test:8"),
    fc
      .array(fc.constantFrom(..."ab..1-B", "xn--", "0x", ".test"), { maxLength: 5 })
      .map((host) => `https://${host.join("")}/`),
  );
  const rest = fc.array(fc.constantFrom(..."aaaB1_~-..///#?\\: \n%é?&=+,;'", "%2e", "..", "http:", "//b.test"), {
    maxLength: 8,
  });
  const href = fc.tuple(start, rest).map((parts) => parts.flat().join(""));
  const property = fc.property(base, href, (baseUrl, link) => {
    expect(new UrlResolver(baseUrl, "UTF-8").target(link)).toBe(URL.parse(link, baseUrl)?.href.split("#")[0] ?? null);
  });
  fc.assert(property, { seed: 1, numRuns: 10_000 });
});

test.each([
  ["windows-1252", "é?q=é€ #é", "http://a.test/%C3%A9?q=%E9%80%20#%C3%A9"],
  ["windows-1252", "?q=あ", "http://a.test/?q=%26%2312354%3B"],
  ["windows-1252", "#?é", "http://a.test/#?%C3%A9"],
  ["windows-1252", "mailto:a?subject=é", "mailto:a?subject=%C3%A9"],
  ["Shift_JIS", "?q=あ", "http://a.test/?q=%82%A0"],
  ["UTF-16LE", "?q=é", "http://a.test/?q=%C3%A9"],
])("on a page in %s, %s has the query that a browser sends", (encoding, href, expected) => {
  expect(new UrlResolver("http://a.test/", encoding).absolute(href)).toBe(expected);
});
