/** The ordinary events of managed servers. They take long, so `npm test` leaves them to the tests of each client. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { OWNS_POSTGRES, OWNS_REDIS } from "../../infra/services/named-server.ts";
import { execute } from "../../infra/services/postgres.ts";
import { startStandby } from "../../infra/services/postgres-standby.ts";
import { startRedis, tellRedis } from "../../infra/services/redis.ts";
import type { Relay } from "../../infra/services/relay.ts";
import type { Service } from "../support/services.ts";
import type { Crawl } from "./crawl.ts";
import type { Kind } from "./kinds.ts";
import { patiently } from "./patience.ts";
import type { FleetRig } from "./rigs.ts";

/** Past every lease and lock. */
const OUTAGE_MS = 12_000;

/** Lets an outage last, and requires that every service says why meanwhile. */
async function endure({ rig }: Crawl<FleetRig>, why: RegExp): Promise<void> {
  const told = rig.processes.map(({ running }) =>
    patiently(`/readyz to say ${why}`, async () => why.test(await (await fetch(`${running.url}/readyz`)).text())),
  );
  await Promise.all([sleep(OUTAGE_MS), ...told]);
}

/** The name leads to a read-only server for a while, and the connections that were made to that one stay open. */
async function failOver(crawl: Crawl<FleetRig>, name: Relay, readOnly: Service, why: RegExp): Promise<void> {
  const primary = name.target;
  crawl.rig.closeLater(readOnly);
  name.target = new URL(readOnly.url);
  name.cut();
  await endure(crawl, why);
  name.target = primary;
}

const POSTGRES_KINDS: Kind<FleetRig>[] = [
  {
    name: "Postgres fails over",
    async strike(crawl) {
      const { databaseUrl, network } = crawl.rig;
      await failOver(crawl, network.postgres, await startStandby(databaseUrl), /read-only/);
    },
  },
  {
    name: "Postgres crashes",
    async strike(crawl) {
      const { databaseUrl } = crawl.rig;
      // A session has its own process killed. The server then drops its memory, unwritten log and all, and recovers.
      await assert.rejects(
        execute(
          databaseUrl,
          "do $$ begin execute format($f$copy (select) to program 'kill -9 %s'$f$, pg_backend_pid()); end $$",
        ),
      );
      crawl.allowRefetches();
      await patiently("Postgres to recover", () => execute(databaseUrl, "select").then(() => true));
    },
  },
];

const REDIS_KINDS: Kind<FleetRig>[] = [
  {
    name: "Redis fails over",
    async strike(crawl) {
      const { hostname, port } = new URL(crawl.rig.servers.redis.url);
      const replica = await startRedis();
      await tellRedis(replica.url, `replicaof ${hostname} ${port}`);
      await failOver(crawl, crawl.rig.network.redis, replica, /READONLY/);
    },
  },
  {
    name: "Redis at maxmemory",
    async strike(crawl) {
      const { url } = crawl.rig.servers.redis;
      await tellRedis(url, "config set maxmemory 1");
      await endure(crawl, /OOM/);
      await tellRedis(url, "config set maxmemory 0");
    },
  },
];

export const OUTAGE_KINDS: Kind<FleetRig>[] = [
  ...(OWNS_POSTGRES ? POSTGRES_KINDS : []),
  ...(OWNS_REDIS ? REDIS_KINDS : []),
  { name: "Postgres's connections go silent", strike: async ({ rig }) => rig.network.postgres.silence() },
  { name: "Redis's connections go silent", strike: async ({ rig }) => rig.network.redis.silence() },
  {
    name: "Postgres out of reach, with no error",
    async strike(crawl) {
      const { postgres } = crawl.rig.network;
      postgres.isBlackHole = true;
      postgres.silence();
      await endure(crawl, /Cannot use Postgres/);
      postgres.isBlackHole = false;
      // The coordinator may be back some seconds before a fetcher, and take back its leases.
      crawl.allowRefetches();
    },
  },
  {
    name: "S3 answers in 6 s",
    async strike(crawl) {
      const { s3 } = crawl.rig.network;
      s3.delayMs = 6000;
      // Pages must get through meanwhile. Each takes a put and a get, and each process one try to learn the delay.
      await crawl.recover(60_000);
      s3.delayMs = 0;
      // The answers that were on their way.
      await sleep(6000);
    },
  },
];
