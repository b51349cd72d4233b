import { expect, test } from "vitest";
import { needsBrowser } from "./needs-browser.ts";

const SCRIPT = '<script src="/app.js"></script>';

function judge(html: string, { status = 200, type = "text/html", waitFor = undefined } = {}) {
  const response = { status, headers: { "content-type": type }, body: Buffer.from(html) };
  return needsBrowser({ engine: "auto", rendering: { waitFor } }, { url: "http://site.test/", response });
}

test.each([
  SCRIPT,
  `<title>Shop</title><noscript>Please enable JavaScript</noscript><div id="root"></div>${SCRIPT}`,
  `<p>Loading…</p>${SCRIPT}`,
  `<nav><a href="/">Home</a></nav><app-root></app-root>${SCRIPT}`,
])("%s is a shell", (html) => expect(judge(html)).toBe(true));

test.each([
  "",
  `<h1>Kettle</h1>${SCRIPT}`,
  `<div id="root"><h1>Kettle</h1></div>${SCRIPT}`,
  `<a href="/2"><img src="/comic.png"></a>${SCRIPT}`,
  '<script type="application/ld+json">{}</script>',
  `<div id="app"></div><p>${"A long article. ".repeat(20)}</p>${SCRIPT}`,
])("%s is no shell", (html) => expect(judge(html)).toBe(false));

test("a named selector decides alone, and only for a page that came well", () => {
  expect(judge("<h1>Kettle</h1>", { waitFor: ".price" })).toBe(true);
  expect(judge(`<p class="price"></p>${SCRIPT}`, { waitFor: ".price" })).toBe(false);
  expect(judge(SCRIPT, { waitFor: ".price", status: 403 })).toBe(false);
  expect(judge("{}", { waitFor: ".price", type: "application/json" })).toBe(false);
});
