import { expect, test } from "vitest";
import { parseFeed } from "./feed.ts";

const SITE = "https://example.com";
const ATOM = "http://www.w3.org/2005/Atom";
const read = async (body) =>
  (await parseFeed({ url: `${SITE}/news/feed`, contentType: "text/html", bytes: Buffer.from(body) })).entries;
const rss = (item) => `<rss xmlns:a="${ATOM}"><channel><link>/</link><item>${item}</item></channel></rss>`;
const atom = (entry) => `<feed xmlns="${ATOM}"><link href="/"/><entry>${entry}</entry></feed>`;
const jsonFeed = (items) => JSON.stringify({ version: "https://jsonfeed.org/version/1.1", items });

test.each([
  ["RSS 2.0", rss("<title>Tea</title><link>/a</link><pubDate>Tue, 05 Mar 2024 01:00:00 +0100</pubDate>")],
  [
    "RSS 1.0",
    "<rdf:RDF><channel/><item><dc:title>Tea</dc:title><link>/a</link><dc:date>2024-03-05</dc:date></item></rdf:RDF>",
  ],
  ["Atom 1.0", atom('<title>Tea</title><link href="/a"/><updated>2025</updated><published>2024-03-05</published>')],
  ["Atom 0.3", atom('<title mode="base64">VGVh</title><link href="/a"/><modified>2024-03-05</modified>')],
  ["JSON Feed", jsonFeed([null, { id: 1, url: 7 }, { url: "/a", title: "Tea", date_published: "2024-03-05" }])],
])("reads %s", async (_, body) => {
  expect(await read(body)).toStrictEqual([{ url: `${SITE}/a`, title: "Tea", published: "2024-03-05T00:00:00.000Z" }]);
});

test.each([
  ["a link over a guid", rss(`<guid>${SITE}/b</guid><link>/a</link>`)],
  ["a guid over an empty link", rss(`<link/><guid>${SITE}/a</guid>`)],
  ["RSS's link over Atom's", rss('<a:link href="/b"/><link>/a</link>')],
  ["Atom's link in RSS", rss('<a:link rel="self" href="/b"/><a:link href="/a"/>')],
  [
    "its own link over an image's or an extension's",
    rss("<image><link>/b</link></image><x:link>/c</x:link><link>/a</link>"),
  ],
  ["its own link over its source's", atom('<source><link href="/b"/></source><link href="/a"/>')],
  ["the alternate", atom('<link rel="enclosure" href="/b"/><link rel="alternate" href="/a"/>')],
  ["a web page", atom('<link type="application/pdf" href="/b"/><link type="text/html" href="/a"/>')],
  ["what RDF is about", `<rdf:RDF><item rdf:about="${SITE}/a"/></rdf:RDF>`],
  ["a JSON Feed's id", jsonFeed([{ id: `${SITE}/a` }])],
])("takes %s", async (_, body) => {
  expect(await read(body)).toStrictEqual([{ url: `${SITE}/a`, title: null, published: null }]);
});

test.each([
  rss(`<guid isPermaLink="false">${SITE}/a</guid>`),
  rss("<guid>1234</guid>"),
  rss("<link>javascript:void(0)</link>"),
  atom(`<id>${SITE}/a</id><link rel="replies" href="/a"/>`),
  jsonFeed([]),
])("finds no link in %s", async (body) => {
  expect(await read(body)).toEqual([]);
});

test("xml:base nests, and ends with its element", async () => {
  const entries = '<entry xml:base="b/"><link xml:base="c/" href="d"/></entry><entry><link href="e"/></entry>';
  const found = await read(`<feed xml:base="/a/">${entries}</feed>`);
  expect(found.map(({ url }) => url)).toEqual([`${SITE}/a/b/c/d`, `${SITE}/a/e`]);
});

test.each([
  [atom, "<title>&amp;lt; is\n &lt;b></title>", "&lt; is <b>"],
  [atom, '<title type="html">&lt;b>Tea&lt;/b> &amp;amp; cake</title>', "Tea & cake"],
  [atom, '<title type="xhtml"><div><b>Tea</b> &amp; cake</div></title>', "Tea & cake"],
  [rss, "<media:title>No</media:title><title><![CDATA[Caf&eacute; <canvas> R&D]]></title>", "Café <canvas> R&D"],
])("a title is plain text (%#)", async (feed, title, text) => {
  expect(await read(feed(`${title}<link href="/a"/>`))).toMatchObject([{ title: text }]);
});

test("a damaged feed gives the entries that are certain", async () => {
  const body = "<rss><item><description>a<br>b</description><link>/a</link></item><item><link>/b</link><title>Te";
  expect((await read(body)).map(({ url, title }) => [url, title])).toEqual([
    [`${SITE}/a`, null],
    [`${SITE}/b`, null],
  ]);
});

test.each([
  ["Not a feed: it looks like an HTML page", "<html><body>Moved</body></html>"],
  ["which sitemap() reads", "<urlset/>"],
  ["not a JSON Feed", '{"items":[{"sku":1}]}'],
  ["malformed or cut short", jsonFeed([{ url: "/a" }]).slice(0, -2)],
  ["no entry that can be read. The XML is cut short.", "<rss><channel><item><link>/a"],
])("refuses: %s", async (words, body) => {
  await expect(read(body)).rejects.toThrow(words);
});
