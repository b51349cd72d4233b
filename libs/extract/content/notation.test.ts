import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { parseHtml } from "../page/parse-html.ts";
import { linker } from "./anchors.ts";
import { chunkMarkdown } from "./chunks.ts";
import { outlineOf } from "./outline.ts";
import { render } from "./render.ts";

const rendered = (html, keeping = {}) =>
  render(outlineOf(parseHtml(html).root), (href) => URL.parse(href, "http://x.test/")?.href ?? null, keeping);
const writes = (_, html, markdown) => expect(rendered(html).markdown).toBe(markdown);

describe("a formula", () => {
  const half = "<mfrac><mn>1</mn><mn>2</mn></mfrac>";
  const annotated = (tex, attributes = "") =>
    `<math ${attributes}><semantics><mi>z</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math>`;
  const glyph = (kind, code) => `<mjx-${kind}><mjx-c class="mjx-c${code} TEX-I"></mjx-c></mjx-${kind}>`;
  const path = (kind, code) => `<g data-mml-node=${kind}><use data-c=${code}></use></g>`;
  const stack = (classes, ...rows) =>
    `<span class="vlist-t ${classes}"><span class=vlist-r><span class=vlist>${rows.map((row) => `<span>${row}</span>`).join("")}</span><span class=vlist-s>\u200b</span></span></span>`;

  test.each([
    [
      "MathML",
      `<math><mn>3</mn>${half}<mo>−</mo><mroot><mi>x</mi><mn>3</mn></mroot></math>`,
      "$3\\frac{1}{2}-\\sqrt[3]{x}$",
    ],
    [
      "limits",
      "<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>sin</mi><mi>i</mi></math>",
      "$∑_{i}^{n}\\sin i$",
    ],
    [
      "an accent",
      "<math><mover><mi>v</mi><mo>→</mo></mover><mfenced><mn>1</mn><mn>2</mn></mfenced></math>",
      "$\\vec{v}(1,2)$",
    ],
    [
      "a matrix",
      `<math><mtable>${"<mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr>".repeat(2)}</mtable></math>`,
      "$\\begin{matrix}1 & 0 \\\\ 1 & 0\\end{matrix}$",
    ],
    ["prefixed MathML", "<m:math><m:msub><m:mi>a</m:mi><m:mn>1</m:mn></m:msub></m:math>", "$a_{1}$"],
    ["spoken words", `<math alttext="one half">${half}</math>`, "$\\frac{1}{2}$"],
    [
      "KaTeX",
      `a <span class=katex-display><span class=katex>${annotated("x_1 % first\n * y")}<span class=katex-html>x1y</span></span></span> b`,
      "a\n\n$$x_1 * y$$\n\nb",
    ],
    [
      "KaTeX without MathML",
      `<span class=katex><span class=katex-html><span class=mfrac>${stack("vlist-t2", "7", "", "22")}</span>r<span class=msupsub>${stack("", "2")}</span></span></span>`,
      "$\\frac{22}{7}r^{2}$",
    ],
    [
      "MathJax 2",
      `<span class=MathJax_Preview>x2</span><span class=MathJax>x2<math><mi>x</mi></math></span><script type=math/tex>x^2</script>`,
      "$x^2$",
    ],
    ["MathJax 2 without scripts", `<span class=MathJax data-mathml="<math>${half}</math>">12</span>`, "$\\frac{1}{2}$"],
    [
      "MathJax 3",
      `<mjx-container display=true><mjx-math>12</mjx-math><mjx-assistive-mml><math>${half}</math></mjx-assistive-mml></mjx-container>`,
      "$$\\frac{1}{2}$$",
    ],
    [
      "MathJax 3 without MathML",
      `<mjx-container><mjx-math><mjx-msubsup>${glyph("mi", "1D465")}<mjx-script>${glyph("mn", 32)}<mjx-spacer></mjx-spacer>${glyph("mn", 31)}</mjx-script></mjx-msubsup></mjx-math></mjx-container>`,
      "$x_{1}^{2}$",
    ],
    [
      "MathJax's SVG",
      `<mjx-container><svg><g data-mml-node=math><g data-mml-node=msqrt><g>${path("mn", 35)}</g>${path("mo", "221A")}<rect></rect></g></g></svg></mjx-container>`,
      "$\\sqrt{5}$",
    ],
    [
      "MediaWiki",
      `<span class=mwe-math-element><span style="display:none">${annotated("{\\displaystyle e^{x}}")}</span><img src=a.svg alt=e></span>`,
      "$e^{x}$",
    ],
    ["Sphinx", '<span class="math notranslate">\\(a_1\\)</span> <img class=math src=a.png alt="b^2">', "$a_1$ $b^2$"],
    [
      "text that a script will typeset",
      "<script src=/mathjax.js></script>$5 or $6, \\(a_1\\) <code>\\(b\\)</code>",
      "$5 or $6, $a_1$ `\\(b\\)`",
    ],
    ["a cell", `<table><tr><th>A<th>${annotated("|x|", "display=block")}</table>`, "| A | $\\|x\\|$ |\n| --- | --- |"],
  ])("is read once from %s", writes);

  test("holds no tag or link for a reader that knows no maths", () => {
    const { markdown } = rendered(`${annotated("&lt;img src=x> [a](b) `")} <code>&lt;hr></code>`);
    expect(new MarkdownIt({ html: true }).render(markdown)).not.toMatch(/<(?:img|a|hr)/);
  });
});

test.each([
  ["letters", "2<sup>n</sup> e<sup><i>i</i>π</sup> m<sub>e</sub> 4<sup>th</sup>", "2^n e^(iπ) m_e 4th"],
  ["indices", "H<sub>2</sub>O 2<sup>2<sup>3</sup></sup>", "H₂O 2^(2³)"],
  [
    "notes",
    "1900<sup><a href=#a>1</a>, <a href=#b>2</a></sup> 5<sup>[3]</sup> 7<a role=doc-noteref>4</a>",
    "1900¹, ² 5[3] 7⁴",
  ],
  ["styles", '10<span style="vertical-align: super">3</span>', "10³"],
  ["prices", "<s>$9</s><b>$7</b>, <span class=price--old>5</span>4.", "~~$9~~ $7, ~~5~~ 4."],
  ["two prices", "<s>9</s><s><del>8</del>0</s>7", "~~9~~ ~~80~~ 7"],
  ["edits", 'colo<del>u</del>r <span style="text-decoration: line-through">no </span>yes', "colo~~u~~r ~~no~~ yes"],
])("raised, lowered and struck text does not fuse: %s", (_, html, text) => expect(rendered(html).text).toBe(text));

test.each([
  ["marks", "<del><b>9</b></del><ins>7</ins>", "~~**9**~~ 7"],
  ["links", "1900<sup><a href=n>1</a></sup>", "1900[¹](http://x.test/n)"],
])("it keeps its %s", writes);

describe("a listing", () => {
  const lines = (write) => ["a = 1", "", "  2"].map((line, index) => write(index + 8, line)).join("");
  const numbers = (write) => lines((number) => write(number));
  const code = lines((_, line) => `${line}\n`);
  const column = numbers((n) => `${n}\n`);

  test.each([
    ["Pygments", `<pre>${lines((n, line) => `<span class=linenos> ${n}</span>${line}\n`)}</pre>`],
    ["Pygments' table", `<table><tr><td class=linenos><pre>${column}</pre><td class=code><pre>${code}</pre></table>`],
    [
      "Rouge",
      `<pre><code><table><tr><td class="rouge-gutter gl"><pre class=lineno>${column}</pre><td><pre>${code}</pre></table></code></pre>`,
    ],
    [
      "highlight.js",
      `<pre><code><table>${lines((n, line) => `<tr><td class=hljs-ln-numbers><div data-line-number=${n}></div><td class=hljs-ln-code>${line}`)}</table></code></pre>`,
    ],
    ["Prism", `<pre class=line-numbers><code>${code}<span class=line-numbers-rows><span></span></span></code></pre>`],
    ["Chroma", `<pre>${lines((n, line) => `<span><span style="user-select:none">${n}</span>${line}\n</span>`)}</pre>`],
    ["an unnamed gutter", `<table><tr><td><pre>${column}</pre><td><pre>${code}</pre></table>`],
    [
      "GitHub",
      `<table>${lines((n, line) => `<tr><td class=blob-num>${n}<td class=blob-code>${line || "\n"}`)}</table>`,
    ],
    [
      "VuePress",
      `<div><pre>${code}</pre><div class=line-numbers-wrapper>${numbers((n) => `<span>${n}</span><br>`)}</div></div>`,
    ],
    ["blocks", `<pre>${lines((n, line) => `<div><div class=gutter>${n}</div><div>${line}</div></div>`)}</pre>`],
  ])("of %s loses its line numbers and nothing else", (name, html) => writes(name, html, "```\na = 1\n\n  2\n```"));

  test.each([
    ["output", "<pre class=line-numbers><code>42</code></pre>", "```\n42\n```"],
    ["a figure beside it", "<div><b class=tabular-nums>4</b><pre>a</pre></div>", "**4**\n\n```\na\n```"],
    ["a line of output", "<pre><span class=line data-line-number=1>42</span></pre>", "```\n42\n```"],
    [
      "a table",
      "<table><tr><td class=line-number>4<td>Typo<tr><td>9<td>Gap</table>",
      "| 4 | Typo |\n| --- | --- |\n| 9 | Gap |",
    ],
  ])("keeps the numbers of %s", writes);
});

describe("a table made of roles", () => {
  const cells = (role, ...texts) => texts.map((text) => `<span role=${role}>${text}</span>`).join("");
  const head = `<div role=row>${cells("columnheader", "A", "B")}</div>`;
  const table = (row) => `| A | B |\n| --- | --- |\n${row}`;
  test.each([
    ["wrapped cells", `<div role=row><div>${cells("cell", 1, 2)}</div></div>`, table("| 1 | 2 |")],
    ["a cell left out", "<div role=row><span role=gridcell aria-colindex=2>2</span></div>", table("|  | 2 |")],
    ["a link", "<p role=row><a role=cell href=a>1</a><span>2</span></p>", table("| [1](http://x.test/a) | 2 |")],
    [
      "pinned columns",
      [1, 2].map((n) => `<div role=row aria-rowindex=2>${cells("gridcell", n)}</div>`).join(""),
      table("| 1 | 2 |"),
    ],
    [
      "text outside its rows",
      `<div role=row>${cells("cell", 1, 2)}</div><p>1 of 9</p>`,
      `1 of 9\n\n${table("| 1 | 2 |")}`,
    ],
  ])("may have %s", (name, rows, markdown) => writes(name, `<div role=grid>${head}${rows}</div>`, markdown));
});

test("links and images can be left out", () => {
  const html = "<a href=a>One <img src=b alt=B></a>";
  expect(rendered(html, { links: false }).markdown).toBe("One ![B](http://x.test/b)");
  expect(rendered(`${html} two`, { images: false }).markdown).toBe("[One](http://x.test/a) two");
});

test("a chunk links to its heading, or else to the one above it", () => {
  const { markdown, anchors } = rendered(`<p>Start<h2 id=own>A</h2><pre>## B</pre><h3>Under A</h3>
    <section id=outer><span id=old></span><h2>B</h2></section><h2><a name="é f"></a>C</h2><p>c</p>
    <a id=before></a><h2>D</h2><h2 id=:r1:>E</h2><h2 id=own>F</h2><div><h2>G</h2><a id=x-g href=#g></a></div>`);
  const linkTo = linker("http://x.test/", anchors);
  const links = chunkMarkdown(markdown, { maxCharacters: 99 }).map(({ offset }) => new URL(linkTo(offset)).hash);
  expect(links).toEqual(["", "#own", "#own", "#outer", "#%C3%A9%20f", "#before", "", "", "#x-g"]);
  expect(anchors?.map(({ offset }) => markdown.slice(offset, offset + 4)).join("")).toBe("## A## B## C## D## E## G");
  expect(linker("http://x.test/#/route", anchors)(99)).toBe("http://x.test/#/route");
});
