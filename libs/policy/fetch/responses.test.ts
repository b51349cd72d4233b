import { expect, test } from "vitest";
import { REFRESHES_TO } from "../../model/refresh.ts";
import { afterResponse, afterRobots, revalidatedHeaders } from "./responses.ts";
import { attemptWith } from "./testing/attempts.ts";

const typed = (type, status = 200) => ({ status, headers: { "content-type": type } });
const redirect = (location) => ({ status: 302, headers: { location } });
const FETCHED = { "network.fetched": 1 };

test.each([
  ["HTML", {}, typed("text/html"), "fetched", FETCHED],
  ["an image", {}, typed("image/png"), "skipped", FETCHED],
  ["an image that is accepted", { details: { accept: ["image/*"] } }, typed("image/png"), "fetched", FETCHED],
  ["an image as a start URL", { isStart: true }, typed("image/png"), "fetched", FETCHED],
  ["an image as a download", { kind: "download" }, typed("image/png"), "fetched", FETCHED],
  ["a 404 of any type", {}, typed("image/png", 404), "fetched", FETCHED],
  ["a redirect", {}, redirect("/q"), "queued", { "network.redirects": 1 }],
  ["a sitemap's dead end", { kind: "sitemap" }, redirect("data:,"), "skipped", { ...FETCHED, "partial.listing": 1 }],
])("after %s", (_, given, head, state, counts) => {
  const decision = afterResponse(attemptWith(given), head, "fetched", false);
  expect([decision.next.state, decision.counts]).toEqual([state, counts]);
});

test.each([
  ["a listed redirect to the login", redirect("/login?next=/p/1"), true, "expired"],
  ["any other listed redirect", redirect("/q"), true, undefined],
  [
    "a notice that refreshes to the login",
    { status: 200, headers: { [REFRESHES_TO]: "3;url=/login" } },
    false,
    "expired",
  ],
])("in a session, %s", (_, head, hasExpired, cause) => {
  const attempt = attemptWith({
    details: { statuses: [302] },
    settings: { session: { hasLogin: true, hasExpired } },
    site: { session: { loginUrls: ["https://shop.example/login"] } },
  });
  const { next } = afterResponse(attempt, head, "fetched", false);
  expect([next.state, next.cause]).toEqual([cause ? "skipped" : "fetched", cause]);
});

const RULES = Buffer.from("Crawl-delay: 7");
const read = (body, crawlDelayMs) => ({ next: { state: "done" }, site: { event: "robots-read", body, crawlDelayMs } });
const NO_RULES = read(Buffer.alloc(0), 0);
const ignored = { run: { ignoresRobots: true } };

test.each([
  ["200", {}, typed("text/plain"), read(RULES, 7000)],
  ["200, and is ignored", ignored, typed("text/plain"), read(RULES, 0)],
  ...[401, 403, 404].map((status) => [status, {}, typed("text/plain", status), NO_RULES]),
  ["a redirect to another host", {}, redirect("https://cdn.example/robots.txt"), { next: { state: "queued" } }],
  ["too many redirects", { hop: { trail: ["a", "b", "c"] } }, redirect("/again"), NO_RULES],
  ["500", {}, typed("text/plain", 500), { next: { state: "waiting", attempts: 1 } }],
  ["500 for the last time", { attempts: 2 }, typed("text/plain", 500), { site: { event: "dead" } }],
  ["500, and is ignored", ignored, typed("text/plain", 500), read(undefined, 0)],
])("robots.txt gives %s", (_, given, head, expected) => {
  const crawlDelayOf = (body) => (body.length > 0 ? 7000 : 0);
  expect(afterRobots(attemptWith({ kind: "robots", ...given }), head, RULES, crawlDelayOf)).toMatchObject(expected);
});

test("a 304 renews every header but those that describe the body", () => {
  const stored = { etag: "1", "content-type": "text/html", server: "a" };
  const renewed = { etag: "2", "content-signal": "ai-train=no", "content-usage": "search=n" };
  const fresh = { ...renewed, "content-type": "text/plain", "content-length": "0" };
  expect(revalidatedHeaders(stored, fresh)).toEqual({ ...stored, ...renewed });
});
