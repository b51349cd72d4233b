import { expect, test } from "vitest";
import { Page } from "./page.ts";

function pageOf(html: string, headers = {}, engine = "http"): Page {
  return new Page({
    url: "https://a.test/d/p",
    status: 200,
    headers,
    fetchedAt: new Date(),
    bytes: Buffer.from(html),
    engine,
  });
}

test.each([
  ['<base href="/b/"><link rel="Canonical alternate" href=" c#top">', "", "https://a.test/b/c"],
  ['<base href="/b/">', '</s.css>; rel=preload; title="a, b", <c,1>; REL="canonical"', "https://a.test/d/c,1"],
  ['<link rel=canonical href="">', "</next>; rel=next", null],
  ['<link rel=canonical href="mailto:a@a.test">', "", null],
])("the canonical URL of %s with Link: %s", (html, link, expected) => {
  expect(pageOf(html, { link }).canonical()).toBe(expected);
});

test("a link's own referrer policy wins over the page's, and that over the header", () => {
  const html = `<meta name=Referrer content=origin><a href=/a rel="noopener noreferrer"></a>
    <img src=/b referrerpolicy=unsafe-url><a href=/c referrerpolicy=bogus></a>`;
  const policyFor = pageOf(html, { "referrer-policy": "same-origin" }).referrerPolicies();
  const policies = ["a", "b", "c", "d"].map((path) => policyFor(`https://a.test/${path}`));
  expect(policies).toEqual(["no-referrer", undefined, "origin", "origin"]);
});

test("links include image maps and frames, and on a rendered page routes", () => {
  const html = '<a href="#/one"></a><a href="#top"></a><map><area href="/two#!x"><area nohref></map>';
  expect(pageOf(html).links()).toEqual(["https://a.test/d/p", "https://a.test/two"]);
  expect(pageOf(html, {}, "browser").links()).toEqual([
    "https://a.test/d/p#/one",
    "https://a.test/d/p",
    "https://a.test/two#!x",
  ]);
  expect(pageOf('<frameset><frame src=f><frame src=""></frameset>').links()).toEqual(["https://a.test/d/f"]);
});
