/** What `import … from "creel/testing"` gives. The source runs as in a crawl: in a thread, with no network. */
import { fileURLToPath } from "node:url";
import type { Bundle } from "../handlers/source/bundle.ts";
import type { ThreadPool } from "../handlers/threads/thread-pool.ts";
import { openSourceCode } from "../runtime/source-code.ts";
import { CreelError } from "../util/errors.ts";
import { toJson } from "../util/json.ts";
import { readSettings } from "../util/settings.ts";
import { checkAll } from "./fixtures/check.ts";
import { type Difference, type HandlerOutput, outputOf } from "./fixtures/output.ts";
import { Runner } from "./runner.ts";

export interface FixtureDifference extends Difference {
  fixture: string;
}

export interface HandlerOptions {
  /** Default: `parse`. */
  handler?: string;
  /** The page's address, which its links are resolved against. Default: `https://example.com/`. */
  url?: string;
  data?: Record<string, unknown>;
  params?: Record<string, string>;
  /** Default: `text/html`. */
  contentType?: string;
}

async function withSource<Result>(
  source: string | URL,
  work: (threadPool: ThreadPool, bundle: Bundle) => Promise<Result>,
): Promise<Result> {
  const { threadPool, catalog } = openSourceCode(readSettings(), (text) => process.stderr.write(text));
  try {
    const { bundle } = await catalog.load(typeof source === "string" ? source : fileURLToPath(source));
    return await work(threadPool, bundle);
  } finally {
    await threadPool.close();
  }
}

/**
 * Checks a source's file against its fixtures, as `creel test` does. Gives the differences, so none where it passes.
 *
 * @throws If the source is invalid, or has no fixtures.
 */
export async function checkFixtures(source: string | URL): Promise<FixtureDifference[]> {
  const checks = await withSource(source, checkAll);
  return checks.flatMap(({ name, differences }) => differences.map((one) => ({ fixture: name, ...one })));
}

/**
 * Runs one handler of a source's file on a string of HTML.
 *
 * @throws If the source is invalid, or the handler throws.
 */
export async function runHandler(
  source: string | URL,
  html: string,
  {
    handler = "parse",
    url = "https://example.com/",
    data,
    params = {},
    contentType = "text/html",
  }: HandlerOptions = {},
): Promise<Required<Omit<HandlerOutput, "error">>> {
  const headers = { "content-type": `${contentType.split(";")[0]}; charset=utf-8` };
  const response = { url, status: 200, headers, fetchedAt: new Date().toISOString() };
  const page = { handler, data: toJson(data, "data"), response, body: Buffer.from(html) };
  const result = await withSource(source, (threadPool, bundle) => new Runner(threadPool, bundle, params).run(page));
  const { records, requests, rejected = [], error } = outputOf(result);
  if (error) throw new CreelError(error);
  return { records, requests, rejected };
}
