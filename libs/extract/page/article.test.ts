import { Worker } from "node:worker_threads";
import PdfDocument from "pdfkit";
import { describe, expect, test } from "vitest";
import { Page } from "./page.ts";

function pageOf(body, type = "text/html", url = "http://news.test/a/b") {
  return new Page({
    url,
    status: 200,
    headers: { "content-type": type },
    fetchedAt: new Date(0),
    bytes: Buffer.from(body),
  });
}

const sentence = (topic) => `The story of ${topic} goes on, at some length, so that it reads like a real paragraph.`;
const prose = (topic, count = 4) => `<p>${sentence(topic)} ${sentence(topic)}</p>`.repeat(count);
const site = (content, head = "") => `<html lang=en-GB><title>Otters return | The Post</title>${head}
  <header><a href=/>The Post</a></header><nav><a href=/world>World desk</a></nav>${content}<footer>Site footer</footer>`;
const cards = (count) =>
  Array.from(
    { length: count },
    (_, n) => `<div class=card><h3><a href=/p/${n}>Kettle ${n}</a></h3><p>${sentence(n)}</p></div>`,
  ).join("");

describe("an article", () => {
  const html = site(
    `<div class=has-sidebar><article><h1>Otters return</h1><p class=byline>By Ann Lee</p>
      <time datetime="2026-03-04T10:00+01:00">Wednesday</time>${prose("otters")}
      <figure><img src=otter.jpg alt=Otter><figcaption>A caption</figcaption></figure>
      <div class=share-bar>Share on a network</div><p>Read more: <a href=/x>Another story</a></p><p hidden>Unseen</p>
      <h2>Why now</h2>${prose("rivers")}<p><a href=../map>The map</a></p><h3>More stories</h3></article>
      <aside>${prose("adverts", 1)}</aside><div id=comments>${prose("readers", 12)}</div><div>${cards(3)}</div></div>`,
  );

  test("comes without what surrounds it, and with its facts", async () => {
    const article = await pageOf(html).article();
    const facts = { title: "Otters return", author: "Ann Lee", date: "2026-03-04T09:00:00.000Z", language: "en-GB" };
    expect(article).toMatchObject({ kind: "article", ...facts });
    expect(article.markdown).toMatch(/^# Otters return\n\nThe story of otters/);
    expect(article.markdown).toContain("![Otter](http://news.test/a/otter.jpg)\n\nA caption\n\n## Why now");
    expect(article.markdown).toMatch(/\[The map]\(http:\/\/news.test\/map\)$/);
    expect(article.markdown).not.toMatch(/World|footer|Share|Another|Unseen|adverts|readers|Kettle|Ann/);
    expect(article.text).toMatch(/^The story of otters/);
    expect(article.text).not.toMatch(/caption|[#[]/);
  });

  test("leaves the page's tree as it was, and is the same each time", async () => {
    const page = pageOf(html);
    const before = page.$.html();
    expect(await page.article()).toEqual(await page.article());
    expect([page.$.html(), page.missedSelectors]).toEqual([before, []]);
  });

  test("takes its facts from JSON-LD, and no date that is in doubt", async () => {
    const graph = [
      { "@type": ["NewsArticle"], author: [{ "@id": "#a" }, "Bo"], datePublished: "03/04/2026" },
      { "@id": "#a", name: "Al &amp; Co" },
    ];
    const script = `<script type="application/ld+json">${JSON.stringify({ "@graph": graph })}</script>`;
    expect(await pageOf(script + prose("x")).article()).toMatchObject({
      author: "Al & Co, Bo",
      date: null,
      title: null,
    });
  });
});

describe("a page with no article", () => {
  test("keeps all of a listing, with its introduction", async () => {
    const article = await pageOf(
      site(`<h1>Kettles</h1><div>${prose("kettles", 2)}</div><div>${cards(12)}</div>`),
    ).article();
    expect(article.kind).toBe("page");
    expect(article.markdown.match(/### \[Kettle \d+]\(http:\/\/news.test\/p\/\d+\)/g)).toHaveLength(12);
    expect(article.text).toContain("story of kettles");
    expect(article.text).not.toMatch(/World desk|Site footer/);
  });

  test.each([
    [site("<h1>Closed</h1><p>Back at 9."), "Closed\n\nBack at 9."],
    ["<nav><a href=a>One</a> <a href=b>Two</a></nav>", "One Two"],
    ["", ""],
  ])("keeps a short page", async (html, text) => expect((await pageOf(html).article()).text).toBe(text));

  test("keeps the code, tables and short sections of documentation", async () => {
    const { text } = await pageOf(
      site(`<div><h1>Otters return</h1><section><h2>Use</h2>${prose("use")}<pre>run <span class=comment># now</span></pre></section>
        <section id=sharing><h2>Sharing</h2><pre>share</pre><ul><li><a href=s><code>share()</code></a></ul></section>
        <div><table><tr><th>Flag<th>Does<tr><td class=meta>-v<td>More</table></div></div>`),
    ).article();
    expect(text).toContain("run # now\n\nSharing\n\nshare\n\nshare()\n\nFlag\tDoes\n-v\tMore");
  });
});

test.each([
  ["deep blocks", `${"<div><blockquote><ul><li>".repeat(1000)}${prose("it", 200)}`],
  ["400,000 elements", `${"<br>".repeat(400_000)}${prose("it")}`],
  ["100,000 siblings", `<div>${"<p>word</p>".repeat(100_000)}${prose("it")}</div>`],
  [
    "a table of huge spans",
    `<table>${"<tr><th colspan=99999 rowspan=99999>a<td>b".repeat(2000)}</table>${prose("it")}`,
  ],
  ["a huge base", `<base href="/${"a".repeat(200_000)}/">${"<a href=x>y</a> ".repeat(10_000)}${prose("it")}`],
])("a page of %s keeps its text and stays in proportion", async (_, html) => {
  const { text, markdown } = await pageOf(html).article();
  expect(text).toContain(sentence("it"));
  expect(markdown.length).toBeLessThan(html.length * 100);
});

describe("other types", () => {
  test("plain text stays text", async () => {
    const article = await pageOf("# no <b>\r\nnext\r\n\r\nlast", "text/plain").article();
    expect(article).toMatchObject({
      kind: "text",
      text: "# no <b>\r\nnext\r\n\r\nlast",
      markdown: "\\# no &lt;b>  \nnext\n\nlast",
    });
  });

  test("Markdown passes through", async () => {
    const markdown = "# Title\n\nSome *words*.\n";
    const expected = { title: "Title", markdown, text: "Title\n\nSome words." };
    expect(await pageOf(markdown, "text/markdown").article()).toMatchObject(expected);
    expect(await pageOf(markdown, "text/plain", "http://x.test/README.md").article()).toMatchObject(expected);
  });

  test("JSON and XML are code, and binary data is an error", async () => {
    expect((await pageOf('{"a":1}', "application/json").article()).markdown).toBe('```json\n{"a":1}\n```');
    expect((await pageOf("<a>1</a>", "application/rss+xml").article()).markdown).toBe("```xml\n<a>1</a>\n```");
    await expect(pageOf(Buffer.from("0061736d01000000", "hex"), "application/wasm").article()).rejects.toThrow(
      'binary data, served as "application/wasm"',
    );
  });
});

describe("a PDF", () => {
  async function pdfOf(draw, options = {}) {
    const pdf = new PdfDocument(options);
    draw(pdf);
    pdf.end();
    return Buffer.concat(await pdf.toArray());
  }
  const long = (topic) => Array(5).fill(sentence(topic)).join(" ");

  test("gives headings, paragraphs and facts, whatever its content type", async () => {
    const info = { Title: "Report", Author: "Ann Lee", CreationDate: new Date("2026-03-04T10:00Z") };
    const bytes = await pdfOf(
      (pdf) =>
        pdf.fontSize(20).text("Otters").fontSize(11).text(long("one")).moveDown().text(long("*two*")).text("• An item"),
      { info, lang: "en-GB" },
    );
    const page = pageOf(bytes, "text/html");
    expect(await page.article()).toEqual({
      kind: "pdf",
      text: `Otters\n\n${long("one")}\n\n${long("*two*")}\n\n• An item`,
      markdown: `# Otters\n\n${long("one")}\n\n${long("\\*two\\*")}\n\n- An item`,
      ...{ title: "Report", author: "Ann Lee", date: "2026-03-04T10:00:00.000Z", language: "en-GB" },
      anchors: [{ offset: 0, fragment: "page=1" }],
    });
    expect(page.bytes.length).toBe(bytes.length);
  });

  test("joins a paragraph across columns", async () => {
    const text = "and so the words run on ".repeat(500).trim();
    const bytes = await pdfOf((pdf) => pdf.text(text, { columns: 2, height: 600 }));
    const { text: read } = await pageOf(bytes).article();
    expect(read.length).toBeGreaterThan(2000);
    expect(text.startsWith(read)).toBe(true);
  });

  test("keeps the rows of a table apart", async () => {
    const bytes = await pdfOf((pdf) =>
      pdf.text("tea", 72, 72).text("10", 400, 72).text("pot", 72, 86).text("20", 400, 86),
    );
    expect((await pageOf(bytes).article()).text).toBe("tea\t10\npot\t20");
  });

  test("says so if it has no text, or is encrypted or damaged", async () => {
    const scan = await pdfOf((pdf) => pdf.rect(0, 0, 99, 99).fill());
    const locked = await pdfOf((pdf) => pdf.text("Secret"), { userPassword: "pw" });
    await expect(pageOf(scan).article()).rejects.toThrow("a PDF with no text");
    await expect(pageOf(locked).article()).rejects.toThrow("needs a password");
    await expect(pageOf(scan.subarray(0, 200)).article()).rejects.toThrow("is a damaged PDF");
  });

  test("is not a page that quotes the header", async () => {
    expect((await pageOf("<p>It starts with %PDF-1.7.").article()).kind).toBe("page");
  });

  test("is read in a worker thread with no fetch, no eval and no output", async () => {
    const code = `
      const { parentPort, workerData } = require("node:worker_threads");
      const used = [];
      import("tsx/esm/api").then(async ({ tsImport }) => {
        const { readPdf } = await tsImport(workerData.module, workerData.module);
        globalThis.fetch = () => used.push("fetch");
        globalThis.eval = () => used.push("eval");
        for (const level of ["log", "warn", "error"]) console[level] = (text) => used.push(text);
        parentPort.postMessage({ text: (await readPdf(workerData.bytes)).text, used });
      });`;
    const module = new URL("../documents/pdf/read-pdf.ts", import.meta.url).href;
    const worker = new Worker(code, {
      eval: true,
      workerData: { module, bytes: await pdfOf((pdf) => pdf.text("Hello")) },
    });
    const answer = await new Promise((resolve, reject) => worker.on("message", resolve).on("error", reject));
    await worker.terminate();
    expect(answer).toEqual({ text: "Hello", used: [] });
  });
});
