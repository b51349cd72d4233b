import { expect, test } from "vitest";
import { attemptWith } from "../fetch/testing/attempts.ts";
import { credentialsOf, type LoginAttempt, mayTry } from "./login-attempts.ts";
import { nextMove, type SessionEvidence, type Step } from "./renewal.ts";

const SETTINGS = { hasLogin: true, hasCookies: true, hasExpired: false, keep: false };
const lapsed = { url: "/p/1", reason: "it gives HTTP 401" };
const post = { handler: "in", body: "password=*secret.KEY*", secrets: ["KEY"], after: { session: "login" as const } };

const step = (given: Partial<Step> = {}): Step => ({
  ...{ url: "/login", landedUrl: null, details: post, state: "done", cause: null, reason: null, status: 200 },
  ...given,
});
const ended = (cause: string, given: Partial<Step> = {}) => step({ state: "skipped", cause, reason: cause, ...given });
const lapsing = (isSinceLogin: boolean) =>
  ended("expired", { details: { handler: "", data: { page: 1, isSinceLogin } } });
const served = step({ details: { handler: "", data: { page: 1 } } });
const turnedAway = (page: number) =>
  ended("expired", { details: { handler: "", data: { page }, after: { session: "guest" } } });
const trial = { cause: "expired" };
const failing = (reason: string) => ({ to: "fail", reason: expect.stringContaining(reason) });

test.each<[string, Partial<SessionEvidence>, object]>([
  ["a live session is left alone", {}, { to: "wait" }],
  ["a lapse first lets the old session end", { lapsed }, { to: "drain" }],
  ["a replay never logs in", { lapsed, isReplay: true }, { to: "resume", refuses: "all" }],
  ["no login begins while requests are out", { phase: "draining", isBusy: true }, { to: "wait" }],
  ["then it does", { phase: "draining", tries: 2 }, { to: "logIn" }],
  ["none is made past maxSeconds", { phase: "draining", counts: { outOfTime: 1 } }, { refuses: "all" }],
  ["a fourth login needs proof", { phase: "draining", tries: 3 }, { to: "check" }],
  ["so does one that the attempts forbid", { phase: "draining", mayTryAgain: false }, { to: "check" }],
  ["a login ends", { phase: "login", steps: [step()] }, { to: "finishLogin" }],
  [
    "its landing page may be missing",
    { phase: "login", steps: [ended("status", { status: 404, landedUrl: "/" })] },
    { to: "finishLogin" },
  ],
  ["a refused login is tried again", { phase: "login", steps: [ended("status", { status: 401 })] }, { to: "logIn" }],
  ["but not for ever", { phase: "login", tries: 3, steps: [ended("status")] }, failing("3 times: /login: status")],
  ["nor against robots.txt", { phase: "login", steps: [ended("robots")] }, failing("robots")],
  [
    "nor past a block page, by another proxy",
    { phase: "login", proxies: 2, steps: [ended("blocked", { state: "failed" })] },
    failing("blocked"),
  ],
  [
    "a dead proxy is left",
    { phase: "login", tries: 3, proxies: 5, steps: [ended("proxy", { state: "failed" })] },
    { to: "logIn", switchesProxy: true },
  ],
  [
    "a token that was asked for must come",
    { phase: "login", tries: 3, steps: [step()], settings: { ...SETTINGS, token: {} } },
    failing("no session.token"),
  ],
  ["a login is no crawl", { phase: "login", isBusy: true, steps: Array(51).fill(step()) }, failing('in "start"')],
  ["a page that is back is proof", { phase: "trial", trial: { cause: null } }, { isProved: true }],
  ["an error is none", { phase: "trial", trial: { cause: "status" } }, { isProved: false }],
  ["a page that lapses again is in doubt", { phase: "trial", trial }, { to: "check" }],
  ["it is given up where others are served", { phase: "check", trial, steps: [served] }, { refuses: "trial" }],
  ["one that a guest is not served is proof", { phase: "check", steps: [served, turnedAway(1)] }, { proof: 1 }],
  ["but no other", { phase: "check", steps: [served, turnedAway(2)] }, { refuses: "all", proof: undefined }],
  ["not where they lapse too", { phase: "check", trial, steps: [served, lapsing(false)] }, { to: "logIn" }],
  ["nor where they fail", { phase: "check", tries: 3, lapsed, steps: [ended("timeout")] }, failing("/p/1")],
  ["a page read since the login is proof", { phase: "check", tries: 3, steps: [lapsing(true)] }, { isProved: true }],
  ["one read before is none", { phase: "check", tries: 3, steps: [lapsing(false)] }, failing("does not work")],
  [
    "a browser's cookies cannot be renewed",
    { phase: "check", steps: [lapsing(true)], settings: { ...SETTINGS, hasLogin: false } },
    failing("export session.cookies anew"),
  ],
  ["a few closed pages pass", { counts: { discovered: 40, done: 37, "skipped.login": 3 } }, { to: "wait" }],
  ["many do not", { counts: { discovered: 20, done: 17, "skipped.login": 3 } }, failing("3 page(s)")],
  ["unless the login is proved", { wasProved: true, counts: { discovered: 9, "skipped.login": 9 } }, { to: "wait" }],
  ["a run does not wait for its end", { counts: { discovered: 900, done: 5, "skipped.login": 20 } }, { to: "fail" }],
])("%s", (_, given, move) => {
  const seen: SessionEvidence = {
    ...{ settings: SETTINGS, proxies: 0, isReplay: false, counts: {}, phase: "live", tries: 1, mayTryAgain: true },
    ...{ wasProved: false, hasBearer: false, outcome: null, isBusy: false, steps: [], lapsed: null, trial: null },
    ...given,
  };
  expect(nextMove(seen)).toMatchObject(move);
});

const attempts = (count: number, given: Partial<LoginAttempt> = {}): LoginAttempt[] =>
  Array(count).fill({ credentials: "a", run: 1, accepted: false, isPending: false, ...given });

test.each([
  ["a run's third", attempts(2, { run: 2 }), "yes"],
  ["its fourth, however they looked", attempts(3, { run: 2, accepted: true }), "no"],
  ["the next run's first", attempts(3), "yes"],
  ["and its second", [...attempts(3), ...attempts(1, { run: 2 })], "no"],
  ["a new password", attempts(4, { credentials: "b" }), "yes"],
  ["after runs that were let in", attempts(9, { accepted: true }), "yes"],
  ["beside runs that are logging in", attempts(4, { isPending: true }), "wait"],
])("sending credentials: %s", (_, earlier, answer) => expect(mayTry(earlier, 2, "a")).toBe(answer));

test("credentials are known by their values, whatever a form adds to them", () => {
  const of = (body: string, KEY: string) => credentialsOf(attemptWith({ details: { ...post, body } }), { KEY });
  expect(of(`csrf=1&${post.body}`, "one")).toBe(of(`csrf=2&${post.body}`, "one"));
  expect(of(post.body, "one")).not.toBe(of(post.body, "two"));
  expect(of("password=one", "")).not.toBe(of("password=two", ""));
  expect(credentialsOf(attemptWith({ details: { after: { session: "login" } } }), {})).toBeNull();
});
