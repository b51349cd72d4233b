import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { CreateBucketCommand, GetObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { isFree } from "./ports.ts";
import { startPostgres } from "./postgres.ts";
import { startRedis } from "./redis.ts";
import { startS3 } from "./s3.ts";
import { SHARED_S3_VARIABLE } from "./shared-s3.ts";

async function started(start) {
  const service = await start();
  onTestFinished(() => service.close());
  return service;
}

async function restart(service) {
  await service.stop();
  expect(await isFree(Number(new URL(service.url).port))).toBe(true);
  await service.start();
}

async function command(url, ...words) {
  const redis = new Redis(url);
  return redis.call(...words).finally(() => redis.disconnect());
}

async function query(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

function s3Client({ env }, secretAccessKey = env.AWS_SECRET_ACCESS_KEY) {
  return new S3Client({
    endpoint: env.CREEL_S3_ENDPOINT,
    region: env.AWS_REGION,
    credentials: { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey },
    forcePathStyle: true,
    requestChecksumCalculation: "WHEN_REQUIRED",
  });
}

describe.each(["started for the test", "named in the environment"])("a server %s", (origin) => {
  let shared = [];

  beforeAll(async () => {
    if (origin === "started for the test") return void vi.stubEnv(SHARED_S3_VARIABLE, "");
    shared = await Promise.all([startRedis(), startPostgres(), startS3()]);
    const [redis, postgres, s3] = shared;
    const env = {
      ...s3.env,
      // A Redis that is already shared cannot be shared again under the same claims.
      CREEL_TEST_REDIS_URL: process.env.CREEL_TEST_REDIS_URL || redis.url,
      CREEL_TEST_DATABASE_URL: postgres.url,
      CREEL_TEST_S3_ENDPOINT: s3.url,
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  });

  afterAll(async () => {
    vi.unstubAllEnvs();
    await Promise.all(shared.map((service) => service.close()));
  });

  test("Redis comes back empty, and leaves its neighbour alone", async () => {
    const [redis, neighbour] = await Promise.all([started(startRedis), started(startRedis)]);
    await command(redis.url, "set", "key", "mine");
    await command(neighbour.url, "set", "key", "theirs");
    expect(await command(redis.url, "get", "key")).toBe("mine");
    await restart(redis);
    expect(await command(redis.url, "get", "key")).toBeNull();
    expect(await command(neighbour.url, "get", "key")).toBe("theirs");
  });

  test("Postgres gives separate UTF-8 databases, and comes back with their data", async () => {
    const postgres = await started(startPostgres);
    const url = await postgres.createDatabase();
    await query(url, "create table kept as select length('żółw') as letters");
    await restart(postgres);
    expect(await query(url, "table kept")).toEqual([{ letters: 4 }]);
    await expect(query(await postgres.createDatabase(), "table kept")).rejects.toThrow("does not exist");
  });

  test("S3 checks signatures, and comes back with its data", async () => {
    const s3 = await started(startS3);
    const object = { Bucket: s3.newBucketName(), Key: "key" };
    await s3Client(s3).send(new CreateBucketCommand({ Bucket: object.Bucket }));
    await s3Client(s3).send(new PutObjectCommand({ ...object, Body: "kept" }));
    await restart(s3);
    const { Body } = await s3Client(s3).send(new GetObjectCommand(object));
    expect(await Body.transformToString()).toBe("kept");
    await expect(s3Client(s3, "wrong").send(new GetObjectCommand(object))).rejects.toThrow("signature");
  });
});

test("a server and its folder go when the process that started them is killed", async () => {
  const script = `
    import { once } from "node:events";
    import { connect } from "node:net";
    import { startInSandbox } from ${JSON.stringify(new URL("sandbox.ts", import.meta.url))};
    let port, dir;
    await startInSandbox("orphan", async (sandbox) => {
      dir = sandbox.dir;
      port = await sandbox.port();
      sandbox.daemon({
        command: process.execPath,
        args: ["-e", "net.createServer().listen(" + port + ", '127.0.0.1')"],
        stopSignal: "INT",
        probe: () => once(connect(port, "127.0.0.1"), "connect"),
      });
    });
    console.log(JSON.stringify({ port, dir }));`;
  const owner = spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => owner.kill("SIGKILL"));
  const { port, dir } = JSON.parse(await once(owner.stdout, "data"));
  const leftBehind = async () => ({ server: !(await isFree(port)), folder: existsSync(dir) });

  expect(await leftBehind()).toEqual({ server: true, folder: true });
  owner.kill("SIGKILL");
  await expect.poll(leftBehind, { timeout: 30_000 }).toEqual({ server: false, folder: false });
});
