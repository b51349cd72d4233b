import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { SITEMAP_MAX_BYTES } from "./listing.ts";
import { parseSitemap } from "./sitemap.ts";

const SITE = "https://example.com";
const NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9";
const read = (body, contentType) => parseSitemap({ url: `${SITE}/maps/a.xml`, contentType, bytes: Buffer.from(body) });
const urlset = (inner) => `<?xml version="1.0"?>\n<urlset xmlns="${NAMESPACE}">${inner}</urlset>`;
const entry = (path, more = "") => `<url><loc>${SITE}${path}</loc>${more}</url>`;
const pathsOf = ({ entries }) => entries.map(({ url }) => url.replace(SITE, ""));

describe("a whole sitemap", () => {
  test("gives pages and their dates", async () => {
    const body = urlset(
      entry("/a?x=1&amp;y=2", "<lastmod>2024-03-05T10:00+01:00</lastmod>") + entry("/b", "<lastmod/>"),
    );
    expect(await read(body)).toStrictEqual({
      kind: "urls",
      entries: [
        { url: `${SITE}/a?x=1&y=2`, lastModified: "2024-03-05T09:00:00.000Z" },
        { url: `${SITE}/b`, lastModified: null },
      ],
    });
  });

  test("may be an index, under a prefix", async () => {
    const inner = "<s:sitemap><s:lastmod>2024</s:lastmod><s:loc>b.xml</s:loc></s:sitemap>";
    expect(await read(`<s:sitemapindex xmlns:s="${NAMESPACE}">${inner}</s:sitemapindex>`)).toStrictEqual({
      kind: "index",
      entries: [{ url: `${SITE}/maps/b.xml`, lastModified: "2024-01-01T00:00:00.000Z" }],
    });
  });

  test("may be empty", async () => {
    expect(await read("<urlset/>")).toStrictEqual({ kind: "urls", entries: [] });
  });

  test("may be a feed, whose latest date counts", async () => {
    const body = '<feed><entry><link href="/a"/><published>2020</published><updated>2024</updated></entry></feed>';
    expect((await read(body)).entries).toEqual([{ url: `${SITE}/a`, lastModified: "2024-01-01T00:00:00.000Z" }]);
  });

  const plain = urlset(entry("/é") + entry("/b"));
  const extensions = `<image:image><image:loc>/i.png</image:loc></image:image><image:loc>/j.png</image:loc>
    <image xmlns="urn:image"><loc>/k.png</loc><url>${SITE}/l.png</url></image><xhtml:link href="/de"/>`;
  const bad = ["", "not a url", "mailto:a@example.com", "http://["].map((loc) => `<url><loc>${loc}</loc></url>`);

  test.each([
    ["gzip", gzipSync(plain)],
    ["a BOM and blank lines", `\uFEFF\n\n${plain}`],
    ["UTF-16", Buffer.from(`\uFEFF${plain}`, "utf16le")],
    ["a declared encoding", Buffer.from(plain.replace("?>", ' encoding="ISO-8859-1"?>'), "latin1")],
    ["the header's encoding", Buffer.from(plain, "latin1"), "text/html; charset=latin1"],
    ["text", `\uFEFF# pages\r\n ${SITE}/é \r\n\r\nnonsense\r${SITE}/b`, "application/xml"],
    ["extensions", urlset(entry("/é", extensions) + entry("/b"))],
    ["bad entries", urlset(entry("/é") + bad.join("") + entry("/b"))],
    ["CDATA and comments", urlset(`<url><loc>\u00A0<![CDATA[ /é]]>\n</loc></url><!--${entry("/c")}-->${entry("/b")}`)],
    ["a missing loc or url", urlset(`<url>${SITE}/é</url><loc>${SITE}/b</loc>`)],
    ["two locs in an entry", urlset(entry("/é", "<loc>/b</loc>"))],
    ["capitals", "<URLSET><URL><LOC>/é</LOC></URL><Url><Loc>/b</Loc></Url></URLSET>"],
  ])("with %s", async (_, body, contentType = undefined) => {
    const sitemap = await read(body, contentType);
    expect([pathsOf(sitemap), sitemap.damage]).toEqual([["/%C3%A9", "/b"], undefined]);
  });

  test("keeps a bare ampersand", async () => {
    expect(pathsOf(await read(urlset(entry("/a?x=1&copy=2&lt=3"))))).toEqual(["/a?x=1&copy=2&lt=3"]);
  });
});

describe("a damaged sitemap", () => {
  const paths = ["/first", "/second", "/third"];
  const xml = urlset(paths.map((path) => entry(path, "<lastmod>2024-03-15</lastmod>")).join(""));

  test("cut anywhere, says so, and gives no URL or date in part", async () => {
    for (let length = xml.indexOf("<url>"); length < xml.length; length++) {
      const kept = xml.slice(0, length);
      const sitemap = await read(kept);
      expect(sitemap.damage).toBe("The XML is cut short.");
      expect(pathsOf(sitemap)).toEqual(paths.filter((path) => kept.includes(`${path}</`)));
      for (const { lastModified } of sitemap.entries)
        expect([null, "2024-03-15T00:00:00.000Z"]).toContain(lastModified);
    }
  });

  test("in gzip that is cut, loses the line that was cut", async () => {
    const stored = gzipSync(paths.map((path) => SITE + path).join("\n"), { level: 0 });
    const sitemap = await read(stored.subarray(0, -10));
    expect([pathsOf(sitemap), sitemap.damage]).toEqual([["/first", "/second"], "The gzip stream is cut short."]);
  });

  test.each([
    [/<loc> unclosed/, urlset(`<url><loc>/x<lastmod>2024</lastmod></url>${entry("/a")}`)],
    [/<url> unclosed/, urlset(`<url><loc>/a</loc>`)],
    [/Other output/, `<br><b>Warning</b>: no database<br>\n${urlset(entry("/a"))}`],
    [/Other output/, `Notice: no database\n${urlset(entry("/a"))}`],
    [/512 levels/, urlset(entry("/a") + "<x>".repeat(100_000))],
    [/200000 fields/, urlset(entry("/a", "<x/>".repeat(200_001)))],
    [/not URLs/, `We are down.\nSee\n${SITE}/a`],
    [
      /entities/,
      `<!DOCTYPE u [<!ENTITY a SYSTEM "a.txt"><!ENTITY b "&a;&a;">]>${urlset(entry("/&a;") + entry("/&b;") + entry("/a"))}`,
    ],
  ])("gives what is certain: %s", async (damage, body) => {
    const sitemap = await read(body);
    expect(pathsOf(sitemap)).toEqual(["/a"]);
    expect(sitemap.damage).toMatch(damage);
  });
});

describe("what is no sitemap", () => {
  const corrupt = gzipSync(urlset(entry("/a")));
  corrupt[corrupt.length - 6] ^= 1;

  test.each([
    ["an HTML page", `<!DOCTYPE html><html><body><feed></feed>\n${SITE}/a\n</body></html>`],
    ["XML with the root <error>", '<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>'],
    ["binary data", Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 1])],
    ["an empty file", " \n"],
    ["text with no URL", "Not found"],
    ["JSON", '{"error":"no"}'],
    ["gzip stream is corrupt", corrupt],
    ["limit of 50 MiB", gzipSync(Buffer.alloc(SITEMAP_MAX_BYTES + 1, " "), { level: 1 })],
  ])("is refused: %s", async (words, body) => {
    await expect(read(body)).rejects.toThrow(words);
  });
});
