import { Readable } from "node:stream";
import { S3Store } from "../../backends/store/s3-store.ts";
import type { Folder } from "./folder.ts";

export function s3Folder(url: string, endpoint: string | undefined): Folder {
  const store = new S3Store({ url, endpoint, urlSetting: "--out" });
  return {
    async check(name) {
      await store.check();
      const probe = await store.stage(name, Readable.from([]));
      await probe.abandon();
    },
    stage: (name, content) => store.stage(name, content),
    readText: (name) => store.readText(name),
    sizeOf: (name, suffix = "") => store.sizeOf(name + suffix),
    open: async (name) => store.stream(name, { offset: 0, length: (await store.sizeOf(name)) ?? 0 }),
    delete: (name) => store.delete(name),
    close: () => store.close(),
  };
}
