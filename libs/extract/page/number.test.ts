import fc from "fast-check";
import { expect, test } from "vitest";
import { parseNumber } from "./number.ts";

const read = (text, chosen = undefined, language = "") =>
  parseNumber(text.replace(/\s/g, " "), { chosen, declared: () => language });

test.each([
  ["1.299,00 €", 1299],
  ["$1,299.00", 1299],
  ["$1,299", 1299],
  ["CHF 1'299.50", 1299.5],
  ["1 299,00", 1299],
  ["1 299", 1299],
  ["₹1,29,999", 129999],
  ["1.299.000", 1299000],
  ["1.299,–", 1299],
  ["19€99", 19.99],
  ["0,299", 0.299],
  ["1234.567", 1234.567],
  ["4,5 of 5", 4.5],
  ["$.99", 0.99],
  ["Rs.500", 500],
  ["It costs 12.", 12],
  ["−5", -5],
  ["-$5.50", -5.5],
  ["€-5", -5],
  ["-0", 0],
  ["Kettle - $5", 5],
  ["A-17", 17],
  ["10-20", 10],
  ["In 2024 100 were sold", 2024],
  ["80 m²", 80],
  ["1.5e-3", 0.0015],
  ["١٢٬٣٤٥٫٦", 12345.6],
  ["￥１，２９９", 1299],
  ["Sold out", null],
  ["", null],
  ["12.03.2024", null],
])("%s is %s", (text, value) => {
  expect(read(text)).toBe(value);
});

test("a number too large to hold is no number", () => {
  expect(read("9".repeat(1000))).toBeNull();
});

test("an ambiguous number is settled by the locale, else by the page's language", () => {
  expect([read("1,299", "en"), read("1,299", "de"), read("1.299", "de", "en")]).toEqual([1299, 1.299, 1299]);
  expect([read("1.299", undefined, "pt_BR"), read("1.299", undefined, "en-US")]).toEqual([1299, 1.299]);
  expect(read("1.5", "de")).toBe(1.5);
});

test.each([
  ["1,299", ""],
  ["$1.299", ""],
  ["R$ 5,499", ""],
  ["1.299 €", "xx"],
  ["1.299 €", "de, en"],
  ["1.299 €", "fr"],
])("%s is never guessed on a page whose language is %j", (text, language) => {
  expect(() => read(text, undefined, language)).toThrow(`The number in "${text}" could be`);
  expect(() => read(text, undefined, language)).toThrow('{ locale: "en" }');
});

test("an unknown locale is an error even where none is needed", () => {
  expect(() => read("5", "german")).toThrow('"german" is not a known locale');
});

test("reads back what Intl writes, with no locale", () => {
  const locale = fc.constantFrom(
    "en",
    "de",
    "de-CH",
    "fr",
    "pt-BR",
    "en-IN",
    "sv",
    "ru",
    "es",
    "nl",
    "ja",
    "ar-EG",
    "bn",
  );
  const property = fc.property(locale, fc.integer({ min: -1e11, max: 1e11 }), (tag, cents) => {
    const written = new Intl.NumberFormat(tag, { style: "currency", currency: "EUR" }).format(cents / 100);
    expect(read(written)).toBe(cents / 100);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
