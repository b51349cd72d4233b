import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LONGEST_WAIT_MS } from "../retry-after.ts";
import { parseRobots, ROBOTS_MAX_BYTES } from "./robots.ts";

const read = (text, agent = "Creel/1.0 (+https://example.com/bot)") => parseRobots(Buffer.from(text), agent);
const allows = (text, path, agent) => read(text, agent).allows(`https://example.com${path}`);
const forAll = (...lines) => ["User-agent: *", ...lines].join("\n");

describe("groups", () => {
  test("those that name the crawler are merged, and replace the one for all", () => {
    const text = forAll("Disallow: /all", "User-agent: CREEL", "Disallow: /a/", "User-agent: creel/2", "Disallow: /b");
    expect(["/all", "/a/", "/b"].map((path) => allows(text, path))).toEqual([true, false, false]);
  });

  test.each(["cree", "creel2", "creel-news", "*creel", ""])("%j is another crawler", (name) => {
    expect(allows(`User-agent: ${name}\nDisallow: /`, "/")).toBe(true);
  });

  test("one with no rules allows everything", () => {
    expect(allows(forAll("Disallow: /", "User-agent: creel"), "/")).toBe(true);
    expect(allows("User-agent: creel\nDisallow:\nUser-agent: *\nDisallow: /", "/")).toBe(true);
  });

  test("only a rule ends a run of agents", () => {
    expect(allows("User-agent: creel\n\nSitemap: /s.xml\nHost: x\nUser-agent: b\nDisallow: /", "/")).toBe(false);
  });

  test("a rule before the first one binds nobody", () => {
    expect(allows("Disallow: /\nUser-agent: *\nDisallow: /x", "/")).toBe(true);
  });
});

describe("lines", () => {
  test.each([
    "\uFEFFUser-agent: *\r\nDisallow: /x\r\n",
    "User-agent: *\rDisallow: /x",
    " \tUSER-AGENT\t : * # all\n\n<br>\nDisallow:/x\t# private",
    "useragent *\nDissallow /x",
  ])("%j", (text) => {
    expect([allows(text, "/x"), allows(text, "/y")]).toEqual([false, true]);
  });

  test("bytes that are not UTF-8 match their escapes", () => {
    const rules = parseRobots(Buffer.from(forAll("# \xff", "Disallow: /caf\xe9"), "latin1"), "creel");
    expect(rules.allows("https://example.com/caf%E9")).toBe(false);
  });

  test("sitemaps are listed once, whatever group they stand in", () => {
    const text = "Sitemap: https://example.com/é.xml\nUser-agent: b\nsitemap: /b.xml\nSitemap: /b.xml\nSitemap:";
    expect(read(text).sitemaps).toEqual(["https://example.com/é.xml", "/b.xml"]);
  });

  test.each(["", "ublic\nAllow: /"])("one that the size limit cuts is dropped, with %j after the cut", (beyond) => {
    const last = "\nDisallow: /kept\nAllow: /p";
    const text = forAll("Disallow: /p", "#").padEnd(ROBOTS_MAX_BYTES - last.length) + last + beyond;
    expect([allows(text, "/private"), allows(text, "/kept")]).toEqual([false, false]);
  });
});

describe("paths", () => {
  test.each([
    ["/ツ", "/%e3%83%84", true],
    ["/%e3%83%84", "/ツ", true],
    ["/voilà", "/voil%C3%A9", false],
    ["/%62az", "/b%61z", true],
    ["/a b", "/a%20b", true],
    ["/Special:", "/Special%3ASearch", true],
    ["/?q='", "/?q='", true],
    ["/a%2Fb", "/a/b", false],
    ["/a/b", "/a%2fb", false],
    ["/go?to=https://a.example", "/go?to=https%3A%2F%2Fa.example", true],
    ["/go?to=https%3A%2F%2Fa.example", "/go?to=https://a.example", true],
    ["/a-%2A.html", "/a-*.html", true],
    ["/a-%2A.html", "/a-b.html", false],
    ["/a-%24", "/a-$", true],
    ["/a$b", "/a$b", true],
    ["/*?", "/a?", true],
    ["/a$", "/a#top", true],
    ["/A", "/a", false],
    ["/", "/robots.txt", false],
  ])("Disallow: %s on %s", (pattern, path, matched) => {
    expect(allows(forAll(`Disallow: ${pattern}`), path)).toBe(!matched);
  });

  test("a pattern built to make a matcher backtrack is answered", () => {
    const text = forAll(`Disallow: /${"*a".repeat(2000)}*b`, `Allow:${" ".repeat(400_000)}x`);
    expect([allows(text, `/${"a".repeat(8000)}`), allows(text, `/${"a".repeat(8000)}b`)]).toEqual([true, false]);
  });

  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 9 }).map((rest) => `/${rest}`);
  const rule = fc.record({
    allow: fc.boolean(),
    pattern: fc.tuple(word("aaab/*"), fc.constantFrom("", "$")).map((parts) => parts.join("")),
  });
  const rules = fc.array(rule, { maxLength: 30, size: "max" });
  const fileOf = (list) => forAll(...list.map(({ allow, pattern }) => `${allow ? "Allow" : "Disallow"}: ${pattern}`));

  function referenceAllows(list, path) {
    const matching = list.filter(({ pattern }) => new RegExp(`^${pattern.replaceAll("*", ".*")}`).test(path));
    const longest = Math.max(...matching.map(({ pattern }) => pattern.length));
    return matching.length === 0 || matching.some(({ allow, pattern }) => allow && pattern.length === longest);
  }

  test("the longest match wins, and allow wins a tie, as in a plain matcher", () => {
    const property = fc.property(rules, word("aaab/"), (list, path) => {
      expect(allows(fileOf(list), path)).toBe(referenceAllows(list, path));
    });
    fc.assert(property, { seed: 9309, numRuns: 3000 });
  });

  test("escaping a letter, on either side, changes no verdict", () => {
    const property = fc.property(rules, word("aaab/"), (list, path) => {
      const escaped = list.map(({ allow, pattern }) => ({ allow, pattern: pattern.replace("a", "%61") }));
      expect(allows(fileOf(escaped), path.replace("b", "%62"))).toBe(referenceAllows(list, path));
    });
    fc.assert(property, { seed: 9309, numRuns: 500 });
  });
});

describe("Crawl-delay", () => {
  test.each([
    ["2", 2000],
    ["0.25", 250],
    [".5", 500],
    ["-1", 0],
    ["soon", 0],
    ["", 0],
    ["9".repeat(400), LONGEST_WAIT_MS],
  ])("%j", (value, delayMs) => {
    expect(read(forAll(`Crawl-delay: ${value}`)).crawlDelayMs).toBe(delayMs);
  });

  test("binds the agents above it, and does not end their group", () => {
    const text = "User-agent: a\nCrawl-delay: 5\nUser-agent: b\nDisallow: /";
    expect([read(text, "a").crawlDelayMs, read(text, "b").crawlDelayMs]).toEqual([5000, 0]);
    expect([allows(text, "/", "a"), allows(text, "/", "b")]).toEqual([false, false]);
  });

  test("is the longest of the crawler's own", () => {
    const own = "User-agent: creel\nUser-agent: b\nAllow: /\nCrawl-delay: 3\nUser-agent: creel\nCrawl-delay: 1";
    expect(read(`${own}\nUser-agent: *\nCrawl-delay: 60`).crawlDelayMs).toBe(3000);
  });
});
