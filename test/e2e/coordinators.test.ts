import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { Fleet, TOKEN } from "../support/fleet.ts";
import { linksTo, Sites } from "../support/sites.ts";
import { crawlAll } from "../support/sources.ts";
import { until } from "../support/until.ts";

const EVERY_SECOND = "* * * * * *";

test("two coordinators of two versions start nothing twice, through an empty Redis and a spell with neither", async () => {
  const [creel, sites] = [await Fleet.start(), new Sites()];
  const runsOf = async (source: string) => (await creel.api(`/runs?source=${source}`)).items;
  const newerSchedules = async () => (await creel.api("/schedules?source=newer")).items;
  onTestFinished(async () => void (await Promise.all([creel.close(), sites.close()])));
  const site = await sites.of({ "/": linksTo() });
  creel.source("both", crawlAll(site.url));
  mkdirSync(`${creel.dir}/old`);
  creel.source("newer", crawlAll(site.url, 'schedule: "0 0 1 1 *"'));
  const [declared] = await newerSchedules();
  await creel.add("coordinator", { CREEL_SOURCES: `${creel.dir}/old` });
  await creel.add("coordinator");
  const coordinators = creel.members.filter(({ role }) => role === "coordinator");
  const current = coordinators.filter((_, index) => index !== 1);

  const twins = await Promise.all(
    [...current, ...current, ...current].map(({ url }) =>
      fetch(`${url}/v1/runs`, {
        method: "POST",
        headers: { authorization: `Bearer ${TOKEN}`, "idempotency-key": "twin" },
        body: JSON.stringify({ source: "newer" }),
      }),
    ),
  );
  expect(twins.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 200, 201]);

  creel.source("ticking", crawlAll(site.url, `schedule: "${EVERY_SECOND}"`));
  const redis = new Redis(creel.serviceEnv.CREEL_REDIS_URL ?? "");
  await until("a run", async () => (await runsOf("ticking")).length);
  await redis.flushall().finally(() => redis.disconnect());
  await until("more runs", async () => (await runsOf("ticking")).length >= 4);
  expect(await newerSchedules()).toEqual([declared]);

  const { schedule } = await creel.api("/schedules", { source: "both", cron: EVERY_SECOND });
  await Promise.all(coordinators.map(({ running }) => running.kill()));
  await sleep(2000);
  const restartedAt = new Date().toISOString();
  await creel.add("coordinator");
  await until("a tick", async () => (await creel.api(`/schedules/${schedule}`)).lastTickAt > restartedAt);
  for (const source of ["ticking", "both"]) {
    const seconds = (await runsOf(source)).map(({ startedAt }: { startedAt: string }) => startedAt.slice(0, 19));
    expect(seconds).toEqual([...new Set(seconds)]);
  }
});
