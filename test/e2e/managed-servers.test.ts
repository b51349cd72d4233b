/** One fleet as a platform team would set it up: behind PgBouncer, and on a Redis with TLS and no admin commands. */
import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { OWNS_REDIS } from "../../infra/services/named-server.ts";
import { startPgBouncer } from "../../infra/services/pgbouncer.ts";
import { reservePort } from "../../infra/services/ports.ts";
import { execute } from "../../infra/services/postgres.ts";
import { tellRedis } from "../../infra/services/redis.ts";
import { writeIdentity } from "../../infra/services/tls.ts";
import { RedisConnection } from "../../libs/backends/redis-connection.ts";
import { S3Store } from "../../libs/backends/store/s3-store.ts";
import { IDENTITY } from "../../libs/net/testing/certificates.ts";
import { Fleet, type Role } from "../support/fleet.ts";
import type { Service } from "../support/services.ts";
import { until } from "../support/until.ts";

const PAGES = 6;

describe.runIf(OWNS_REDIS)("a fleet on managed servers", () => {
  let fleet: Fleet;
  let pooler: Service;
  let databaseUrl: string;
  const versions: string[] = [];
  // It offers HTTP/2, and resets every stream.
  const site = createSecureServer({ ...IDENTITY, allowHTTP1: true }, ({ stream, httpVersion, url }, response) => {
    versions.push(httpVersion);
    if (stream) stream.on("error", () => {}).close(2);
    else response.writeHead(url === "/robots.txt" ? 404 : 200, { "content-type": "text/html" }).end(`<h1>${url}</h1>`);
  });

  const memberOf = (role: Role) => fleet.members.find((member) => member.role === role);
  const untilReadyz = (role: Role, wanted: RegExp) =>
    until(`the ${role}'s /readyz to match ${wanted}`, async () => {
      const response = await fetch(`${memberOf(role).url}/readyz`);
      return wanted.test(`${response.status} ${await response.text()}`);
    });

  beforeAll(async () => {
    fleet = await Fleet.onServers();
    databaseUrl = fleet.serviceEnv.CREEL_DATABASE_URL;
    pooler = await startPgBouncer(databaseUrl, { pool_mode: "transaction" });
    const { cert, key } = await writeIdentity(fleet.dir);
    const { port } = await reservePort();
    for (const command of [
      ...[`tls-cert-file ${cert}`, `tls-key-file ${key}`, "tls-auth-clients no", `tls-port ${port}`].map(
        (setting) => `config set ${setting}`,
      ),
      "acl setuser team on >secret ~creel:* +@all -@admin -client",
    ])
      await tellRedis(fleet.servers.redis.url, command);
    Object.assign(fleet.serviceEnv, {
      CREEL_DATABASE_URL: pooler.url,
      CREEL_REDIS_URL: `rediss://team:secret@localhost:${port}`,
      NODE_EXTRA_CA_CERTS: cert,
      CREEL_PARSE_THREADS: "1",
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    await Promise.all((["coordinator", "fetcher", "parser"] as const).map((role) => fleet.add(role)));
  });

  afterAll(async () => {
    site.close();
    await pooler.close();
    await fleet.close();
  });

  test("crawls, over HTTP/1.1 where HTTP/2 is broken", async () => {
    const starts = Array.from({ length: PAGES }, (_, page) => `https://127.0.0.1:${site.address().port}/${page}`);
    const report = await fleet.crawl(
      "pages",
      `start: ${JSON.stringify(starts)}, politeness: { rate: 100 },
       handlers: { parse(page, { emit }) { emit("page", { title: page.text("h1") }); } }`,
    );
    expect(await fleet.failures(report)).toEqual([]);
    expect(report).toMatchObject({ state: "complete", requests: { done: PAGES } });
    expect(versions).toEqual(["2.0", ...Array(PAGES + 1).fill("1.1")]);
    expect(await fleet.records("pages")).toHaveLength(PAGES);
    expect(await fleet.api("/doctor", {})).toMatchObject({ passed: true });
  });

  test("a process that lacks Redis's authority is told where to name it", async () => {
    const redis = new RedisConnection(fleet.serviceEnv.CREEL_REDIS_URL);
    onTestFinished(() => redis.close());
    await expect(redis.check()).rejects.toThrow(/certificate.*NODE_EXTRA_CA_CERTS/);
  });

  test("serves runs and records while the store is down, and says why it does no more", async () => {
    await fleet.servers.s3.stop();
    await untilReadyz("coordinator", /^200 degraded: .*S3.*ECONNREFUSED/);
    await untilReadyz("fetcher", /^503 .*S3.*ECONNREFUSED/);
    expect(await fleet.records("pages")).toHaveLength(PAGES);
    const started = await fleet.api("/runs", { source: "pages" });
    await fleet.servers.s3.start();
    expect(await fleet.ended(started)).toMatchObject({ state: "complete" });
    await untilReadyz("coordinator", /^200 ok/);
  });

  test("says when Redis is full, in /readyz and the log", async () => {
    await tellRedis(fleet.servers.redis.url, "config set maxmemory 1");
    await untilReadyz("fetcher", /^503 .*OOM.*maxmemory/);
    expect(memberOf("fetcher").running.stderr).toContain("Raise its maxmemory");
    await tellRedis(fleet.servers.redis.url, "config set maxmemory 0");
    await untilReadyz("fetcher", /^200 ok/);
  });

  test("doctor finds bodies again once the store is restored, and counts as it goes", async () => {
    Object.assign(process.env, fleet.servers.s3.env);
    const store = new S3Store({ url: fleet.serviceEnv.CREEL_STORE_URL, endpoint: fleet.servers.s3.url });
    onTestFinished(() => store.close());
    const backup = new Map<string, Buffer>();
    for (const { name, size } of await Readable.from(store.list()).toArray()) {
      if (name === "ledger.json") continue;
      backup.set(name, await store.read(name, { offset: 0, length: size }));
      await store.delete(name);
    }
    const expectLost = (count: number) =>
      execute(databaseUrl, `do $$ begin assert (select count(*) from bodies where lost) = ${count}; end $$`);
    const [first, second, verdict] = await fleet.api("/doctor/progress", {});
    const { total } = first.bodies;
    expect([first, second]).toEqual([{ bodies: { checked: 0, total } }, { bodies: { checked: total, total } }]);
    expect([total >= PAGES, verdict.passed]).toEqual([true, false]);
    await expectLost(total);

    for (const [name, bytes] of backup) await store.put(name, bytes);
    const { checks } = await fleet.json(["doctor", "--quick"]);
    expect(checks.at(-1).detail).toContain(`${total} that had been lost are back`);
    await expectLost(0);
  });
});
