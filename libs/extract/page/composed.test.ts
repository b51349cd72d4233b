import { expect, test } from "vitest";
import { Page } from "./page.ts";

const pageOf = (html: string): Page =>
  new Page({
    ...{ url: "http://x.test/a/", status: 200, fetchedAt: new Date() },
    headers: { "content-type": "text/html" },
    bytes: Buffer.from(html),
  });
const PROSE =
  "<p>Bread is proved overnight in the cold, so that it rises slowly and takes on more flavour than it would in a warm room.</p>".repeat(
    3,
  );
const boundary = (id: string, fallback: string) => `<!--$?--><template id="${id}"></template>${fallback}<!--/$-->`;
const shadow = (html: string) => `<template shadowrootmode="open">${html}</template>`;

/** What the Markdown of an article has between its opening and closing prose. */
async function within(html: string, after = ""): Promise<string> {
  const { markdown } = await pageOf(
    `<main><article><h1>Bread</h1>${PROSE}${html}${PROSE}</article></main>${after}`,
  ).article();
  return markdown
    .replace(/^# Bread|Bread is proved.*/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

test.each([
  [
    "nested boundaries",
    boundary("B:0", `<p>Wait</p>${boundary("B:9", "Wait")}Wait`),
    `<div hidden id="S:0"><p>One</p>${boundary("B:1", "Wait")}</div><div hidden id="S:1"><p>Two</p></div><script>$RC("B:1","S:1");$RR("B:0","S:0",[])</script>`,
    "One Two",
  ],
  [
    "segments, with a prefix",
    '<p>One <template id="xP:a"></template> three</p>',
    `<div hidden id="xS:a">two</div><script>$RS("xS:a","xP:a")</script>`,
    "One two three",
  ],
  [
    "the external runtime",
    boundary("B:0", "Wait"),
    '<div hidden id="S:0"><p>One</p></div><template data-rci data-bid="B:0" data-sid="S:0"></template>',
    "One",
  ],
  ["a stream that broke off", boundary("B:0", "<p>Wait</p>"), '<div hidden id="S:0"><p>Half</p></div>', "Wait"],
  [
    "a segment that holds its own place",
    '<p><template id="P:0"></template></p>',
    '<div hidden id="S:0">One<template id="P:0"></template></div><script>$RS("S:0","P:0")</script>',
    "One",
  ],
  [
    "slots and their fallbacks",
    `<x-a>${shadow('<style>p{}</style><p><slot name="b"></slot> <slot></slot> <slot name="c">three</slot></p>')}two<span slot="b">One</span><span slot="z">never</span></x-a>`,
    "",
    "One two three",
  ],
  [
    "a slot that is passed on",
    `<x-a>${shadow(`<x-b>${shadow("<p>One <slot></slot></p>")}<slot></slot></x-b>`)}two</x-a>`,
    "",
    "One two",
  ],
  ["srcdoc", '<iframe srcdoc="<p>One</p>"></iframe><iframe hidden srcdoc="never"></iframe>', "", "One"],
  [
    "an accordion",
    '<button aria-expanded="false" aria-controls="p">Why salt?</button><div id="p" style="display:none"><p>For taste.</p></div>',
    "",
    "Why salt? For taste.",
  ],
  [
    "an accordion with no ids",
    '<h2><button aria-expanded="false">Why salt?</button></h2><div hidden><p>For taste.</p></div>',
    "",
    "## Why salt? For taste.",
  ],
  [
    "read more",
    '<div id="p" hidden><p>The rest.</p></div><button aria-expanded="false" aria-controls="p">Read more</button>',
    "",
    "The rest.",
  ],
  [
    "tabs by order",
    '<div><ul role="tablist"><li role="tab">Rye</li><li role="tab">Wheat</li></ul><div><div role="tabpanel"><p>Dark.</p></div><div role="tabpanel" hidden><p>Light.</p></div></div></div>',
    "",
    "**Rye** Dark. **Wheat** Light.",
  ],
  [
    "tabs by link",
    '<ul class="nav"><li><a data-toggle="tab" href="#r">Rye</a></li></ul><div id="r" hidden><p>Dark.</p></div>',
    "",
    "**Rye** Dark.",
  ],
  [
    "a folded list of links",
    '<button aria-expanded="false" aria-controls="p">Send</button><div id="p" hidden><a href="/m">By mail</a></div>',
    "",
    "",
  ],
])("an article reads %s as a person would", async (_, html, after, expected) => {
  expect(await within(html, after)).toBe(expected);
});

test("selectors and links reach streamed rows and shadow roots", () => {
  const page = pageOf(`<main><table><tbody>${boundary("B:0", "<tr><td>Wait</td></tr>")}</tbody></table>
    <x-a>${shadow('<a href="next">On</a>')}<i>unslotted</i></x-a></main>
    <table hidden><tbody id="S:0"><tr><td>Rye</td></tr></tbody></table><script>$RC("B:0","S:0")</script>`);
  expect([page.texts("main td"), page.links(), page.texts("x-a i")]).toEqual([
    ["Rye"],
    ["http://x.test/a/next"],
    ["unslotted"],
  ]);
});
