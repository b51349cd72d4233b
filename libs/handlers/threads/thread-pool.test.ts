import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pdfOf, put } from "../../extract/documents/testing/files.ts";
import { bundleSource } from "../source/bundle.ts";
import { Thread } from "./thread.ts";
import { ThreadPool } from "./thread-pool.ts";

function newThread() {
  const thread = new Thread({ memoryMb: 64, onOutput() {} });
  onTestFinished(() => thread.close());
  return thread;
}

async function bundleOf(source: string) {
  const folder = await mkdtemp(join(tmpdir(), "creel-thread-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "source.ts"), source);
  return bundleSource(join(folder, "source.ts"));
}

function twoThreads() {
  const threadPool = new ThreadPool({ threads: 2, memoryMb: 64, onOutput() {} });
  onTestFinished(() => threadPool.close());
  return threadPool;
}

test("leaves its last thread unstarted for a short backlog", async () => {
  const threadPool = twoThreads();
  const threads = await Promise.all(Array.from({ length: 20 }, () => threadPool.use(async (thread) => thread)));
  expect(new Set(threads).size).toBe(1);
});

test("starts its last thread when the others are stuck", async () => {
  const threadPool = twoThreads();
  let second: Promise<unknown> | undefined;
  const stuck = await threadPool.use(async (thread) => {
    second = threadPool.use(async (other) => other);
    await second;
    return thread;
  });
  expect(await second).not.toBe(stuck);
});

test.each([
  ["heap", "Array(1e6).fill(0.5)"],
  ["Buffers", "Buffer.alloc(8e6, 1)"],
])("stops a page that fills its %s in a loop, and not the slow page beside it", async (_, allocation) => {
  const bundle = await bundleOf(
    `import { defineSource } from "creel";
    export default defineSource({
      name: "memory",
      start: ["http://x.test/"],
      records: { item: { key: "id" } },
      handlers: {
        parse(page) {
          const isOver = new Int32Array(page.headers.flag);
          const kept = [];
          while (!Atomics.load(isOver, 0)) if (page.url.endsWith("greedy") && kept.length < 40) kept.push(${allocation});
        },
      },
    });`,
  );
  const [slow, greedy] = [newThread(), newThread()];
  for (const thread of [slow, greedy]) await thread.select(bundle).then(() => thread.prepareToParse());

  // Both handlers spin until this is set, so only an interrupt can measure them.
  const flag = new SharedArrayBuffer(4);
  const endings = [];
  const parse = (thread, url) => {
    const response = { url, status: 200, headers: { flag }, fetchedAt: 0 };
    const task = { url, kind: "page", details: '{"handler":"parse"}', response, member: null };
    return thread.call("parse", [{}, [task]], { seconds: 10, onPage: (page) => endings.push(page.ending) });
  };
  const innocent = parse(slow, "http://x.test/slow");
  await expect(parse(greedy, "http://x.test/greedy")).rejects.toThrow("out of memory");
  Atomics.store(new Int32Array(flag), 0, 1);
  await innocent;
  expect(endings).toEqual([undefined]);
});

test("a document's pages lengthen the time limit, but reading them again does not", async () => {
  const bundle = await bundleOf(
    `import { defineSource } from "creel";
    export default defineSource({
      name: "time",
      start: ["http://x.test/"],
      handlers: { async parse(page) { for (;;) await page.article().then(() => new Promise((go) => setTimeout(go, 200))); } },
    });`,
  );
  const thread = new Thread({ memoryMb: 512, onOutput() {} });
  onTestFinished(() => thread.close());
  await thread.select(bundle).then(() => thread.prepareToParse());
  const response = { url: "http://x.test/", status: 200, headers: {}, fetchedAt: 0 };
  const body = pdfOf(...Array(10).fill(put(50, 300, "Tides")));
  const task = { url: response.url, kind: "page", details: '{"handler":"parse"}', response, body };
  await expect(thread.call("parse", [{}, [task]], { seconds: 3 })).rejects.toThrow("the limit of 4 s");
});
