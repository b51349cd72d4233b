import { describe, expect, test } from "vitest";
import { formerUrl, normaliseUrl } from "./identity.ts";
import { PDF, sniffType } from "./media-type.ts";
import { refererFor, referrerPolicyIn } from "./referrer.ts";
import { parseRefresh } from "./refresh.ts";
import { joinRobotsTags, robotsDirectives } from "./robots-tags.ts";
import { withoutLikelySession } from "./session-ids.ts";

const SITE = "https://shop.example";
const ID = "0a1b2c3d4e5f60718293a4b5c6d7e8f9";

describe("a page's name", () => {
  test.each([
    [`/a;JSESSIONID=${ID}.node2?x=1`, "/a?x=1"],
    [`/a;jsessionid=${ID};lang=de/b`, "/a;lang=de/b"],
    [`/a?PHPSESSID=${ID};topic=3`, "/a?topic=3"],
    [`/a?topic=3;jsessionid=${ID}`, "/a?topic=3"],
    ["/app#page=2", "/app#page=2"],
    ["/a?CFID=41&CFTOKEN=97&x=1", "/a?x=1"],
    [`/a?osCsid=${ID}&ASPSESSIONIDQQGGGNCU=ABC`, "/a"],
    ["/(X(1)S(mq3kv0p2z1w4r5t6y7u8i9o0))/shop/a.aspx", "/shop/a.aspx"],
    ["/app#/orders?page=2#top", "/app#/orders?page=2"],
    ["/app#!orders", "/app#!orders"],
  ])("of %s is %s, which it was not in format 1", (written, name) => {
    const url = new URL(written, SITE);
    expect(normaliseUrl(url)).toBe(SITE + name);
    expect(formerUrl(url)).not.toBe(SITE + name);
  });

  test.each(["/a;page=2", "/a;sid=7", "/a?cfid=41", "/wiki/(disambiguation)/a", `/a?sid=${ID}`])("%s stays", (path) => {
    expect(normaliseUrl(new URL(path, SITE))).toBe(SITE + path);
  });

  test.each(["#top", "#/", "#!", "#!/", "#:~:text=a", "#utm_source=a"])("%s is no route", (fragment) => {
    expect(normaliseUrl(new URL(fragment, SITE))).toBe(`${SITE}/`);
  });
});

test.each([
  [`/topic?t=1&sid=${ID}`, "?t=1"],
  [`/thread.php?s=${ID}`, ""],
  ["/a?SessionID=q8r2m5v0c7k1n4b6x3z9l0p2we", ""],
  [`/image?s=${ID}`, null],
  ["/talk?session=2026-keynote-on-large-scale-crawls", null],
  ["/talk?sessionId=0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9", null],
  ["/story?sid=202601011200000000000000017", null],
  [`/file?hash=${ID}`, null],
])("without a likely session id, %s has the query %j", (path, search) => {
  const url = new URL(path, SITE);
  expect(withoutLikelySession(url).search).toBe(search ?? url.search);
});

test.each([
  ["/b", "", `${SITE}/a?z=1&a=2`],
  ["https://cdn.example/b", "", `${SITE}/`],
  ["https://cdn.example/b", "unsafe-url", `${SITE}/`],
  ["http://shop.example/b", "unsafe-url", undefined],
  ["https://cdn.example/b", "same-origin", undefined],
  ["/b", "Strict-Origin", `${SITE}/`],
  ["/b", "no-referrer, unheard-of", undefined],
  ["/b", "no-referrer, origin-when-cross-origin", `${SITE}/a?z=1&a=2`],
])("a link to %s under the policy %j has the referrer %s", (to, policy, expected) => {
  expect(refererFor(`${SITE}/a?z=1&a=2#/view`, new URL(to, SITE), referrerPolicyIn(policy))).toBe(expected);
});

test.each(["?key=*secret.KEY*", `?q=${"x".repeat(4096)}`])(
  "a URL with a secret or of great length gives its origin",
  (query) => {
    expect(refererFor(`${SITE}/a${query}`, new URL(SITE))).toBe(`${SITE}/`);
  },
);

test.each([
  [" 3 , URL = '/a b' ignored", { seconds: 3, url: "/a b" }],
  ["0.5;/a?x=1;y=2", { seconds: 0, url: "/a?x=1;y=2" }],
  ['2 url="/open', { seconds: 2, url: "/open" }],
  ["0;urls.html", { seconds: 0, url: "urls.html" }],
  ["60", { seconds: 60, url: "" }],
  ["-1;url=/a", null],
  ["5s;url=/a", null],
  ["url=/a", null],
])("the refresh %j", (content, expected) => {
  expect(parseRefresh(content)).toEqual(expected);
});

test.each([
  [["NONE"], [], ["noindex", "nofollow"]],
  [["otherbot: noindex, nofollow"], [], []],
  [["otherbot: noindex", "nofollow"], [], ["nofollow"]],
  [["otherbot: noarchive, Heron: noindex, noai"], [], ["noindex", "noai"]],
  [["unavailable_after: 25 Jun 2030 15:00:00 PST, noindex"], [], ["noindex"]],
  [[], [["robots", "max-image-preview:none, max-snippet: 0"]], []],
  [[], [["robots", "noindex nofollow"]], ["noindex", "nofollow"]],
  [
    [],
    [
      ["heron", "nofollow"],
      ["creel", "noindex"],
    ],
    ["nofollow"],
  ],
])("X-Robots-Tag %j and the meta tags %j tell Heron %j", (lines, metas, expected) => {
  expect(robotsDirectives("Heron/2 (+https://heron.example)", lines.reduce(joinRobotsTags, ""), metas)).toEqual(
    expected,
  );
});

test.each([
  [`PK\x03\x04${"\0".repeat(26)}[Content_Types].xml`, true],
  [`PK\x03\x04${"\0".repeat(26)}mimetypeapplication/vnd.oasis.opendocument.text`, true],
  [`PK\x03\x04${"\0".repeat(26)}notes/word/a.xml`, false],
])("a body's start shows whether it is an Office file (%#)", (start, isOffice) => {
  expect(sniffType(Buffer.from(start)) === "office/*").toBe(isOffice);
});

test.each([
  ["\ufeff\r\n%PDF-1.7", true],
  ["PK\x03\x04\x14\0\0\0report.pdf%PDF-1.7", false],
  [`${" ".repeat(1024)}%PDF-1.7`, false],
  ["", false],
])("a body's start shows whether it is a PDF (%#)", (start, isPdf) => {
  expect(sniffType(Buffer.from(start)) === PDF).toBe(isPdf);
});
