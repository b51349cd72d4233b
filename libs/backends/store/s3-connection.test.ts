import { once } from "node:events";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { ServiceError, UsageError } from "../../util/errors.ts";
import { S3Store } from "./s3-store.ts";

Object.assign(process.env, { AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b", AWS_EC2_METADATA_DISABLED: "true" });

/** The error of a read from a server that misbehaves as a real one cannot be made to. */
async function readErrorFrom(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  const store = new S3Store({
    url: "s3://pages",
    endpoint: `http://127.0.0.1:${server.address().port}`,
    leastPatienceMs: 1000,
  });
  const error = await store.read("a", { offset: 0, length: 10 }).catch((error) => error);
  await store.close();
  server.close().closeAllConnections();
  return error;
}

test("gives up on a server that freezes before or during its answer", async () => {
  const errors = await Promise.all([
    readErrorFrom(() => {}),
    readErrorFrom((_, response) => response.writeHead(206, { "content-length": 10 }).write("123")),
  ]);
  for (const error of errors) {
    expect(error).toBeInstanceOf(ServiceError);
    expect(error.message).toMatch(/"pages".*does not answer/);
  }
});

test.each([
  ["a body that breaks off", (_, out) => out.writeHead(206, { "content-length": 10 }).write("1", () => out.destroy())],
  ["a 404 that is not S3's", (_, out) => out.writeHead(404).end("<!doctype html><p>Not here")],
  ["a page that is not S3's", (_, out) => out.writeHead(200).end("Hello")],
])("takes %s for the service's fault, not for damage", async (_, answer) => {
  const error = await readErrorFrom(answer);
  expect(error).toBeInstanceOf(ServiceError);
  expect(error.message).toContain("CREEL_S3_ENDPOINT");
});

test.each([
  [{ url: "pages/hunter2" }, "CREEL_STORE_URL"],
  [{ url: "s3://key:hunter2@pages" }, "CREEL_STORE_URL"],
  [{ url: "s3://pages", endpoint: "hunter2:9000" }, "CREEL_S3_ENDPOINT"],
  [{ url: "s3://pages", endpoint: "http://key:hunter2@127.0.0.1" }, "CREEL_S3_ENDPOINT"],
])("refuses %j without repeating it", (options, setting) => {
  expect(() => new S3Store(options)).toThrow(UsageError);
  expect(() => new S3Store(options)).toThrow(new RegExp(`^${setting}(?!.*hunter2)`));
});
