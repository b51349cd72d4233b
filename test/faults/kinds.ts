/** The faults. Each strikes a crawl, and returns when the fault is over. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Redis } from "ioredis";
import pg from "pg";
import { EXIT } from "../../apps/cli/exit-status.ts";
import { LEASE_MS } from "../../libs/ledger/frontier/leases.ts";
import { readSettings } from "../../libs/util/settings.ts";
import type { Service } from "../support/services.ts";
import { until } from "../support/until.ts";
import type { Crawl } from "./crawl.ts";
import { slowdown } from "./patience.ts";
import type { EmbeddedRig, FleetRig, Rig } from "./rigs.ts";
import { POISONS } from "./source.ts";
import type { Supervised } from "./supervised.ts";

const PAST_LEASE_MS = LEASE_MS + 2000;
const GRACE_MS = readSettings({}).CREEL_DRAIN_SECONDS * 1000;
const WORKERS = ["fetcher", "parser"] as const;

export interface Kind<On extends Rig> {
  name: string;
  /** It is a page that kills its parser's process. */
  isFatal?: boolean;
  strike(crawl: Crawl<On>): Promise<unknown>;
}

async function drain(process: Supervised, status: number): Promise<void> {
  const began = performance.now();
  assert.equal(await process.end("SIGTERM"), status);
  assert(performance.now() - began < GRACE_MS * slowdown(), "It did not drain within the grace period");
}

async function takeAway(service: Service, outage: () => Promise<void>): Promise<void> {
  await service.stop();
  await outage();
  await service.start();
}

/** A worker that is in the midst of its work. */
async function busy(crawl: Crawl<FleetRig>, role: (typeof WORKERS)[number]): Promise<Supervised> {
  const { worker, statement } = await crawl.rig.nextToCommit(role);
  statement.release();
  await crawl.dither(100);
  return worker;
}

/** The others must take over while the worker is still stopped. */
async function freeze(crawl: Crawl<FleetRig>, role: (typeof WORKERS)[number], worker: Supervised): Promise<void> {
  worker.signal("SIGSTOP");
  if (role === "fetcher") crawl.allowRefetches();
  await Promise.all([crawl.recover(), sleep(PAST_LEASE_MS)]);
  worker.signal("SIGCONT");
}

/** No file of the process can be written past `bytes`. Unlike a small file system, this needs no privilege. */
async function fillDisk(crawl: Crawl<EmbeddedRig>, bytes: number): Promise<void> {
  const { running } = crawl.rig.command;
  const limit = (soft: number | string) =>
    promisify(execFile)("prlimit", [`--pid=${running.process.pid}`, `--fsize=${soft}:`]);
  const saidBefore = running.stderr.length;
  await limit(bytes);
  await until("Creel to say that it cannot write", () => /Cannot use the/.test(running.stderr.slice(saidBefore)));
  await crawl.dither(4000);
  crawl.allowRefetches();
  await limit("unlimited");
}

const HANDLER_KINDS: Kind<Rig>[] = Object.entries(POISONS).map(([name, poison]) => ({
  name: `a handler ${name}`,
  isFatal: "isFatal" in poison,
  strike: (crawl) => crawl.poison(name, poison),
}));

/** The one fault that does not wait for the crawl to be under way. */
export const FIRST_START: Kind<EmbeddedRig> = {
  name: "kill -9 during the first start",
  async strike(crawl) {
    const { directory, command } = crawl.rig;
    await until("a ledger to be begun", () => readdirSync(directory.path).some((name) => name.startsWith("ledger")));
    await crawl.dither(200);
    await command.end("SIGKILL");
    crawl.allowRefetches();
    await crawl.rig.whole();
  },
};

export const EMBEDDED_KINDS: Kind<EmbeddedRig>[] = [
  {
    name: "kill -9",
    async strike(crawl) {
      await crawl.rig.command.end("SIGKILL");
      crawl.allowRefetches();
      await crawl.rig.whole();
    },
  },
  {
    name: "SIGSTOP past the lease",
    async strike(crawl) {
      const { command } = crawl.rig;
      command.signal("SIGSTOP");
      // A sweep that was frozen midway takes back the leases as it wakes.
      crawl.allowRefetches();
      await sleep(PAST_LEASE_MS);
      command.signal("SIGCONT");
    },
  },
  { name: "SIGTERM", strike: ({ rig }) => drain(rig.command, EXIT.interrupted).then(() => rig.whole()) },
  { name: "a full disk", strike: (crawl) => fillDisk(crawl, 0) },
  // The shop's segments are smaller than this, and the write-ahead log is larger.
  { name: "a disk too full for the ledger", strike: (crawl) => fillDisk(crawl, 64 * 1024) },
  ...HANDLER_KINDS,
];

const REFUSE_RECORD = `
  create or replace function refuse() returns trigger language plpgsql as $$ begin raise 'a trigger says no'; end $$;
  create or replace trigger refuse before insert on record_versions
    for each row when (new.data ->> 'name' = 'unwritable') execute function refuse()`;

export const FLEET_KINDS: Kind<FleetRig>[] = [
  ...WORKERS.flatMap((role): Kind<FleetRig>[] => [
    {
      name: `kill -9 of a ${role}`,
      async strike(crawl) {
        await (await busy(crawl, role)).end("SIGKILL");
        if (role === "fetcher") crawl.allowRefetches();
      },
    },
    { name: `SIGTERM of a ${role}`, strike: async (crawl) => drain(await busy(crawl, role), EXIT.ok) },
    { name: `SIGSTOP of a ${role}`, strike: async (crawl) => freeze(crawl, role, await busy(crawl, role)) },
  ]),
  {
    name: "SIGSTOP of a fetcher that holds the run's lock",
    async strike(crawl) {
      const { worker, statement } = await crawl.rig.nextToCommit("fetcher");
      await freeze(crawl, "fetcher", worker).finally(statement.release);
    },
  },
  {
    name: "SIGSTOP of a parser midway through a statement",
    async strike(crawl) {
      const { worker, statement } = await crawl.rig.nextToCommit("parser");
      statement.begin();
      await freeze(crawl, "parser", worker).finally(statement.release);
    },
  },
  { name: "kill -9 of the coordinator", strike: ({ rig }) => rig.coordinator.end("SIGKILL").then(() => rig.whole()) },
  { name: "SIGTERM of the coordinator", strike: ({ rig }) => drain(rig.coordinator, EXIT.ok).then(() => rig.whole()) },
  {
    name: "Redis flushed",
    async strike({ rig }) {
      const redis = new Redis(rig.servers.redis.url);
      await redis.flushdb().finally(() => redis.disconnect());
    },
  },
  {
    name: "Redis restarted empty",
    strike: (crawl) => takeAway(crawl.rig.servers.redis, () => crawl.dither(5000)),
  },
  {
    name: "Postgres restarted",
    strike: (crawl) => takeAway(crawl.rig.servers.postgres, () => crawl.dither(PAST_LEASE_MS)),
  },
  // The server itself, once restarted, can shun its own disks for a minute.
  { name: "S3 away for 20 s", strike: ({ rig }) => takeAway(rig.network.s3, () => sleep(20_000)) },
  {
    name: "a failed write of one record",
    async strike(crawl) {
      const postgres = new pg.Client(crawl.rig.databaseUrl);
      await postgres.connect();
      await postgres.query(REFUSE_RECORD).finally(() => postgres.end());
      await crawl.poison("unwritable", { reason: /a trigger says no/ });
    },
  },
  ...HANDLER_KINDS,
];
