import { describe, expect, test } from "vitest";
import { traitsOf } from "./traits.ts";
import { whyUnusable } from "./unusable.ts";

const URL_OF_PAGE = "https://shop.example/p/17";
const WEEK = { runs: 2, ms: 7 * 86_400_000 };
const LOGIN = '<form><input name="user"><input type="password"></form>';
const page = (title, main = "") => `<html><title>${title}</title><body><h1>${title}</h1>${main}</body></html>`;
const KETTLE = page("Kettle", "<p>$1100.50</p>");

function answer({ body = KETTLE, url = URL_OF_PAGE, status = 200, type = "text/html", headers = {}, ...more } = {}) {
  const bytes = Buffer.from(body);
  const { askedUrl = URL_OF_PAGE, gives = 1, links = 0, ...rest } = more;
  const read = traitsOf({ askedUrl, url, status, headers: { "content-type": type, ...headers }, bytes });
  return {
    ...{ askedUrl, url, sha256: body, size: bytes.length, traits: { records: gives, links, ...read } },
    ...{ hasFaults: false, movedForGood: false, landsOnOtherPage: false, records: Array(gives).fill("changed") },
    ...rest,
  };
}

const causeOf = (now, history = {}) =>
  whyUnusable(answer(now), { served: answer(), usualSigns: [], lostFor: null, ...history })?.cause ?? null;
const elsewhere = (url, more = {}) => ({ url, body: page("Other"), records: ["new"], ...more });

describe("a page that served a release", () => {
  test.each([
    ["has no bytes", { body: "" }, "empty"],
    ["has only white space", { body: " \r\n" }, "empty"],
    ["gives 206", { status: 206 }, "partial"],
    ["breaks off in its price", { body: KETTLE.slice(0, -25) }, "cut"],
    [
      "breaks off, and a cache gave it a length",
      { body: KETTLE.slice(0, -25), headers: { "content-length": "1" } },
      "cut",
    ],
    ["is down for maintenance", { body: page("Shop | Down for maintenance") }, "notice"],
    ["will be back soon", { body: page("We’ll be back soon!") }, "notice"],
    ["is a bare message", { body: "Error establishing a database connection" }, "notice"],
    ["is an API's error", { body: '{"error":"timed out"}', type: "application/json" }, "type"],
    ["says that it is not found", { body: page("404 - Page not found") }, "notFound"],
    ["comes as plain text", { type: "text/plain" }, "type"],
    ["redirects to the home page for good", elsewhere("https://shop.example/", { movedForGood: true }), "redirect"],
    ["redirects to a language's home page", elsewhere("https://shop.example/en/?ref=gone"), "redirect"],
    ["redirects to a consent page", elsewhere("https://consent.example/?next=/p/17"), "redirect"],
    ["redirects to a login form", elsewhere("https://shop.example/anmelden", { body: page("Konto", LOGIN) }), "login"],
    ["is a login form", { body: page("Sign in", LOGIN) }, "login"],
    [
      "has moved to its category",
      elsewhere("https://shop.example/c/1", { movedForGood: true, landsOnOtherPage: true }),
      "redirect",
    ],
  ])("is unusable where it %s", (_, now, cause) => {
    expect(causeOf(now)).toBe(cause);
  });

  test.each([
    ["has a new price", { body: page("Kettle", "<p>$9</p>") }],
    ["is about maintenance", { body: page("Routine maintenance of kettles") }],
    ["has a login form in its margin", { body: page("Kettle", LOGIN) }],
    ["has lost its closing tags, and gives the same", { body: "<h1>Kettle</h1>$1100.50", records: ["same"] }],
    ["has lost its closing tags, with a length", { body: "<p>$9</p>", headers: { "content-length": "9" } }],
    ["has been renamed", elsewhere("https://shop.example/kettle", { movedForGood: true })],
    ["redirects, and gives its own record", elsewhere("https://shop.example/kettle", { records: ["changed"] })],
    ["has gained a language and a slash", elsewhere("https://www.shop.example/en/p/17/")],
    ["is not found, and its handler knows", { body: page("Not found"), gives: 0 }],
  ])("is itself where it %s", (_, now) => {
    expect(causeOf(now)).toBeNull();
  });

  test("is held only to what it used to be", () => {
    expect(causeOf({ body: "<p>$9" }, { served: answer({ body: "<p>$10" }) })).toBeNull();
    const latest = answer({ url: "https://shop.example/v1" });
    expect(causeOf(elsewhere("https://shop.example/v2"), { served: latest })).toBeNull();
  });

  test("of an API is unusable where it is an error or is cut", () => {
    const json = (body) => ({ body, type: "application/json" });
    const served = answer(json('{"price":1100.5}'));
    expect(causeOf(json('{"error":{"code":500}}'), { served })).toBe("notice");
    expect(causeOf(json('{"price":1'), { served })).toBe("cut");
    expect(causeOf(json('{"error":null,"price":1}'), { served })).toBeNull();
  });

  test("is believed after three runs and seven days, unless it is empty", () => {
    const notice = { body: page("Scheduled maintenance") };
    expect(causeOf(notice, { lostFor: { ...WEEK, runs: 1 } })).toBe("notice");
    expect(causeOf(notice, { lostFor: { ...WEEK, ms: WEEK.ms - 1 } })).toBe("notice");
    expect(causeOf(notice, { lostFor: WEEK })).toBeNull();
    expect(causeOf({ body: "" }, { lostFor: WEEK })).toBe("empty");
  });
});

test("a new page is held to the others of its handler, where it gives a record", () => {
  const causeOfNew = (now, usualSigns) => causeOf(now, { served: null, usualSigns });
  expect(causeOfNew({ body: "" }, [])).toBe("empty");
  expect(causeOfNew({ body: "" }, ["empty"])).toBeNull();
  expect(causeOfNew({ body: "" }, null)).toBeNull();
  expect(causeOfNew({ body: "", gives: 0 }, [])).toBeNull();
  expect(causeOfNew({ body: page("Internal Server Error", "An essay. ".repeat(2000)) }, [])).toBeNull();
});
