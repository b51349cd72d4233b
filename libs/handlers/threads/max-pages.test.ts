import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundleSource } from "../source/bundle.ts";
import { Thread } from "./thread.ts";

const LIMITS = { seconds: 60 };

async function threadWith(fields) {
  const folder = await mkdtemp(join(tmpdir(), "creel-cap-"));
  const thread = new Thread({ memoryMb: 256, onOutput() {} });
  onTestFinished(() => Promise.all([thread.close(), rm(folder, { recursive: true })]));
  const file = join(folder, "source.ts");
  await writeFile(file, `export default { name: "cap", handlers: { parse() {} }, ${fields} };`);
  await thread.select(await bundleSource(file));
  return thread;
}

test("a run's maxPages above its source's lets a long start run to its end", async () => {
  const thread = await threadWith(`limits: { maxPages: 1 },
    *start() { for (let n = 0; n < 5001; n++) yield "http://x.test/" + n; }`);
  await thread.call("beginStarts", [{}, 6000], LIMITS);
  const chunks = [];
  while (!chunks.at(-1)?.last) chunks.push(await thread.call("nextStarts", [], LIMITS));
  expect([chunks.flatMap(({ starts }) => starts).length, chunks.at(-1).counts]).toEqual([5001, {}]);
});

test("under a run's maxPages, a sitemap's pages go before further sitemaps", async () => {
  const thread = await threadWith('start: "http://x.test/"');
  const url = "http://x.test/sitemap.xml";
  const task = {
    ...{ url, kind: "sitemap", details: '{"handler":"parse"}', priority: 0, member: null },
    response: { url, status: 200, headers: {}, fetchedAt: 0 },
    body: Buffer.from("<urlset><url><loc>http://x.test/a</loc></url></urlset>"),
  };
  const priorities = [];
  const onPage = ({ links }) => priorities.push(links[0].priority);
  await thread.call("parse", [{}, [task, { ...task, isCapped: true }]], { ...LIMITS, onPage });
  expect(priorities).toEqual([0, 1]);
});
