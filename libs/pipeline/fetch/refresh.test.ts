import { expect, test } from "vitest";
import { refreshToFollow } from "./refresh.ts";

const meta = (content: string) => `<meta content="${content}" http-equiv = 'Refresh'>`;

test.each([
  ["in the body", `<p>Moved</p>${meta("5; url=new?a=1&amp;b=2")}`, {}, "/old/new?a=1&b=2"],
  ["under a base", `<base href="/docs/">${meta("0;start")}`, {}, "/docs/start"],
  ["after one that is invalid", meta("soon") + meta("0;/a") + meta("0;/b"), {}, "/a"],
  ["in a header, before the tag", meta("0;/b"), { refresh: "1;url=/a" }, "/a"],
  ["in a page that is not UTF-8", Buffer.from(`\xe9\xe8\xe0${meta("0;/a")}`, "latin1"), {}, "/a"],
  ["of a slide show", meta("30;/next"), {}, null],
  ["after one of an hour", `<meta http-equiv=refresh content=3600>${meta("0;/a")}`, {}, null],
  ["at the limit", '<meta HTTP-EQUIV="Refresh" content="15;/a">', {}, "/a"],
  ["that reloads", meta("5") + meta("0;/a"), {}, null],
  ["to the page itself", meta("1;page?utm_source=x#top"), {}, null],
  ["to an app", meta("0;url=shop://open"), {}, null],
  ["in a comment", `<!--[if IE]>${meta("0;/a")}<![endif]-->`, {}, null],
  ["in a script", `<script>document.write(\`${meta("0;/a")}\`)</script>`, {}, null],
  ["for clients without scripts", `<body><noscript><p>Off</p>${meta("0;/a")}</noscript>`, {}, null],
  ["in a template", `<template>${meta("0;/a")}</template>`, {}, null],
  ["in plain text", meta("0;/a"), { "content-type": "text/plain" }, null],
  ["of a challenge", meta("0;/a"), { "cf-mitigated": "challenge" }, null],
])("a refresh %s", async (_, html, headers, path) => {
  const answer = { url: "https://a.test/old/page", status: 200, headers, body: Buffer.from(html) };
  expect((await refreshToFollow(answer))?.url ?? null).toBe(path && `https://a.test${path}`);
});
