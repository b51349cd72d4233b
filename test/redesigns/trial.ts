/** Repairs a source against pages that are held in memory. */

import { bundleSource } from "../../libs/handlers/source/bundle.ts";
import type { ThreadPool } from "../../libs/handlers/threads/thread-pool.ts";
import type { StoredPage } from "../../libs/ledger/reports/stored-pages.ts";
import { outputOf } from "../../libs/tools/fixtures/output.ts";
import { repair } from "../../libs/tools/repair/repair.ts";
import { SourceText } from "../../libs/tools/repair/source-text.ts";
import { type HandlerInput, Runner } from "../../libs/tools/runner.ts";
import { canonicalJson } from "../../libs/util/json.ts";
import { RedesignedShop, type ShopPage } from "./shop.ts";

type Written = Pick<ShopPage, "path" | "handler" | "html">;

function inputOf({ path, handler, html }: Written): HandlerInput {
  const headers = { "content-type": "text/html" };
  const response = { url: `https://shop.example${path}`, status: 200, headers, fetchedAt: "2026-01-01T00:00:00Z" };
  return { handler, data: null, response, body: Buffer.from(html) };
}

/** Gives the repair, and a way to run the source as it would then be. */
export async function repairPages(threadPool: ThreadPool, file: string, olds: Written[], freshes: Written[]) {
  const runner = new Runner(threadPool, await bundleSource(file), {});
  const inputs = new Map<StoredPage, HandlerInput>();
  async function store(written: Written): Promise<StoredPage> {
    const input = inputOf(written);
    const records = (await runner.run(input)).records.map(({ kind, id, data }) => ({
      kind,
      id,
      data: JSON.parse(data),
    }));
    const page = {
      ...input,
      key: written.path,
      url: input.response.url,
      response: { ...input.response, sha256: "", engine: "http", attachments: null },
      records,
    };
    inputs.set(page, input);
    return page;
  }
  const [released, latest] = [await Promise.all(olds.map(store)), await Promise.all(freshes.map(store))];
  const found = await repair(runner, { released, latest, load: async (page) => inputs.get(page) as HandlerInput });
  const { texts } = await SourceText.read(runner.bundle);
  for (const [path, { after }] of found.texts) texts.set(path, after);
  const patched = new Runner(threadPool, await bundleSource(file, texts), {});
  return { ...found, run: async (page: Written) => outputOf(await patched.run(inputOf(page))) };
}

/** `wrong` names the fields that give false values once patched, and `missed` those that stay empty. */
export async function trial(threadPool: ThreadPool, file: string, seed: number) {
  const shop = new RedesignedShop(seed);
  const found = await repairPages(threadPool, file, shop.pages(false), shop.pages(true));
  const [wrong, missed] = [new Set<string>(), new Set<string>()];
  for (const page of [...shop.pages(true), ...shop.pages(true, 1)]) {
    const { records, requests } = await found.run(page);
    const links = requests.map(({ url }) => new URL(url).pathname);
    if (links.some((link) => !page.links.includes(link))) wrong.add("links");
    if (page.links.some((link) => !links.includes(link))) missed.add("links");
    if (records.length !== page.records.length) {
      (records.length > page.records.length ? wrong : missed).add("records");
      continue;
    }
    for (const [index, truth] of page.records.entries()) {
      for (const [field, value] of Object.entries(truth)) {
        const got = canonicalJson(records[index]?.data[field]);
        if (got !== canonicalJson(value)) (got === "null" || got === "[]" ? missed : wrong).add(field);
      }
    }
  }
  return { gone: shop.gone, repairs: found.repairs, wrong: [...wrong], missed: [...missed] };
}
