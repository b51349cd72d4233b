import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { RedisConnection } from "../redis-connection.ts";
import { RULES, toMicroseconds } from "./bucket-rules.ts";
import type { Answer, Backoff, Buckets, RateLimit, Slot, Take } from "./buckets.ts";

type Argument = string | number;

declare module "ioredis" {
  interface RedisCommander<Context> {
    updateBucket(bucketKey: string, slotsKey: string, ...operation: Argument[]): Promise<unknown>;
  }
}

/** The buckets of a fleet. The rules are in buckets.lua, which runs on Redis's clock. */
export class RedisBuckets implements Buckets {
  readonly #redis: RedisConnection;
  /** Only these are renewed. One connection keeps its commands in order, so no renewal can follow a release. */
  readonly #heldSlotIds = new Set<string>();

  constructor(redisUrl: string, script = readBucketScript()) {
    this.#redis = new RedisConnection(redisUrl, { enableAutoPipelining: true });
    this.#redis.client.defineCommand("updateBucket", { numberOfKeys: 2, lua: script });
  }

  async take({ domain, id, credit }: Slot, rateLimit: RateLimit): Promise<Take> {
    const reply = await this.#update(
      domain,
      "take",
      id,
      credit ?? "",
      toMicroseconds(rateLimit.intervalMs),
      rateLimit.concurrency,
    );
    const [outcome, waitMs] = reply as ["granted" | "missing" | "token" | "slot" | "pause", number];
    if (outcome === "granted" && credit !== "call") this.#heldSlotIds.add(id);
    return outcome === "granted" || outcome === "missing" ? { outcome } : { outcome: "wait", on: outcome, waitMs };
  }

  async restore(domain: string, { delayMs, pausedForMs, refusals }: Backoff, untouched: boolean): Promise<void> {
    const backoff = [toMicroseconds(delayMs), toMicroseconds(pausedForMs), refusals];
    await this.#update(domain, "restore", ...backoff, String(untouched));
  }

  async sent({ domain, id }: Slot): Promise<void> {
    await this.#update(domain, "sent", id);
  }

  async renew(slots: readonly Slot[]): Promise<void> {
    await this.#redis.run(() => {
      const held = slots.filter(({ id }) => this.#heldSlotIds.has(id));
      return Promise.all(held.map(({ domain, id }) => this.#send(domain, ["renew", id])));
    });
  }

  async release({ domain, id, credit }: Slot, rateLimit: RateLimit, answer: Answer): Promise<Backoff> {
    this.#heldSlotIds.delete(id);
    const paceArguments = [toMicroseconds(rateLimit.intervalMs), rateLimit.concurrency, String(rateLimit.adaptive)];
    const reply = await this.#update(domain, "release", id, credit ?? "", ...paceArguments, ...answerArguments(answer));
    const [delayUs, pausedForUs, refusals] = reply as [number, number, number];
    return { delayMs: delayUs / 1000, pausedForMs: pausedForUs / 1000, refusals };
  }

  check(): Promise<void> {
    return this.#redis.check();
  }

  async close(): Promise<void> {
    this.#redis.close();
  }

  #update(domain: string, ...operation: Argument[]): Promise<unknown> {
    return this.#redis.run(() => this.#send(domain, operation));
  }

  #send(domain: string, operation: Argument[]): Promise<unknown> {
    return this.#redis.client.updateBucket(`creel:bucket:${domain}`, `creel:slots:${domain}`, ...operation);
  }
}

export function readBucketScript(): string {
  // The build does not copy the script, so it is read from the package's own tree.
  const packageRoot = dirname(createRequire(import.meta.url).resolve("creel/package.json"));
  // On the script's first line, so that the line numbers in Redis's errors are the file's.
  const rules = Object.entries(RULES).map(([name, value]) => `local ${name} = ${value}; `);
  return rules.join("") + readFileSync(join(packageRoot, "libs/backends/rate-limits/buckets.lua"), "utf8");
}

function answerArguments(answer: Answer): Argument[] {
  const durationsMs = [
    "sentAgoMs" in answer ? answer.sentAgoMs : null,
    "latencyMs" in answer ? answer.latencyMs : null,
    "retryAfterMs" in answer ? answer.retryAfterMs : null,
  ];
  return [answer.kind, ...durationsMs.map((ms) => (ms === null ? "" : toMicroseconds(ms)))];
}
