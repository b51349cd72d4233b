import { expect, test } from "vitest";
import { proxyKey } from "../../model/identity.ts";
import { failed } from "../../model/request.ts";
import { attemptWith } from "./testing/attempts.ts";
import { triage, triageByRobots } from "./triage.ts";

const NOW = Date.parse("2026-01-01T01:00:00Z");
const HOUR = 3_600_000;
const ALLOWED = { allows: () => true, crawlDelayMs: 0 };
const FORBIDDEN = { allows: () => false, crawlDelayMs: 0 };
const DEAD = failed("unreachable", "down");
const stored = (more = {}) => ({
  ...{ status: 200, headers: { "content-type": "text/html" }, sha256: "body", own: false },
  ...{ fetchedAt: "2026-01-01T00:00:00Z", ...more },
});

function planOf(given, rules = ALLOWED) {
  const attempt = attemptWith(given);
  const plan = triage(attempt, NOW) ?? triageByRobots(attempt, rules);
  if (plan.to !== "settle") return plan.to;
  const { next, site } = plan.decision;
  return site?.event ?? `${next.state} ${next.cause ?? "hop"}`;
}

const young = { stored: stored(), details: { reuseMs: HOUR + 1 } };
const unread = (type) => ({ stored: stored({ own: true, sha256: null, headers: { "content-type": type } }) });

test.each([
  ["the run's own", { stored: stored({ own: true }) }, "reuse"],
  ["the run's own, on a blocked domain", { stored: stored({ own: true }), site: { blocked: "no" } }, "reuse"],
  ["another run's", { stored: stored() }, "send"],
  ["younger than reuse allows", young, "reuse"],
  ["just too old", { ...young, details: { reuseMs: HOUR } }, "send"],
  ["young, for a probe", { ...young, probe: "direct" }, "send"],
  ["young, but not of the replayed run", { ...young, site: { offline: true } }, "failed missing"],
  ["without the body that is wanted", unread("text/html"), "send"],
  ["without a body that is not wanted", unread("image/png"), "reuse"],
])("a stored response that is %s", (_, given, expected) => expect(planOf(given)).toBe(expected));

test.each([
  ["is healthy", {}, ALLOWED, "send"],
  ["forbids it", {}, FORBIDDEN, "skipped robots"],
  ["forbids a start URL", { isStart: true }, FORBIDDEN, "failed robots"],
  ["forbids it, and is ignored", { run: { ignoresRobots: true } }, FORBIDDEN, "send"],
  ["has a stale robots.txt", { site: { robotsFresh: false } }, FORBIDDEN, "ask-robots"],
  ["did not resolve last time", {}, null, "ask-robots"],
  ["asks for the longest delay", {}, { ...ALLOWED, crawlDelayMs: HOUR }, "send"],
  ["asks for more", {}, { ...ALLOWED, crawlDelayMs: HOUR + 1 }, "failed refused"],
  ["is blocked by an operator", { site: { blocked: "" } }, ALLOWED, "failed operator"],
  ["is blocked, for a probe", { site: { blocked: "" }, probe: "direct" }, ALLOWED, "skipped operator"],
  ["is dead", { site: { dead: DEAD } }, ALLOWED, "failed unreachable"],
  ["pauses up to the limit", { site: { refusedForMs: HOUR - 5, backoff: { pausedForMs: 5 } } }, ALLOWED, "send"],
  ["pauses past it", { site: { refusedForMs: HOUR, backoff: { pausedForMs: 5 } } }, ALLOWED, "failed refused"],
  ["refused for long, and is not paused", { site: { refusedForMs: 2 * HOUR } }, ALLOWED, "send"],
])("a request whose site %s", (_, given, rules, expected) => expect(planOf(given, rules)).toBe(expected));

test.each([
  ["its asker saw the current one", { details: { data: "edition" } }, "send"],
  ["another run has read it meanwhile", { details: { data: "older" } }, "robots-read"],
  ["it is being redirected", { details: { data: "older" }, hop: {} }, "send"],
  ["the site is dead", { site: { dead: DEAD, robotsFresh: false } }, "send"],
  ["the domain is blocked", { site: { blocked: "no" } }, "dead"],
])("a request for robots.txt where %s", (_, given, expected) => {
  expect(planOf({ kind: "robots", ...given })).toBe(expected);
});

test.each([
  ["was allowed", {}, ALLOWED, "failed missing"],
  ["was forbidden", {}, FORBIDDEN, "skipped robots"],
  ["was forbidden in vain", { run: { ignoresRobots: true } }, FORBIDDEN, "failed missing"],
  ["did not resolve", {}, null, "skipped dns"],
  ["has no known robots.txt", { site: { robotsEdition: null } }, null, "failed missing"],
  ["was past the cap", { run: { replayedCap: "maxPages" }, isStart: true }, ALLOWED, "skipped maxPages"],
  ["was past the time", { run: { replayedCap: "maxSeconds" }, isStart: true }, ALLOWED, "skipped maxSeconds"],
  [
    "had a session id in its key",
    { run: { replaysUnmarkedRun: true }, url: "https://shop.example/;jsessionid=1" },
    ALLOWED,
    "queued hop",
  ],
  ["had the same key in format 1", { run: { replaysUnmarkedRun: true } }, ALLOWED, "failed missing"],
  ["has a key of format 1", { run: { replaysUnmarkedRun: true }, details: { after: {} } }, ALLOWED, "queued hop"],
])("a replay of a missing page that %s", (_, given, rules, expected) => {
  expect(planOf({ ...given, site: { offline: true, ...given.site } }, rules)).toBe(expected);
});

test("a request is sent with its site's Crawl-delay", () => {
  expect(triageByRobots(attemptWith(), { ...ALLOWED, crawlDelayMs: 700 })).toEqual({ to: "send", crawlDelayMs: 700 });
});

test("a sitemap that is skipped makes its run partial", () => {
  expect(triageByRobots(attemptWith({ kind: "sitemap" }), FORBIDDEN).decision.counts).toEqual({ "partial.listing": 1 });
});

test("a site that one request's proxy could not reach is dead for that proxy alone", () => {
  const proxy = { urls: ["http://down.example"] };
  const site = { robotsFresh: false, dead: { ...failed("proxy", "down"), onlyBy: proxyKey(proxy) } };
  const plans = [proxy, { urls: ["http://up.example"] }, undefined].map((own) =>
    planOf({ site, details: { proxy: own } }),
  );
  expect(plans).toEqual(["failed proxy", "ask-robots", "ask-robots"]);
});
