import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { Redis } from "ioredis";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Service, startRedis } from "../../../test/support/services.ts";
import { ServiceError } from "../../util/errors.ts";
import { needsSent, SLOT_LEASE_MS } from "./buckets.ts";
import { MemoryBuckets } from "./memory-buckets.ts";
import { RedisBuckets, readBucketScript } from "./redis-buckets.ts";

const UNRESTRAINED = { delayMs: 0, pausedForMs: 0, refusals: 0 };
const GRANTED = { outcome: "granted" };
const MISSING = { outcome: "missing" };
const waitOn = (on, waitMs) => ({ outcome: "wait", on, waitMs });
const paceOf = (intervalMs, concurrency = 1, adaptive = false) => ({ intervalMs, concurrency, adaptive });
const answered = (kind, latencyMs = 0) => ({ kind, sentAgoMs: latencyMs, latencyMs });
const refused = (retryAfterMs = null, sentAgoMs = 0) => ({ kind: "refused", sentAgoMs, latencyMs: 0, retryAfterMs });

let redis: Service;
let admin: Redis;
let nowMs = Date.UTC(2030, 0, 1);
let nextId = 0;
const sides = {};

beforeAll(async () => {
  redis = await startRedis();
  admin = new Redis(redis.url).on("error", () => {});
  // The real script in a real Redis, reading the time from a key that the tests set.
  const script = readBucketScript().replace('redis.call("TIME")', '{ 0, redis.call("GET", "clock") }');
  sides.RedisBuckets = new RedisBuckets(redis.url, script);
  sides.MemoryBuckets = new MemoryBuckets(() => nowMs);
});
beforeEach(() => admin.set("clock", nowMs * 1000));
afterAll(async () => {
  admin.disconnect();
  await sides.RedisBuckets.close();
  await redis.close();
});

async function advance(ms) {
  nowMs += ms;
  if (ms > 0) await admin.set("clock", nowMs * 1000);
}

/** A new domain, whose slots are known by short names. */
function newDomain(buckets, rateLimit) {
  const domain = `site-${nextId++}.test`;
  const slot = (name) => ({ domain, id: `${domain}/${name}` });
  return {
    domain,
    restore: (backoff = UNRESTRAINED, untouched = true) => buckets.restore(domain, backoff, untouched),
    take: (name, otherRateLimit = rateLimit) => buckets.take(slot(name), otherRateLimit),
    sent: (name) => buckets.sent(slot(name), rateLimit),
    renew: (...names) => buckets.renew(names.map(slot)),
    release: (name, answer, otherRateLimit = rateLimit) => buckets.release(slot(name), otherRateLimit, answer),
  };
}

/** Waits for a token, then answers its request. */
async function request(site, answer) {
  let take = await site.take("only");
  if (take.outcome === "wait") {
    await advance(take.waitMs);
    take = await site.take("only");
  }
  expect(take).toEqual(GRANTED);
  await advance(answer.sentAgoMs ?? 0);
  return site.release("only", answer);
}

const check = (property) => fc.assert(property, { seed: 1, numRuns: 25 });
const upTo = (max) => fc.integer({ min: 0, max });
const rateLimits = fc.record({
  intervalMs: fc.constantFrom(0.01, 2, 9, 10, 100, 1000 / 3, 1000, 30_000),
  concurrency: fc.integer({ min: 1, max: 4 }),
  adaptive: fc.boolean(),
});

describe.each(["MemoryBuckets", "RedisBuckets"])("%s", (side) => {
  async function open(rateLimit, backoff = UNRESTRAINED, untouched = true) {
    const site = newDomain(sides[side], rateLimit);
    await site.restore(backoff, untouched);
    return site;
  }

  describe("tokens and slots", () => {
    test("saves up no burst, and applies a stricter rate at once", async () => {
      const site = await open(paceOf(100));
      await advance(5000);
      await request(site, answered("healthy"));
      expect(await site.take("b")).toEqual(waitOn("token", 100));
      await advance(100);
      expect(await site.take("b", paceOf(1000))).toEqual(waitOn("token", 900));
      expect(await site.take("b")).toEqual(GRANTED);
    });

    test("lends a page 20 calls at once, which later requests pay for, and none in a pause", async () => {
      const rateLimit = paceOf(1000);
      const site = await open(rateLimit);
      const slot = (credit) => ({ domain: site.domain, id: `${site.domain}/${credit}`, credit });
      const take = (credit) => sides[side].take(slot(credit), rateLimit);
      await request(site, answered("healthy"));
      for (let call = 0; call < 20; call++) expect(await take("call")).toEqual(GRANTED);
      expect([await take("call"), await take("document")]).toEqual([waitOn("token", 1000), waitOn("token", 1000)]);
      expect(await site.take("page")).toEqual(waitOn("token", 21_000));
      await advance(1000);
      expect(await take("call")).toEqual(GRANTED);
      await sides[side].release(slot("call"), rateLimit, answered("healthy"));
      expect(await take("document")).toEqual(GRANTED);
      await sides[side].release(slot("document"), rateLimit, answered("healthy"));
      expect(await site.take("page")).toEqual(waitOn("token", 22_000));
      await advance(22_000);
      await sides[side].release(slot("call"), rateLimit, refused(10_000));
      expect([await take("call"), await site.take("page")]).toEqual([waitOn("pause", 10_000), waitOn("pause", 10_000)]);
    });

    test("grants nothing more until a request is written, and counts from then", async () => {
      const site = await open(paceOf(100, 2));
      await site.take("a");
      await advance(250);
      expect(await site.take("b")).toEqual(waitOn("token", 10));
      await site.sent("a");
      expect(await site.take("b")).toEqual(waitOn("token", 100));
      await advance(100);
      expect(await site.take("b")).toEqual(GRANTED);
      await site.sent("b");
      await advance(100);
      expect(await site.take("c")).toEqual(waitOn("slot", 10));
    });

    test("does not wait for a `sent` that a fast rate with a learned delay never calls", async () => {
      const site = await open(paceOf(1, 4), { ...UNRESTRAINED, delayMs: 50 });
      await site.take("a");
      expect(await site.take("b")).toEqual(waitOn("token", 50));
      await advance(50);
      expect(await site.take("b")).toEqual(GRANTED);
    });

    test.each([
      [{ kind: "unused" }, 200],
      [{ kind: "silent", sentAgoMs: 300 }, 700],
      [{ kind: "silent", sentAgoMs: 5000 }, 200],
      [{ kind: "error", sentAgoMs: 300, latencyMs: 20 }, 720],
      [{ kind: "healthy", sentAgoMs: 300, latencyMs: 300 }, 750],
    ])("after %j, 800 ms into an interval of 1000, waits %i ms", async (answer, waitMs) => {
      const site = await open(paceOf(1000));
      await site.take("a");
      await advance(800);
      await site.release("a", answer);
      expect(await site.take("b")).toEqual(waitOn("token", waitMs));
    });

    test("allows for a late read only by the latency above the site's least", async () => {
      const site = await open(paceOf(100));
      const waits = [];
      for (const latencyMs of [30, 30, 45, 20, 90]) {
        await request(site, answered("healthy", latencyMs));
        waits.push(latencyMs + (await site.take("b")).waitMs);
      }
      expect(waits).toEqual([130, 100, 115, 100, 150]);
    });

    test("reaches a high rate for a taker that comes every 10 ms", async () => {
      const site = await open(paceOf(0.1, 1000));
      const grants = [];
      for (let round = 0; round < 3; round++) {
        const takes = await Promise.all(Array.from({ length: 150 }, () => site.take(nextId++)));
        grants.push(takes.filter(({ outcome }) => outcome === "granted").length);
        await advance(10);
      }
      expect(grants).toEqual([101, 100, 100]);
    });

    test("keeps a renewed slot, and counts a dead one as sent at the end of its lease", async () => {
      const site = await open(paceOf(1000));
      await site.take("a");
      await advance(SLOT_LEASE_MS - 1);
      await site.renew("a");
      await advance(SLOT_LEASE_MS - 1);
      expect(await site.take("b")).toEqual(waitOn("slot", 100));
      await advance(301);
      expect(await site.take("b")).toEqual(waitOn("token", 700));
      await advance(700);
      expect(await site.take("b")).toEqual(GRANTED);
    });

    test("never renews a slot that was released, in either order", async () => {
      const site = await open(paceOf(1));
      await site.take("a");
      await Promise.all([site.release("a", { kind: "unused" }), site.renew("a")]);
      expect(await site.take("b")).toEqual(GRANTED);
      await Promise.all([site.renew("b"), site.release("b", { kind: "unused" })]);
      expect(await site.take("c")).toEqual(GRANTED);
    });

    test("the site sees no more than the rate, the concurrency and its pauses allow", () => {
      const step = fc.record({
        lane: upTo(5),
        tenthsOfInterval: fc.oneof(fc.constant(0), upTo(12)),
        retryAfterMs: fc.option(upTo(200), { freq: 2 }),
        kind: fc.constantFrom("healthy", "healthy", "healthy", "error", "silent", "refused"),
      });
      const steps = fc.array(step, { minLength: 80, maxLength: 80 });
      return check(
        fc.asyncProperty(rateLimits, steps, async (rateLimit, steps) => {
          const site = await open(rateLimit);
          const inFlight = new Map();
          const siteLog = [];
          let pausedUntil = 0;
          for (const { lane, tenthsOfInterval, kind, retryAfterMs } of steps) {
            await advance(Math.min(Math.floor((rateLimit.intervalMs * tenthsOfInterval) / 10), SLOT_LEASE_MS - 1));
            await site.renew(...inFlight.keys());
            if (!inFlight.has(lane)) {
              if ((await site.take(lane)).outcome !== "granted") continue;
              expect(nowMs).toBeGreaterThanOrEqual(pausedUntil);
              expect(inFlight.size).toBeLessThan(rateLimit.concurrency);
              // At a fast rate nothing is promised of the time between a grant and its write.
              inFlight.set(lane, rateLimit.intervalMs < 10 ? nowMs : "connecting");
              if (rateLimit.intervalMs < 10) siteLog.push(nowMs);
            } else if (inFlight.get(lane) === "connecting") {
              inFlight.set(lane, nowMs);
              siteLog.push(nowMs);
              if (needsSent(rateLimit)) await site.sent(lane);
            } else {
              await site.release(lane, { ...answered(kind, nowMs - inFlight.get(lane)), retryAfterMs });
              inFlight.delete(lane);
              if (kind === "refused") pausedUntil = Math.max(pausedUntil, nowMs + (retryAfterMs ?? 1000));
            }
          }
          const aheadMs = rateLimit.intervalMs < 10 ? 10 : 0;
          const mostOver = siteLog.flatMap((from, first) =>
            siteLog.slice(first).map((to, others) => others - (to - from + aheadMs) / rateLimit.intervalMs),
          );
          expect(siteLog.length).toBeGreaterThan(0);
          expect(Math.max(...mostOver)).toBeLessThanOrEqual(0);
        }),
      );
    });
  });

  describe("refusals", () => {
    test("each doubles the delay and the pause up to their caps, and each healthy answer wins back a tenth", () =>
      check(
        fc.asyncProperty(fc.integer({ min: 1, max: 6000 }), upTo(8), fc.boolean(), async (interval, more, adaptive) => {
          const site = await open(paceOf(interval, 1, adaptive));
          let delayMs = interval;
          for (let refusals = 1; refusals <= 1 + more; refusals++) {
            delayMs = Math.min(2 * delayMs, Math.max(10_000, 4 * interval));
            const pausedForMs = Math.min(1000 * 2 ** (refusals - 1), 60_000);
            expect(await request(site, refused())).toEqual({ delayMs, pausedForMs, refusals });
            expect(await site.take("b")).toEqual(waitOn("pause", Math.max(pausedForMs, delayMs)));
          }
          expect((await request(site, answered("error"))).delayMs).toBe(delayMs);
          expect((await request(site, { kind: "silent", sentAgoMs: 0 })).delayMs).toBe(delayMs);
          while (delayMs > 0) {
            const backoff = await request(site, answered("healthy"));
            const expected = delayMs * 0.9 > interval ? delayMs * 0.9 : 0;
            expect(backoff).toEqual({ ...UNRESTRAINED, delayMs: expect.closeTo(expected, 2) });
            delayMs = backoff.delayMs;
          }
        }),
      ));

    test("requests in flight together double the delay once, and only lengthen the pause", () =>
      check(
        fc.asyncProperty(fc.array(fc.option(upTo(3000)), { minLength: 2 }), async (retryAfters) => {
          const site = await open(paceOf(100, 10));
          const sentAt = nowMs - 1;
          let pausedUntil = 0;
          for (const [lane, retryAfterMs] of retryAfters.entries()) {
            pausedUntil = Math.max(pausedUntil, nowMs + (retryAfterMs ?? 1000));
            const backoff = await site.release(lane, refused(retryAfterMs, nowMs - sentAt));
            expect(backoff).toEqual({ delayMs: 200, pausedForMs: pausedUntil - nowMs, refusals: 1 });
            await advance(300);
          }
          expect((await site.release("last", answered("healthy", nowMs - sentAt))).refusals).toBe(1);
        }),
      ));

    test("an endless Retry-After is a very long pause", async () => {
      const site = await open(paceOf(100));
      await request(site, refused(Number.POSITIVE_INFINITY));
      expect(await site.take("b")).toEqual(waitOn("pause", 365 * 24 * 3600 * 1000));
    });
  });

  test("an adaptive delay rises at once, falls by halves, and is never lowered by an error or a refusal", async () => {
    const site = await open(paceOf(100, 2, true));
    const delayAfter = async (answer) => (await request(site, answer)).delayMs;
    expect(await delayAfter(answered("healthy", 150))).toBe(0);
    expect(await delayAfter(answered("healthy", 800))).toBe(400);
    expect(await delayAfter(answered("error", 0))).toBe(400);
    expect(await delayAfter(answered("error", 1000))).toBe(500);
    expect(await delayAfter(answered("healthy", 200))).toBe(300);
    expect(await delayAfter(answered("healthy", 0))).toBe(150);
    expect(await delayAfter(answered("healthy", 0))).toBe(0);
    expect(await delayAfter(answered("healthy", 200_000))).toBe(60_000);
    expect(await delayAfter(refused())).toBe(60_000);
    expect(await delayAfter(answered("healthy", 0))).toBe(54_000);
  });

  describe("a missing bucket", () => {
    test("is restored empty, with its back-off, and only once", async () => {
      const site = newDomain(sides[side], paceOf(100));
      expect(await site.take("a")).toEqual(MISSING);
      await site.restore({ delayMs: 800, pausedForMs: 300, refusals: 2 }, false);
      await site.restore({ delayMs: 9000, pausedForMs: 9000, refusals: 9 }, false);
      await advance(300);
      expect(await site.take("a")).toEqual(waitOn("token", 500));
      expect(await request(site, refused())).toEqual({ delayMs: 1600, pausedForMs: 4000, refusals: 3 });
    });

    test.each([
      [0, 5000],
      [9000, 9000],
    ])("keeps the longer of a refusal's pause and the ledger's %i ms", async (pausedForMs, waitMs) => {
      const site = newDomain(sides[side], paceOf(100));
      expect(await site.release("a", refused(5000))).toEqual({ delayMs: 200, pausedForMs: 5000, refusals: 1 });
      expect(await site.take("b")).toEqual(MISSING);
      await site.restore({ ...UNRESTRAINED, pausedForMs }, false);
      expect(await site.take("b")).toEqual(waitOn("pause", waitMs));
    });
  });
});

test("both sides give the same answers to any calls", () => {
  const lane = upTo(3);
  const ms = fc.double({ min: 0, max: 3000, noNaN: true }).map(Math.abs);
  const duration = fc.oneof(ms, upTo(3000), upTo(20));
  const kind = fc.constantFrom("unused", "silent", "healthy", "error", "refused");
  const answer = fc.record({ kind, sentAgoMs: duration, latencyMs: duration, retryAfterMs: fc.option(duration) });
  const backoff = fc.record({ delayMs: duration, pausedForMs: duration, refusals: upTo(3) });
  const otherRateLimit = fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, rateLimits);
  const call = fc.oneof(
    { arbitrary: fc.tuple(fc.constant("take"), lane, otherRateLimit), weight: 4 },
    { arbitrary: fc.tuple(fc.constant("release"), lane, answer, otherRateLimit), weight: 2 },
    fc.tuple(fc.constantFrom("sent", "renew"), lane),
    fc.tuple(fc.constant("restore"), backoff, fc.boolean()),
  );
  const calls = fc.array(fc.tuple(fc.oneof(upTo(3), upTo(300), upTo(7000)), call), { minLength: 150, maxLength: 150 });
  return check(
    fc.asyncProperty(rateLimits, calls, async (rateLimit, calls) => {
      const [inMemory, inRedis] = [sides.MemoryBuckets, sides.RedisBuckets].map((side) => newDomain(side, rateLimit));
      for (const [afterMs, [method, ...args]] of calls) {
        await advance(afterMs);
        expect(await inRedis[method](...args)).toEqual(await inMemory[method](...args));
      }
    }),
  );
});

test("an idle bucket is forgotten ten minutes after its pause or interval", async () => {
  const hourMs = 3_600_000;
  for (const [rateLimit, pausedForMs] of [
    [paceOf(100), hourMs],
    [paceOf(hourMs), 0],
  ]) {
    const sites = [sides.RedisBuckets, sides.MemoryBuckets, sides.MemoryBuckets].map((side) =>
      newDomain(side, rateLimit),
    );
    for (const site of sites) {
      await site.restore({ ...UNRESTRAINED, pausedForMs }, false);
      expect(await site.take("a")).toMatchObject({ waitMs: hourMs });
    }
    const [inRedis, kept, forgotten] = sites;
    expect((await admin.ttl(`creel:bucket:${inRedis.domain}`)) / 60).toBeCloseTo(70, 0);
    await advance(hourMs + 9 * 60_000);
    expect(await kept.take("a")).toEqual(GRANTED);
    await advance(2 * 60_000);
    expect(await forgotten.take("a")).toEqual(MISSING);
  }
});

describe("RedisBuckets on Redis's own clock", () => {
  function connect() {
    const buckets = new RedisBuckets(redis.url);
    onTestFinished(() => buckets.close());
    return buckets;
  }

  test("several clients share one rate", async () => {
    const rateLimit = paceOf(20, 3);
    const domain = "shared.test";
    const startedAt = performance.now();
    const fetchFive = async (buckets) => {
      await buckets.restore(domain, UNRESTRAINED, true);
      for (let left = 5; left > 0; ) {
        const slot = { domain, id: String(nextId++) };
        const take = await buckets.take(slot, rateLimit);
        if (take.outcome === "wait") await sleep(take.waitMs);
        else left -= 1;
        if (take.outcome === "granted") await buckets.release(slot, rateLimit, answered("healthy"));
      }
    };
    await Promise.all([connect(), connect(), connect()].map(fetchFive));
    expect(performance.now() - startedAt).toBeGreaterThanOrEqual(14 * rateLimit.intervalMs);
  });

  test("a renewal puts a slot back after a flush, and every key expires", async () => {
    const site = newDomain(connect(), paceOf(1));
    await site.restore();
    await site.take("a");
    await admin.flushdb();
    expect(await site.take("b")).toEqual(MISSING);
    await site.restore();
    await site.renew("a");
    expect(await site.take("b")).toMatchObject({ on: "slot" });
    const ttls = await Promise.all((await admin.keys("*")).map((key) => admin.ttl(key)));
    expect(ttls.map((seconds) => seconds > 0)).toEqual([true, true]);
  });

  test("grants nothing while Redis is down, and finds the bucket missing after it", async () => {
    const buckets = connect();
    const site = newDomain(buckets, paceOf(1));
    await site.restore();
    await redis.stop();
    const calls = [site.take("a"), site.restore(), site.release("b", refused()), site.renew("c"), buckets.check()];
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(ServiceError)));
    await redis.start();
    await vi.waitFor(() => buckets.check(), { timeout: 30_000 });
    expect(await site.take("a")).toEqual(MISSING);
  });
});
