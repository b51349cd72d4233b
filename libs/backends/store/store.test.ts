import { randomBytes, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { type S3Service, startS3 } from "../../../test/support/services.ts";
import { ServiceError } from "../../util/errors.ts";
import { FolderStore } from "./folder-store.ts";
import { S3Store } from "./s3-store.ts";
import { DamagedError, type Store } from "./store.ts";

const MIB = 1024 * 1024;
const scratch = mkdtempSync(join(tmpdir(), "creel-store-"));
let s3: S3Service;

beforeAll(async () => {
  s3 = await startS3();
  Object.assign(process.env, s3.env);
});

afterAll(async () => {
  await s3.close();
  rmSync(scratch, { recursive: true });
});

function s3Store(url = `s3://${s3.newBucketName()}/some/prefix`) {
  const store = new S3Store({ url, endpoint: s3.url });
  onTestFinished(() => store.close());
  return store;
}

const listed = (store) => Readable.from(store.list()).toArray();

describe.each([
  ["a folder", () => new FolderStore(join(scratch, randomUUID(), "store"))],
  ["S3", () => s3Store()],
])("the store's contract, on %s", (_, newStore) => {
  let store: Store;
  beforeEach(async () => {
    store = newStore();
    await store.check();
  });

  test("gives back any range of what was put", async () => {
    await store.put("2026-12-31/04/a b+ü.warc.gz", new TextEncoder().encode("0123456789"));
    const read = async (offset, length) => String(await store.read("2026-12-31/04/a b+ü.warc.gz", { offset, length }));
    expect([await read(0, 10), await read(3, 2), await read(9, 1), await read(4, 0)]).toEqual([
      "0123456789",
      "34",
      "9",
      "",
    ]);
  });

  test.each([0, 5, 8 * MIB, 9 * MIB])("streams %i bytes in and out", async (size) => {
    const bytes = randomBytes(size);
    await store.put("large", Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]));
    const offset = Math.min(size, 2);
    const streamed = await buffer(await store.stream("large", { offset, length: size - offset }));
    expect(streamed.equals(bytes.subarray(offset))).toBe(true);
    expect(await listed(store)).toMatchObject([{ name: "large", size }]);
  });

  test("shows nothing of a put that is under way or has failed", async () => {
    const fault = new Error("the source broke");
    let seenMeanwhile: unknown;
    async function* content() {
      yield Buffer.alloc(9 * MIB);
      seenMeanwhile = await listed(store);
      throw fault;
    }
    await expect(store.put("broken", Readable.from(content()))).rejects.toBe(fault);
    expect(seenMeanwhile).toEqual([]);
    expect(await listed(store)).toEqual([]);
  });

  test("calls a missing object or a short range damaged", async () => {
    await store.put("short", Buffer.from("12345"));
    for (const [name, offset, length] of [
      ["missing/object", 0, 1],
      ["short", 2, 4],
      ["short", 5, 1],
    ]) {
      await expect(store.read(name, { offset, length })).rejects.toThrow(DamagedError);
      await expect(store.stream(name, { offset, length })).rejects.toThrow(DamagedError);
    }
  });

  test("does not call an object damaged when the whole store is missing", async () => {
    await expect(newStore().read("a", { offset: 0, length: 1 })).rejects.toThrow(ServiceError);
  });

  test("lists what is there, and deletes twice", async () => {
    await Promise.all(["a/b/1", "a/c/2", "3"].map((name) => store.put(name, Buffer.from(name))));
    await store.delete("a/c/2");
    await store.delete("a/c/2");
    const objects = await listed(store);
    expect(objects.map(({ name, size }) => `${name} ${size}`).sort()).toEqual(["3 1", "a/b/1 5"]);
    expect(Math.abs(Date.now() - objects[0].modifiedAt.getTime())).toBeLessThan(600_000);
  });
});

describe("a real S3 server", () => {
  test("lets several services race to create the bucket", async () => {
    const url = `s3://${s3.newBucketName()}`;
    const stores = Array.from({ length: 5 }, () => s3Store(url));
    await Promise.all(stores.map((store) => store.check()));
    await stores[0].put("a", Buffer.from("x"));
    expect(await listed(stores[4])).toMatchObject([{ name: "a" }]);
  });

  test("keeps prefixes apart", async () => {
    const bucket = s3.newBucketName();
    const [short, long] = [s3Store(`s3://${bucket}/creel`), s3Store(`s3://${bucket}/creel-2/`)];
    await long.check();
    await long.put("a", Buffer.from("x"));
    expect(await listed(short)).toEqual([]);
  });

  test("refuses a wrong key, and the message names the setting but not the key", async () => {
    vi.stubEnv("AWS_SECRET_ACCESS_KEY", "wrong-secret");
    onTestFinished(() => vi.unstubAllEnvs());
    const error = await s3Store()
      .check()
      .catch((error) => error);
    expect(error).toBeInstanceOf(ServiceError);
    expect(error.message).toMatch(/refused the credentials.*AWS_SECRET_ACCESS_KEY/);
    expect(error.message).not.toContain("wrong-secret");
  });

  test("is used again once it is back", async () => {
    const store = s3Store();
    await store.check();
    await store.put("a", Buffer.from("x"));
    await s3.stop();
    await expect(store.read("a", { offset: 0, length: 1 })).rejects.toThrow(new RegExp(`${s3.url}.*CREEL_S3_ENDPOINT`));
    await s3.start();
    expect(String(await store.read("a", { offset: 0, length: 1 }))).toBe("x");
  });
});
