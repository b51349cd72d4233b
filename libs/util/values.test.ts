import fc from "fast-check";
import { expect, test } from "vitest";
import { isNearMiss } from "./near-miss.ts";
import { parseJson } from "./parse-json.ts";

test.each([
  ["9007199254740993", "9007199254740993"],
  [
    "[9007199254740991, 9007199254740992,\n-9007199254740993]",
    [9007199254740991, "9007199254740992", "-9007199254740993"],
  ],
  [
    '{"a":1,"a":12345678901234567890123,"b":"x: 12345678901234567890"}',
    { a: "12345678901234567890123", b: "x: 12345678901234567890" },
  ],
  ["[10000000000000000000.5, 10000000000000000000E2, 0.5]", [1e19, 1e21, 0.5]],
])("parseJson reads %s", (text, value) => {
  expect(parseJson(text)).toEqual(value);
});

test("beside a long integer, parseJson reads and refuses what JSON.parse does", () => {
  const beside = (text: string) => `[${text},9007199254740993]`;
  const texts = fc.json().filter((text) => !/\d{16}/.test(text));
  fc.assert(
    fc.property(texts, (text) => {
      expect(parseJson(beside(text))).toEqual([JSON.parse(text), "9007199254740993"]);
    }),
    { seed: 1, examples: [['{"__proto__":{"a":1}}']] },
  );
  for (const text of ["01", "{a:1}", "[1,]", '"\n"', "1."]) expect(() => parseJson(beside(text))).toThrow();
});

test.each([
  "prodcut product",
  "Product product",
  "products product",
  "produt product",
  "category categories",
  "job_ad jobAd",
  "jbo job",
  "iten item",
  "orgenisation organization",
])("%s are near misses", (pair) => expect(isNearMiss(...(pair.split(" ") as [string, string]))).toBe(true));

test.each([
  "project product",
  "host post",
  "tag tab",
  "level2 level1",
  "subcategory category",
  "product_page product",
  "a b",
])("%s are different names", (pair) => expect(isNearMiss(...(pair.split(" ") as [string, string]))).toBe(false));
