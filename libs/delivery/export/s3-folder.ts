import { Readable } from "node:stream";
import { S3Store } from "../../backends/store/s3-store.ts";
import type { Folder } from "./folder.ts";

/** Nothing tries an export again, so it waits for a slow server from the start. */
const PATIENCE_MS = 30_000;

export function s3Folder(url: string, endpoint: string | undefined): Folder {
  const store = new S3Store({ url, endpoint, urlSetting: "--out", leastPatienceMs: PATIENCE_MS });
  return {
    async check(name) {
      await store.check();
      const probe = await store.stage(name, Readable.from([]));
      await probe.abandon();
    },
    stage: (name, content) => store.stage(name, content),
    readText: (name) => store.readText(name),
    writeText: (name, text) => store.put(name, Buffer.from(text)),
    sizeOf: (name, suffix = "") => store.sizeOf(name + suffix),
    open: async (name) => store.stream(name, { offset: 0, length: (await store.sizeOf(name)) ?? 0 }),
    delete: (name) => store.delete(name),
    close: () => store.close(),
  };
}
