import { spawn } from "node:child_process";
import { once } from "node:events";
import { Redis } from "ioredis";
import { test as baseTest, describe, expect, vi } from "vitest";
import { OWNS_REDIS } from "../../../infra/services/named-server.ts";
import { tellRedis } from "../../../infra/services/redis.ts";
import { startRelay } from "../../../infra/services/relay.ts";
import { startRedis } from "../../../test/support/services.ts";
import { ServiceError } from "../../util/errors.ts";
import { RedisBuckets } from "../rate-limits/redis-buckets.ts";
import { BullQueue } from "./bull-queue.ts";

/** Holds every job that it takes. At the end of its input it lets them go and closes the queue, but calls no exit. */
const HOLDING_CONSUMER = `
  import { BullQueue } from ${JSON.stringify(new URL("bull-queue.ts", import.meta.url).href)};
  const queue = new BullQueue(process.argv[1]);
  const inputEnded = new Promise((resolve) => process.stdin.resume().on("end", resolve));
  queue.consume("parse", { ready: async () => {}, work: () => inputEnded, onError: () => {} });
  await inputEnded;
  await queue.close();
`;

const until = (check) => vi.waitFor(check, { timeout: 150_000, interval: 100 });
const jobs = (...runs) => runs.map((run) => ({ run }));

/** A Redis of the test's own, a queue on it, and consumers here or in other processes. */
async function openFleet() {
  const redis = await startRedis();
  const queue = new BullQueue(redis.url);
  const admin = new Redis(redis.url, { lazyConnect: true }).on("error", () => {});
  const children = [];
  let letJobsEnd: () => void;
  const jobsMayEnd = new Promise<void>((resolve) => {
    letJobsEnd = resolve;
  });
  const fleet = {
    redis,
    queue,
    admin,
    letJobsEnd,
    started: [],
    errors: [],
    consume: () =>
      queue.consume("parse", {
        ready: async () => {},
        work: ({ run }) => {
          fleet.started.push(run);
          return jobsMayEnd;
        },
        onError: (error) => fleet.errors.push(error),
      }),
    spawnConsumer() {
      const child = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", HOLDING_CONSUMER, redis.url]);
      children.push(child);
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
      const ended = once(child, "close");
      return Object.assign(child, {
        async shutDown() {
          child.stdin.end();
          const [code] = await ended;
          return { code, output };
        },
      });
    },
    untilStatus: (status) => until(async () => expect(await queue.status("parse")).toMatchObject(status)),
    untilStarted: (runs) => until(() => expect(fleet.started.toSorted()).toEqual(runs)),
    async close() {
      for (const child of children) child.kill("SIGKILL");
      letJobsEnd();
      await queue.close();
      admin.disconnect();
      await redis.close();
    },
  };
  return fleet;
}

const test = baseTest.extend({
  fleet: async ({ task: _ }, use) => {
    const fleet = await openFleet();
    await use(fleet);
    await fleet.close();
  },
});

const WIPES = {
  flushed: ({ admin }) => admin.flushdb(),
  "restarted empty": async ({ redis }) => {
    await redis.stop();
    await redis.start();
  },
};

describe.concurrent("BullQueue", () => {
  test.for(["SIGKILL", "SIGSTOP"])("runs elsewhere the jobs of a consumer hit by %s", async (signal, { fleet }) => {
    const child = fleet.spawnConsumer();
    await fleet.queue.wake("parse", jobs(1, 2, 3));
    await fleet.untilStatus({ active: 3 });
    await fleet.queue.wake("parse", jobs(2));
    child.kill(signal);
    await fleet.queue.wake("parse", jobs(3));
    fleet.consume();
    await fleet.untilStarted([1, 2, 3]);

    // The first holder comes back, and must not be able to finish what is no longer its own.
    if (signal === "SIGSTOP") {
      const shutDown = child.shutDown();
      child.kill("SIGCONT");
      expect(await shutDown).toEqual({ code: 0, output: "" });
    }
    await fleet.untilStatus({ waiting: 0, active: 3, consumers: 1 });
    fleet.letJobsEnd();
    await fleet.untilStarted([1, 2, 2, 3, 3]);
    await fleet.untilStatus({ waiting: 0, active: 0 });
    await fleet.queue.wake("parse", jobs(1, 2, 3));
    await fleet.untilStarted([1, 1, 2, 2, 2, 3, 3, 3]);
    expect(fleet.errors).toEqual([]);
  });

  test("renews the lock of a job that takes long", async ({ fleet }) => {
    fleet.consume();
    await fleet.queue.wake("parse", jobs(1));
    await fleet.untilStarted([1]);
    const [lock] = await fleet.admin.keys("*:lock");
    const firstExpiry = Date.now() + (await fleet.admin.pttl(lock));
    await until(async () => expect(Date.now() + (await fleet.admin.pttl(lock))).toBeGreaterThan(firstExpiry + 5000));
    expect(fleet.started).toEqual([1]);
  });

  test("runs a job again however often it stalls", async ({ fleet }) => {
    fleet.consume();
    await fleet.queue.wake("parse", jobs(1));
    for (const runs of [[1], [1, 1]]) {
      await fleet.untilStarted(runs);
      await fleet.admin.del(await fleet.admin.keys("*:lock"));
    }
    await fleet.untilStarted([1, 1, 1]);
    fleet.letJobsEnd();
    await fleet.untilStatus({ waiting: 0, active: 0 });
    expect(fleet.errors).toEqual([]);
  });

  test.for(Object.keys(WIPES))("goes on after Redis is %s under blocked and active jobs", async (wipe, { fleet }) => {
    fleet.consume();
    await fleet.queue.wake("parse", jobs(1, 2));
    await fleet.untilStarted([1, 2]);
    await WIPES[wipe](fleet);
    // These get the same BullMQ ids as the two that are still running.
    await until(() => fleet.queue.wake("parse", jobs(3, 1)));
    await fleet.untilStarted([1, 1, 2, 3]);
    fleet.letJobsEnd();
    await fleet.untilStatus({ waiting: 0, active: 0, consumers: 1 });
    await fleet.queue.wake("parse", jobs(1, 2, 3));
    await fleet.untilStarted([1, 1, 1, 2, 2, 3, 3]);
    expect(fleet.errors.filter((error) => wipe === "flushed" || !(error instanceof ServiceError))).toEqual([]);
  });

  test("starts before Redis does, and says what is wrong until then", async ({ fleet }) => {
    await fleet.redis.stop();
    const early = new BullQueue(fleet.redis.url);
    const onError = vi.fn();
    const work = vi.fn(async () => {});
    early.consume("parse", { ready: async () => {}, work, onError });
    const calls = [early.wake("parse", jobs(1)), early.status("parse"), early.check()];
    const message = new RegExp(`${new URL(fleet.redis.url).host}.*CREEL_REDIS_URL`);
    await Promise.all(calls.map((call) => expect(call).rejects.toThrow(message)));
    await until(() => expect(onError).toHaveBeenCalledWith(expect.any(ServiceError)));

    await fleet.redis.start();
    await until(() => early.wake("parse", jobs(2)));
    await until(() => expect(work.mock.calls).toEqual([jobs(2)]));
    await early.close();
  });

  test("closes with Redis down, prints nothing, and leaves nothing that keeps its process alive", async ({ fleet }) => {
    const child = fleet.spawnConsumer();
    await fleet.queue.wake("parse", jobs(1));
    await fleet.untilStatus({ active: 1 });
    await fleet.redis.stop();
    expect(await child.shutDown()).toEqual({ code: 0, output: "" });
  });

  test("keeps nothing in Redis for each job done", async ({ fleet }) => {
    const { queue, admin } = fleet;
    fleet.letJobsEnd();
    fleet.consume();
    const bytesAfterRound = async (round) => {
      await queue.wake("parse", jobs(...Array.from({ length: 3000 }, (_, index) => round * 3000 + index)));
      await fleet.untilStatus({ waiting: 0, active: 0 });
      const keys = await admin.keys("*");
      expect(keys.length).toBeLessThan(10);
      const sizes = await Promise.all(keys.map((key) => admin.memory("USAGE", key, "SAMPLES", 0)));
      return sizes.reduce((sum, size) => sum + size);
    };
    // One round fills the event stream.
    const full = await bytesAfterRound(1);
    expect(await bytesAfterRound(2)).toBeLessThan(full * 1.1);
  });
});

describe.concurrent.runIf(OWNS_REDIS)("on a managed Redis", () => {
  test("the queue and the buckets leave a primary that has become a replica", async ({ fleet, onTestFinished }) => {
    const [old, promoted] = [await startRedis(), new URL(fleet.redis.url)];
    const name = await startRelay(new URL(old.url), 6379);
    const [queue, buckets] = [new BullQueue(name.url), new RedisBuckets(name.url)];
    onTestFinished(() => Promise.all([queue.close(), buckets.close()]).then(() => name.close().then(old.close)));
    const work = vi.fn(async () => {});
    const take = () => buckets.take({ domain: "a", id: "1" }, { intervalMs: 1, concurrency: 1, adaptive: false });
    queue.consume("parse", { ready: async () => {}, work, onError: () => {} });
    await Promise.all([queue.check(), take()]);

    await tellRedis(old.url, `replicaof ${promoted.hostname} ${promoted.port}`);
    for (const call of [() => queue.check(), () => queue.wake("parse", jobs(1)), take])
      await until(() => expect(call()).rejects.toThrow(/READONLY.*failover/));
    name.target = promoted;
    await until(() => Promise.all([queue.check(), take()]));
    await queue.wake("parse", jobs(2));
    await until(() => expect(work.mock.calls).toEqual([jobs(2)]));
  });

  test("says that it is full, and gets out of that where its own jobs filled it", async ({ fleet }) => {
    const { queue, admin } = fleet;
    const used = Number(/used_memory:(\d+)/.exec(await admin.info("memory"))[1]);
    await queue.wake("parse", jobs(...Array(4000).keys()));
    await admin.config("SET", "maxmemory", used + 1_000_000);
    await expect(queue.check()).rejects.toThrow(/OOM.*maxmemory/);
    await expect(queue.wake("parse", jobs(7))).rejects.toThrow(/OOM.*maxmemory/);
    await queue.check();
    // What was dropped is not taken for a job that is still waiting.
    await queue.wake("parse", jobs(8));
    fleet.consume();
    await fleet.untilStarted([7, 8]);
  });

  test("counts consumers without CLIENT", async ({ fleet }) => {
    await fleet.admin.acl("SETUSER", "default", "-client", "-config");
    const consumer = fleet.consume();
    await fleet.untilStatus({ consumers: 1 });
    await consumer.close();
    expect(await fleet.queue.status("parse")).toMatchObject({ consumers: 0 });
  });
});
