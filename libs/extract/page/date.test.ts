import fc from "fast-check";
import { expect, test } from "vitest";
import { Page } from "./page.ts";

function pageOf(html, lang = "") {
  const bytes = Buffer.from(`<html lang="${lang}">${html}`);
  return new Page({
    url: "http://news.test/",
    status: 200,
    headers: {},
    fetchedAt: new Date("2026-03-31T23:30Z"),
    bytes,
  });
}

const dateOf = (text, options?, lang?) => pageOf(`<p>${text}</p>`, lang).date("p", options);

test.each([
  ["2026-03-04", "2026-03-04"],
  ["2026-03-04T10:30:00+01:00", "2026-03-04T09:30:00.000Z"],
  ["2026-03-04T10:30-0500", "2026-03-04T15:30:00.000Z"],
  ["2026-03-04T10:30:00.25Z", "2026-03-04T10:30:00.250Z"],
  ["2026-03-04 10:30", "2026-03-04T10:30:00"],
  ["Tue, 03 Mar 2026 14:30:00 -0500", "2026-03-03T19:30:00.000Z"],
  ["Tue, 03 Mar 26 14:30:00 EST", "2026-03-03T19:30:00.000Z"],
  ["Posted on 3 March 2026 by Ann", "2026-03-03"],
  ["the 3rd of March, 2026", "2026-03-03"],
  ["March 3rd, 2026 at 2:05 p.m. GMT+2", "2026-03-03T12:05:00.000Z"],
  ["12:15 AM UTC, Sept. 3, 2026", "2026-09-03T00:15:00.000Z"],
  ["3 March 2026, 10:00-11:00", "2026-03-03T10:00:00"],
  ["3 March 2026, 12 comments", "2026-03-03"],
  ["3 March 2026, 5 hours of video", "2026-03-03"],
  ["3 March 2026, updated 4 March 2026 10:00", "2026-03-03"],
  ["3. März 2026 um 14.30 Uhr", "2026-03-03T14:30:00"],
  ["1er août 2026 à 9h05", "2026-08-01T09:05:00"],
  ["3 de marzo de 2026", "2026-03-03"],
  ["3 марта 2026 г.", "2026-03-03"],
  ["2026年3月4日", "2026-03-04"],
  ["２０２６年３月４日(水) 午後3時05分", "2026-03-04T15:05:00"],
  ["2026년 3월 4일", "2026-03-04"],
  ["25/12/2026", "2026-12-25"],
  ["12/25/2026", "2026-12-25"],
  ["04.04.2026", "2026-04-04"],
  ["March 2026", "2026-03"],
  ["31 February 2026", null],
  ["March 3", null],
  ["Page 1 of 2026", null],
  ["10.1.12.20", null],
])("reads %s", (text, expected) => expect(dateOf(text)).toBe(expected));

test("reads what Intl writes in many locales", () => {
  const locales = "en-US en-GB de fr es it pt-BR nl sv pl cs hu ru uk el tr fi ja zh ko ar-EG hi".split(" ");
  const days = fc.date({ min: new Date("1990-01-01"), max: new Date("2040-01-01"), noInvalidDate: true });
  const styles = fc.constantFrom("full", "long", "medium", "short");
  const property = fc.property(fc.constantFrom(...locales), days, styles, (locale, day, dateStyle) => {
    const text = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: "UTC" }).format(day);
    expect(dateOf(text, { locale }), text).toBe(day.toISOString().slice(0, 10));
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});

test("an ambiguous date is settled by the option, else by the page's language, and is never guessed", () => {
  expect(dateOf("03/04/2026", { locale: "en-US" }, "de")).toBe("2026-03-04");
  expect(dateOf("03/04/2026", {}, "en-GB")).toBe("2026-04-03");
  expect(dateOf("03.04.2026", {}, "de")).toBe("2026-04-03");
  expect(dateOf("3 listopada 2026", {}, "hr")).toBe("2026-10-03");
  expect(() => dateOf("03/04/2026")).toThrow("could be 2026-04-03 or 2026-03-04, and the page declares no language");
  expect(() => dateOf("03/04/2026", {}, "en")).toThrow('the language "en" does not settle it');
  expect(() => dateOf("03/04/2026", {}, "ja")).toThrow("Give date() a locale");
  expect(() => dateOf("3 listopada 2026")).toThrow("could be");
});

test("timeZone places a time that names no zone, also where the clocks change", () => {
  const inBerlin = (text) => dateOf(text, { timeZone: "Europe/Berlin" });
  expect(inBerlin("2026-07-01 12:00")).toBe("2026-07-01T10:00:00.000Z");
  expect(inBerlin("2026-10-25 02:30")).toBe("2026-10-25T00:30:00.000Z");
  expect(inBerlin("2026-03-29 02:30")).toBe("2026-03-29T01:30:00.000Z");
  expect(inBerlin("2026-07-01 12:00 UTC")).toBe("2026-07-01T12:00:00.000Z");
  expect(inBerlin("2026-07-01")).toBe("2026-07-01");
  expect(inBerlin("yesterday")).toBe("2026-03-31");
});

test.each([
  ["2 days ago", "", "2026-03-29"],
  ["an hour ago", "", "2026-03-31T22:30:00.000Z"],
  ["5 mins ago", "", "2026-03-31T23:25:00.000Z"],
  ["3h ago", "", "2026-03-31T20:30:00.000Z"],
  ["1 month ago", "", "2026-02"],
  ["Yesterday at 9:15 pm", "", "2026-03-30T21:15:00"],
  ["vor 2 Wochen", "de", "2026-03-17"],
  ["vorgestern", "de", "2026-03-29"],
  ["3日前", "ja", "2026-03-28"],
  ["1.5 hours ago", "", null],
  ["Ships in 2 days", "", "2026-04-02"],
])("counts %s from the fetch", (text, lang, expected) => expect(dateOf(text, {}, lang)).toBe(expected));

test("prefers the value for machines, and works on elements", () => {
  const page = pageOf(`<meta name=d content="2026-01-02"><li>03/04/2026 <time datetime="2026-04-03">x</time><li>None`);
  expect([page.date("meta"), page.date("time"), page.date("h1")]).toEqual(["2026-01-02", "2026-04-03", null]);
  expect(page.all("li").map((item) => item.date())).toEqual(["2026-04-03", null]);
});

test("names an unknown locale or zone", () => {
  expect(() => dateOf("x", { locale: "xx" })).toThrow('"xx" is not a known locale');
  expect(() => dateOf("x", { timeZone: "Mars/Base" })).toThrow('"Mars/Base" is not a known time zone');
});
