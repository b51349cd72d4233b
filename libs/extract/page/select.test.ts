import { load } from "cheerio";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHtml } from "./parse-html.ts";
import { select } from "./select.ts";
import { findElements } from "./tree.ts";

const markup = fc
  .array(
    fc.constantFrom("<div>", "<div class=a>", "<b>", "<span id=i class='a b'>", "</div>", "</span>", "</b>", "x"),
    {
      maxLength: 25,
      size: "max",
    },
  )
  .map((parts) => parts.join(""));
const compound = fc
  .tuple(
    fc.constantFrom("div", "SPAN", "b", "*", ".a", "#i", "[class~=b]"),
    fc.constantFrom(
      "",
      "",
      "",
      ":first",
      ":eq(1)",
      ":last",
      ":contains(x)",
      ":not(.a)",
      ":has(> b)",
      ":nth-child(2)",
      ":nth-last-child(odd)",
      ":nth-of-type(2)",
      ":not(:nth-last-of-type(1))",
    ),
  )
  .map((parts) => parts.join(""));
const selector = fc
  .tuple(
    fc.constantFrom("", "", "", "> ", "+ ", ":scope > "),
    compound,
    fc.array(fc.tuple(fc.constantFrom(" ", " > ", " + ", " ~ ", ", "), compound), { maxLength: 2 }),
  )
  .map((parts) => parts.flat(2).join(""));

test("finds what cheerio finds, in the document and under each element in turn", () => {
  const property = fc.property(markup, selector, (html, css) => {
    const tree = parseHtml(html);
    const $ = load(tree.root);
    const elements = findElements(tree.root, () => true);
    const places = (found) => found.map((element) => elements.indexOf(element));
    // From the document itself, cheerio matches nothing with a selector that starts at the scope.
    const scopes = [...(/^[>+:]/.test(css) ? [] : [tree.root]), ...elements.slice(1)];
    for (const scope of scopes) {
      const expected = places($(scope).find(css).toArray());
      expect(places(select(css, scope, tree, Infinity))).toEqual(expected);
      expect(places(select(css, scope, tree, 1))).toEqual(expected.slice(0, 1));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("counts a long list of siblings once, and again after it has changed", () => {
  const tree = parseHtml(`<ul>${"<li>".repeat(100_000)}<li class=a><li></ul>`);
  const count = (css) => select(css, tree.root, tree, Infinity).length;
  expect([count("li:nth-child(odd)"), count(".a ~ li"), count("li:nth-last-of-type(2).a")]).toEqual([50_001, 1, 1]);
  load(tree.root)(".a").remove();
  expect(count(".a ~ li")).toBe(0);
});

test.each([
  ["a[href", /"a\[href" is not valid/],
  ["a:nope", /"a:nope" is not valid: Unknown pseudo-class/],
  ["h1::text", /Use text\(selector\)/],
  ["//h1", /use xpath\(\)/],
  ["", /must be a string such as "h1", not ""/],
  [null, /not null/],
])("the error for %j names the cause", (css, message) => {
  const tree = parseHtml("");
  expect(() => select(css, tree.root, tree, 1)).toThrow(message);
});
