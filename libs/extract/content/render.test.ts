import { load } from "cheerio";
import { escapeUTF8 } from "entities";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { outlineOf } from "./outline.ts";
import { render } from "./render.ts";

const rendered = (html) =>
  render(outlineOf(load(html).root()[0]), (href) => URL.parse(href, "http://x.test/a/")?.href ?? null);

test.each([
  ["<h2>A <i>b</i></h2><p>c<br>d<br><br>e <b> f </b>g_h", "## A *b*\n\nc  \nd\n\ne **f** g_h"],
  ["<ol start=9><li>a<ul><li>b<li>c</ul><li><p>d<p>e</ol>", "9. a\n   - b\n   - c\n10. d\n\n    e"],
  ["<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"],
  ["10<sup>6</sup>, 10<sup>−3</sup>, $19<sup>99</sup>, 1<sup>st</sup>, m<sup>2</sup>", "10⁶, 10⁻³, $19⁹⁹, 1st, m²"],
  ["<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"],
  ["<pre><code class=language-py>if a:\n\t  b  \n\n```</code></pre>", "````py\nif a:\n\t  b  \n\n```\n````"],
  ["<div class=highlight-sh><pre><div>a</div><div> b</div></pre></div>", "```sh\na\n b\n```"],
  [
    "<table><tr><th>A<th>B<tr><td rowspan=2>a|b<td><p>c<p>d<tr><td><code>|</code></table>",
    "| A | B |\n| --- | --- |\n| a\\|b | c d |\n|  | `\\|` |",
  ],
  ["<table><tr><td><p>Menu<td><h1>Text</h1></table>", "Menu\n\n# Text"],
  ["Wow!<a href='../b (1)'>x</a> <a href=#top>y</a>", "Wow\\![x](http://x.test/b%20%281%29) [y](http://x.test/a/#top)"],
  ["<a href=' JaVa\nscript:go()'>x</a> <a href=data:text/html,x>y</a><img src=javascript:x>", "x y"],
  ["<img src=data:image/gif,x data-src=b.png alt='[b]'>", "![\\[b\\]](http://x.test/a/b.png)"],
  ["<a href='/~a?b[]=1&c=2'>R&D ~ &amp;amp;</a>", "[R&D \\~ \\&amp;](http://x.test/~a?b[]=1&c=2)"],
  [
    "<a href=u>http://x.test/a/u</a><img src=i alt='<b>'>",
    "[http://x.test/a/u](http://x.test/a/u)![&lt;b>](http://x.test/a/i)",
  ],
  ["<ul><li>a</ul><ul><li>b</ul>", "- a\n\n- b"],
  ["a<b>“b”</b>c <b><i>d</i></b>", "a“b”c ***d***"],
  ["<a href=p><h3>Name</h3><p>Price</a>", "### [Name](http://x.test/a/p)\n\n[Price](http://x.test/a/p)"],
])("writes %j", (html, markdown) => expect(rendered(html).markdown).toBe(markdown));

test("whatever a page's text looks like, a Markdown reader gives back that text", () => {
  const marks = [
    ...'*_`#>-+=|[]()!\\~&<:. "a1é',
    "<script>",
    "&amp;",
    "1. ",
    "---",
    "```",
    "](javascript:x)",
    "<!--",
    "    ",
  ];
  const text = fc.array(fc.constantFrom(...marks), { maxLength: 5 }).map((parts) => escapeUTF8(parts.join("")));
  const tags =
    "b /b i /i code /code a_href=u /a br p h2 /h2 ul ol li /ul blockquote pre /pre table><tr><th td tr /table";
  const tag = fc.constantFrom(...tags.split(" ").map((name) => `<${name.replace("_", " ")}>`));
  const reader = new MarkdownIt({ html: true });
  const property = fc.property(fc.array(fc.oneof(text, tag), { maxLength: 14, size: "max" }), (parts) => {
    const { text, markdown } = rendered(parts.join(""));
    const $ = load(reader.render(markdown));
    expect($("body").text().replace(/\s/g, ""), markdown).toBe(text.replace(/\s/g, ""));
    expect($("script, img, hr, s, a:not([href='http://x.test/a/u'])")).toHaveLength(0);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
