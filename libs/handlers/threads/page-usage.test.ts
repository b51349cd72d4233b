import { expect, test } from "vitest";
import { parseHtml } from "../../extract/page/parse-html.ts";
import { isReserved } from "../../model/usage.ts";
import { parseRobots } from "../../net/robots/robots.ts";
import { pageUsage } from "./page-usage.ts";

const NO_AI = { "ai-input": false, "ai-train": false };

test.each([
  [{}, "<p>Write noai or tdm-reservation in a tag</p>", undefined],
  [{ "content-signal": "Search=YES,ai-train = no, use=reference" }, "", { search: true, "ai-train": false }],
  [{ "content-usage": "train-ai=n;why=1, ai-use=y, other=n" }, "", { "ai-input": true, "ai-train": false }],
  [{ "content-usage": 'train-ai=y, train-ai, search="n"' }, "", undefined],
  [{ "content-usage": "search=n, Train-AI=n" }, "", undefined],
  [{ "content-usage": "train-ai=y", "creel-robots-usage": "ai-train=no" }, "", { "ai-train": false }],
  [{ "tdm-reservation": "1", "tdm-policy": "/terms" }, "", { tdm: false, "tdm-policy": "https://a.test/terms" }],
  [{ "tdm-reservation": "1", "tdm-policy": "/terms" }, "<meta name=TDM-Reservation content=0>", { tdm: true }],
  [{ "tdm-reservation": "yes" }, "", undefined],
  [{}, '<meta name="robots" content="noimageai, NoAI">', NO_AI],
  [{}, '<!-- <meta name="robots" content="noai"> -->', undefined],
  [{ "x-robots-tag": "otherbot: noai" }, "", undefined],
  [{ "x-robots-tag": "noimageai" }, "", undefined],
  [{ "x-robots-tag": "noimageai", "content-type": "image/png" }, "", NO_AI],
])("the headers %j and the page %j", (headers, html, expected) => {
  for (const metaMarkup of [undefined, parseHtml(html).metaMarkup()]) {
    expect(pageUsage({ url: "https://a.test/p", headers }, Buffer.from(html), "creel", metaMarkup)).toEqual(expected);
  }
});

const ROBOTS = `User-agent: *
Content-Signal: search=yes, ai-train=no # as a rule
Content-Signal: /open/*.txt$ ai-train=yes
Content-Usage: /caf%c3%a9/ ai-use=y, search=n
Content-Usage: /café/\tai-use=n

User-agent: heron
Allow: /
content-usage: train-ai=y`;

test.each([
  ["creel", "/a", { search: true, "ai-train": false }],
  ["creel", "/open/a.txt", { "ai-train": true }],
  ["creel", "/café/a", { search: false, ...NO_AI }],
  ["heron", "/café/a", { "ai-train": true }],
])("robots.txt tells %s of %s", (agent, path, expected) => {
  expect(parseRobots(Buffer.from(ROBOTS), agent).usageOf(`https://a.test${path}`)).toEqual(expected);
});

test("a reservation of mining covers AI, and not search", () => {
  expect(isReserved({ tdm: false, "ai-train": true }, ["ai-train"])).toBe(true);
  expect(isReserved({ tdm: false, ...NO_AI }, ["search"])).toBe(false);
  expect(isReserved(undefined, ["tdm"])).toBe(false);
});
