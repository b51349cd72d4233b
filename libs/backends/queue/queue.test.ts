import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { type Service, startRedis } from "../../../test/support/services.ts";
import { ServiceError } from "../../util/errors.ts";
import { BullQueue } from "./bull-queue.ts";
import { MemoryQueue } from "./memory-queue.ts";
import type { Jobs, Queue, Stage } from "./queue.ts";

let redis: Service;
let admin: Redis;
beforeAll(async () => {
  redis = await startRedis();
  admin = new Redis(redis.url);
});
afterAll(() => {
  admin.disconnect();
  return redis.close();
});

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const runs = (count) => Array.from({ length: count }, (_, run) => ({ run }));

describe.each([
  ["MemoryQueue", () => new MemoryQueue()],
  ["BullQueue", () => new BullQueue(redis.url)],
])("%s", (_name, open) => {
  let queue: Queue;
  let errors: unknown[];
  let started: Jobs[Stage][];
  let held: Promise<void>;
  let openGate: () => void;

  beforeEach(async () => {
    await admin.flushdb();
    queue = open();
    errors = [];
    started = [];
    held = new Promise((resolve) => {
      openGate = resolve;
    });
  });
  afterEach(async () => {
    openGate();
    await queue.close();
    expect(errors).toEqual([]);
  });

  function consume({ stage = "parse", ready = async () => {}, work = async (_job) => {} } = {}) {
    return queue.consume(stage, {
      ready,
      work: (job) => {
        started.push(job);
        return work(job);
      },
      onError: (error) => errors.push(error),
    });
  }
  const untilStatus = (status) => until(async () => expect(await queue.status("parse")).toMatchObject(status));
  const untilDrained = () => untilStatus({ waiting: 0, active: 0 });

  test("runs a stage's jobs in order, and no other stage's", async () => {
    await queue.wake("discover", [{ run: -1 }]);
    await queue.wake("parse", []);
    await queue.wake("parse", runs(1200));
    consume();
    await untilDrained();
    expect(started).toEqual(runs(1200));
    expect(await queue.status("discover")).toEqual({ waiting: 1, active: 0, consumers: 0 });
  });

  test("drops a job equal to a waiting one, which keeps its place", async () => {
    const lanes = [0, 1].map((lane) => ({ domain: "[::1]", lane }));
    await queue.wake("fetch", [...lanes, lanes[1]]);
    await queue.wake("fetch", [{ lane: 0, domain: "[::1]" }]);
    expect((await queue.status("fetch")).waiting).toBe(2);
    consume({ stage: "fetch" });
    await until(() => expect(started).toEqual(lanes));
  });

  test("runs a job woken while active once more, after it", async () => {
    consume({ work: () => held });
    await queue.wake("parse", [{ run: 1 }]);
    await untilStatus({ active: 1 });
    await queue.wake("parse", [{ run: 1 }, { run: 1 }]);
    await queue.wake("parse", [{ run: 1 }, { run: 2 }]);
    await until(() => expect(started).toEqual([{ run: 1 }, { run: 2 }]));
    openGate();
    await untilDrained();
    expect(started).toEqual([{ run: 1 }, { run: 2 }, { run: 1 }]);
  });

  test("sends a job that wakes itself to the back, and lets timers run", async () => {
    let timerFired = false;
    let woken = Promise.resolve();
    await queue.wake("parse", runs(3));
    consume({
      ready: () => woken,
      work: (job) => {
        woken = timerFired ? Promise.resolve() : queue.wake("parse", [job]);
        return woken;
      },
    });
    await until(() => expect(started.length).toBeGreaterThan(6));
    timerFired = true;
    await untilDrained();
    expect(started.slice(0, 6)).toEqual([...runs(3), ...runs(3)]);
  });

  test("takes one job for each `ready`, however long it waited for one", async () => {
    let readyCalls = 0;
    consume({ ready: () => (++readyCalls <= 2 ? Promise.resolve() : held), work: () => held });
    await queue.wake("parse", runs(1));
    await untilStatus({ active: 1 });
    await queue.wake("parse", runs(5));
    await untilStatus({ waiting: 3, active: 2 });
    await until(() => expect(readyCalls).toBe(3));
    expect(started).toEqual(runs(2));
  });

  test("shares thousands of active jobs among consumers, each job once", async () => {
    const shares = [0, 0];
    for (const index of shares.keys()) {
      consume({
        work: () => {
          shares[index] += 1;
          return held;
        },
      });
    }
    await untilStatus({ consumers: 2 });
    await queue.wake("parse", runs(2000));
    await untilStatus({ waiting: 0, active: 2000 });
    openGate();
    await untilDrained();
    expect(started.toSorted((a, b) => a.run - b.run)).toEqual(runs(2000));
    expect(Math.min(...shares)).toBeGreaterThan(0);
  });

  test("reports a failed job, does not retry it, and runs it when it is woken again", async () => {
    const failure = new Error("no luck");
    consume({
      work: ({ run }) => {
        if (run === 0) throw failure;
        return Promise.reject(failure);
      },
    });
    for (const total of [2, 4]) {
      await queue.wake("parse", runs(2));
      await untilDrained();
      expect(started).toHaveLength(total);
    }
    expect(errors.splice(0)).toEqual([failure, failure, failure, failure]);
  });

  test("reports a rejected `ready`, and asks again", async () => {
    const failure = new Error("no room");
    await queue.wake("parse", runs(1));
    consume({ ready: vi.fn(async () => {}).mockRejectedValueOnce(failure) });
    await untilDrained();
    expect(errors.splice(0)).toEqual([failure]);
  });

  test("a closing consumer takes nothing more, and waits for the jobs in hand", async () => {
    const consumer = consume({ ready: async () => (started.length > 0 ? held : undefined), work: () => held });
    await queue.wake("parse", runs(1));
    await untilStatus({ active: 1, consumers: 1 });
    const closing = consumer.close();
    await queue.wake("parse", runs(2));
    expect(await Promise.race([closing, sleep(50, "still closing")])).toBe("still closing");
    openGate();
    await closing;
    await untilStatus({ waiting: 2, active: 0, consumers: 0 });
    expect(started).toEqual(runs(1));
  });

  test("a consumer closes although `ready` never resolves", async () => {
    await queue.wake("parse", runs(1));
    const consumer = consume({ ready: () => new Promise(() => {}) });
    await untilStatus({ consumers: 1 });
    await consumer.close();
    await untilStatus({ waiting: 1, active: 0, consumers: 0 });
  });

  test("cannot be used once closed", async () => {
    await queue.check();
    await queue.close();
    await expect(queue.check()).rejects.toThrow(ServiceError);
    await expect(queue.wake("parse", runs(1))).rejects.toThrow(ServiceError);
  });
});
