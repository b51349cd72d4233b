import { expect, test } from "vitest";
import { afterErrorStatus, afterFault } from "./retries.ts";
import { attemptWith } from "./testing/attempts.ts";

const waits = (waitMs, attempts) => ({ next: { state: "waiting", waitMs, attempts } });
const ends = (state, cause, words = "") => ({ next: { state, cause, reason: expect.stringContaining(words) } });
const dead = (cause) => ({ next: { state: "done" }, site: { event: "dead", ending: { cause } } });

const ERROR = { answer: { kind: "error" }, backoff: null, isChallenge: false, isBrokenPage: false };
const refused = (retryAfterMs = null, more = {}) => ({
  ...{ ...ERROR, answer: { kind: "refused", retryAfterMs }, backoff: { pausedForMs: 4000, delayMs: 0 } },
  ...more,
});
const brokenPage = (retryAfterMs) => refused(retryAfterMs, { isBrokenPage: true });

test.each([
  ["a 500", {}, 500, ERROR, { ...waits(1000, 1), counts: { "network.retries": 1 } }],
  ["a 408, with the least jitter", { jitter: 0 }, 408, ERROR, waits(500, 1)],
  ["a second 502", { attempts: 1 }, 502, ERROR, waits(2000, 2)],
  ["a tenth 500", { attempts: 9, settings: { retries: 20 } }, 500, ERROR, waits(60_000, 10)],
  ["a 429", { attempts: 2 }, 429, refused(), { ...waits(5500, 2), counts: { "network.refusals": 1 } }],
  ["a 429 of a slow domain", { site: { rateLimit: { intervalMs: 9000 } } }, 429, refused(), waits(10_500, 0)],
  ["a 429 for this page alone", { singledOut: true }, 429, refused(), waits(5500, 1)],
  ["a 429 past the limit", { site: { refusedForMs: 3_600_000 } }, 429, refused(), ends("failed", "refused")],
  ["a broken page's first 503", {}, 503, brokenPage(null), waits(1500, 0)],
  ["its later one, with Retry-After", { singledOut: true }, 503, brokenPage(60_000), waits(60_000, 1)],
  ["a 429 for robots.txt", { kind: "robots" }, 429, refused(), waits(0, 0)],
  ["a 503 for robots.txt, with Retry-After", { kind: "robots" }, 503, refused(1000), waits(0, 0)],
  ["a bare 503 for robots.txt", { kind: "robots" }, 503, refused(), waits(1000, 1)],
])("after %s", (_, given, status, reception, expected) => {
  expect(afterErrorStatus(attemptWith(given), status, reception)).toMatchObject(expected);
});

test.each([
  ["a 200", {}, 200, { ...ERROR, answer: { kind: "healthy" } }],
  ["a 403", {}, 403, ERROR],
  ["a 500 with no retry left", { attempts: 2 }, 500, ERROR],
  ["a 500 for robots.txt", { kind: "robots" }, 500, ERROR],
  ["a block page with 503", {}, 503, { ...ERROR, isChallenge: true }],
  ["a block page with 429", {}, 429, refused(null, { isChallenge: true })],
  ["a page's own 429 with no retry left", { singledOut: true, attempts: 2 }, 429, refused()],
  ["a broken page that asks for over a minute", {}, 503, brokenPage(60_001)],
])("%s stands", (_, given, status, reception) => {
  expect(afterErrorStatus(attemptWith(given), status, reception)).toBeNull();
});

const alive = { site: { wasAlive: true } };

test.each([
  ["dns", {}, ends("skipped", "dns", "shop.example does not resolve")],
  ["dns", { isStart: true }, ends("failed", "dns")],
  ["dns", alive, waits(1000, 1)],
  ["too-large", {}, ends("failed", "too-large", "(limits.maxBytes)")],
  ["too-large", { kind: "download" }, ends("failed", "too-large", "(limits.maxDownloadBytes)")],
  ["too-large", { kind: "feed" }, ends("failed", "too-large", "(limits.maxSitemapBytes)")],
  ...["address", "certificate", "invalid", "middleware"].map((kind) => [kind, {}, ends("failed", kind)]),
  ...["connect", "proxy", "timeout", "broken", "render"].map((kind) => [kind, {}, waits(1000, 1)]),
  ["broken", { attempts: 2 }, ends("failed", "broken", "after 3 attempt(s)")],
  ["broken", { attempts: 2, probe: "direct" }, ends("skipped", "broken")],
  ["timeout", { attempts: 2 }, ends("failed", "timeout", "limits.timeoutSeconds is 300")],
  ["timeout", { attempts: 2, kind: "download" }, ends("failed", "timeout", "limits.downloadSeconds is 900")],
  ["certificate", { kind: "robots" }, dead("certificate")],
  ["connect", { kind: "robots", attempts: 2 }, dead("unreachable")],
  ["connect", { kind: "robots", attempts: 4, ...alive }, waits(16_000, 5)],
  ["connect", { kind: "robots", attempts: 5, ...alive }, dead("unreachable")],
])("after a fault of the kind %s, with %j", (kind, given, expected) => {
  expect(afterFault(attemptWith(given), { kind, reason: "why", isEndless: false })).toMatchObject(expected);
});

test("a body that never ends is not asked for again", () => {
  const fault = { kind: "timeout", reason: "why", isEndless: true };
  expect(afterFault(attemptWith(), fault)).toMatchObject(ends("failed", "timeout", "after 1 attempt(s)"));
});
