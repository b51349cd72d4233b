import { expect, test } from "vitest";
import { parseHtml } from "../page/parse-html.ts";
import { mainContentOf } from "./main-content.ts";
import { render } from "./render.ts";

const read = (html, isArticle = false) =>
  render(mainContentOf(parseHtml(html).root, { titles: ["Otters return"], isArticle }).body, () => null);
const prose = (topic, count = 3) =>
  Array.from(
    { length: count },
    (_, n) =>
      `<p>Part ${n} of the story of ${topic} goes on, at some length, so that it reads like a real paragraph.</p>`,
  ).join("");
const story = (middle, start = "", end = "") =>
  `<article><h1>Otters return</h1>${start}${prose("otters")}${middle}${prose("rivers")}${end}</article>`;

test.each([
  ["Sphinx", '<div class="admonition seealso"><p>See also<p><a href=a>Keep your distance from them</a></div>'],
  ["MkDocs", "<details class=warning><summary>Warning</summary><p>Keep out</details>"],
  ["Docusaurus", '<div class="theme-admonition alert"><div>danger</div><div><p>Keep <a href=a>out</a></div></div>'],
  ["MDN", '<div class="notecard warning"><p>Keep <a href=a>your distance from them</a></div>'],
  ["a named aside", "<aside class=important><h4>Mind</h4><ul><li>Keep out</ul></aside>"],
  ["an abstract", "<aside class=topic><p>Abstract<p>Keep calm</aside>"],
  ["a labelled aside", "<aside role=complementary><b>Caution</b><p>Keep out</aside>"],
  ["a plain aside", "<aside><p>Keep in mind that they bite.</aside>"],
])("a note of %s is kept, also at the end", (name, note) => {
  expect(read(story(note), true).text).toContain("Keep");
  if (name !== "a plain aside") expect(read(story("", "", note), true).text).toContain("Keep");
});

test.each([
  ["a pull quote", "<aside><p>Part 1 of the story of otters goes on, at some length.</aside>"],
  ["an appeal", "<aside class=notice><p>Sign up to hear more of this.</aside>"],
  ["an advert", "<aside class=ad><p>Important: buy a kettle today.</aside>"],
  ["teasers", "<aside><h3>Tips</h3><a href=a>Ten walks by the river</a></aside>"],
])("an aside with %s is not", (_, aside) => expect(read(story(aside), true).text).toBe(read(story(""), true).text));

test.each([
  ["main", `<main><h1>Otters return</h1><p>Back in the spring.</main><div>${prose("law")}</div>`],
  ["main under its headline", `<h1>Otters return</h1><div role=main>Back in the spring.</div>${prose("law")}`],
  ["main beside a sidebar", `<div role=complementary>${prose("law", 9)}</div><main>Back in the spring.</main>`],
  ["page", `<div><h1>Otters return</h1><p>Back in the spring.</div><div id=footer>${prose("law")}</div>`],
])("a short %s wins over longer small print", (_, html) => {
  expect(read(html).text).toMatch(/Back in the spring\.$/);
  expect(read(html).text).not.toContain("law");
});

test.each([
  `<main><h1>Otters return</h1></main><div>${prose("otters")}</div>`,
  `<main><h1>Otters return</h1><p>They are back at last.</main><article>${prose("otters")}</article>`,
  `<main>Choose your edition</main><div><h1>Otters return</h1>${prose("otters")}</div>`,
])("a story outside main is found: %#", (html) => expect(read(html).text).toContain("Part 2 of the story"));

test.each([
  ["a dateline", "", "<p>4 March 2026, 10:15 GMT</p>", "", "10:15"],
  ["a byline", "", "<p>By Ann Lee</p>", "", "Ann Lee"],
  [
    "a standfirst",
    "",
    "<p class=standfirst>After forty years away, they are back on the river and doing well.</p>",
    "",
    "forty",
  ],
  [
    "a caption",
    "<div><img src=a><p>An otter eats a fish on the bank at dawn. (Photo: Bo Ek)</p></div>",
    "",
    "",
    "dawn",
  ],
  ["a pull quote", "<p class=pullquote>“PART 1 of the story of otters goes on, at some length”</p>", "", "", "PART"],
  ["a credit", "", "", "<p>Additional reporting by Bo Ek.</p>", "Bo Ek"],
])("%s is in the Markdown, but not in the text", (_, middle, start, end, words) => {
  const { text, markdown } = read(story(middle, start, end), true);
  expect(markdown).toContain(words);
  expect(text).toBe(read(story(""), true).text);
});

test.each([
  "<p>Follow the desk on Twitter.</p>",
  "<p>Filed under: Rivers</p><p>3 comments</p>",
  "<div>You might also like</div>",
])("the closing note %s is left out", (end) => expect(read(story("", "", end), true)).toEqual(read(story(""), true)));

test("sentences and sections that only look like notices stay", () => {
  const html = story(
    "<h2>More on diet</h2>",
    "<p>By Easter Monday they were back.</p>",
    "<p>Follow the path north.</p>",
  );
  expect(read(html, true).text).toMatch(/^By Easter.*More on diet.*path north\.$/s);
});

test("the next story is left out, and a logo is no headline", () => {
  const html = `<a href=/><h1>Otters return</h1></a>${story(prose("fish", 12))}<article>${prose("kettles", 30)}</article>`;
  expect(read(html, true).text).toMatch(/^Part 0 of the story of otters(?!.*kettles)/s);
});

test("a brief article whose sentences are cut by links is still trimmed", () => {
  const linked = "<p>They were seen at the weir by <a href=a>the warden</a> on Monday.</p>".repeat(4);
  const { text } = read(`<article><h1>Otters return</h1>${prose("otters", 1)}${linked}<p>Tags: rivers</article>`, true);
  expect(text).toMatch(/^Part 0.*Monday\.$/s);
});
