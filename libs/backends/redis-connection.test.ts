import { once } from "node:events";
import { createServer } from "node:net";
import { inspect } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Service, startRedis } from "../../test/support/services.ts";
import { ServiceError, UsageError } from "../util/errors.ts";
import { RedisConnection } from "./redis-connection.ts";

let redis: Service;
beforeAll(async () => {
  redis = await startRedis();
});
afterAll(() => redis.close());

function connect(changes = {}) {
  const connection = new RedisConnection(Object.assign(new URL(redis.url), changes).href);
  onTestFinished(() => connection.close());
  return connection;
}

test("names the host, the setting and the cause of a refused login, and never the password", async () => {
  const error = await connect({ username: "nobody", password: "hunter2" })
    .check()
    .catch((error) => error);
  expect(error).toBeInstanceOf(ServiceError);
  expect(error.message).toContain(new URL(redis.url).host);
  expect(error.message).toMatch(/WRONGPASS.*CREEL_REDIS_URL/);
  expect(inspect(error, { depth: null })).not.toContain("hunter2");
});

test("does not fall back to database 0 from one that Redis lacks", async () => {
  await expect(connect({ pathname: "/9999" }).check()).rejects.toThrow("DB index is out of range");
});

test("passes on Redis's reason for refusing a command", async () => {
  const connection = connect();
  await expect(connection.run(() => connection.client.call("NONSENSE"))).rejects.toThrow(/Redis at .*unknown command/);
});

test("gives up on a server that accepts and never answers", async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => silent.close());
  await expect(connect({ port: silent.address().port }).check()).rejects.toThrow(ServiceError);
});

test("sends neither a cut-off nor a rejected command once Redis is back", async () => {
  const connection = connect();
  const { client } = connection;
  await connection.check();
  const cutOff = connection.run(() => Promise.all([client.blpop("never", 0), client.set("cut off", 1)]));
  await Promise.all([expect(cutOff).rejects.toThrow(ServiceError), redis.stop()]);
  await expect(connection.run(() => client.set("rejected", 1))).rejects.toThrow("ECONNREFUSED");
  await redis.start();
  expect(await connection.run(() => client.keys("*"))).toEqual([]);
});

test("rejects a call that is waiting for a connection when it is closed", async () => {
  const connection = connect();
  const waiting = connection.check();
  connection.close();
  await expect(waiting).rejects.toThrow("has been closed");
});

test.each([
  "",
  "127.0.0.1:6379",
  "http://:hunter2@127.0.0.1",
  "redis://",
  "redis://:hunter2@127.0.0.1/cache",
  "redis://:hunter2/x@127.0.0.1",
  "redis://:hunter2%@127.0.0.1",
  "redis://localhost:1#hunter2@127.0.0.1",
  "redis://localhost:1?hunter2@127.0.0.1",
])("refuses the URL %j without repeating it", (url) => {
  const open = () => new RedisConnection(url).close();
  expect(open).toThrow(UsageError);
  expect(open).toThrow(/^CREEL_REDIS_URL must look like(?!.*hunter2)/);
});
