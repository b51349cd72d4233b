import type { Query } from "../extract/page/queries.ts";
import type { Bundle } from "../handlers/source/bundle.ts";
import type { PageTask, TracedQuery } from "../handlers/threads/protocol.ts";
import { SourceThrew, type Thread, ThreadDied } from "../handlers/threads/thread.ts";
import type { ThreadPool } from "../handlers/threads/thread-pool.ts";
import type { StoredPage } from "../ledger/reports/stored-pages.ts";
import type { RenderedData } from "../model/rendering.ts";
import { failed, type StoredResponse } from "../model/request.ts";
import { emptyResult, type PageResult } from "../model/results.ts";
import { UsageError } from "../util/errors.ts";

/** All that a handler is given of a page. */
export interface HandlerInput extends Pick<StoredPage, "handler" | "data"> {
  response: Pick<StoredResponse, "url" | "status" | "headers" | "fetchedAt">;
  body: Buffer;
  /** Only where the browser gave the page. */
  rendered?: RenderedData | undefined;
}

function taskOf({ handler, data, response, body, rendered }: HandlerInput): PageTask {
  return {
    url: response.url,
    kind: "page",
    details: JSON.stringify({ handler, data }),
    isStart: false,
    priority: 0,
    response: { ...response, engine: rendered ? "browser" : "http", sha256: null },
    size: body.length,
    member: null,
    body,
    rendered,
  };
}

/** Runs one version of a source on pages that are at hand, in the threads and under the limits of a crawl. */
export class Runner {
  constructor(
    readonly threadPool: ThreadPool,
    readonly bundle: Bundle,
    readonly params: Record<string, string>,
  ) {}

  async run(page: HandlerInput): Promise<PageResult> {
    const [result = emptyResult()] = await this.runAll([page]);
    return result;
  }

  /** A page that stops its thread fails alone. */
  async runAll(pages: HandlerInput[]): Promise<PageResult[]> {
    const results: PageResult[] = [];
    while (results.length < pages.length) {
      const tasks = pages.slice(results.length).map(taskOf);
      const death = await this.#inThread((thread, seconds) =>
        thread.call("parse", [this.params, tasks], { seconds, onPage: (result) => results.push(result) }),
      );
      if (death && results.length < pages.length) {
        results.push(
          emptyResult({ ...failed("handler", `the handler was stopped: ${death.message}`), stage: "parse" }),
        );
      }
    }
    return results;
  }

  async trace(page: HandlerInput, swaps: Map<string, Query> = new Map()): Promise<TracedQuery[]> {
    const traced = await this.#inThread((thread, seconds) =>
      thread.call("trace", [this.params, taskOf(page), swaps], { seconds }),
    );
    return traced instanceof ThreadDied ? [] : traced;
  }

  #inThread<Result>(work: (thread: Thread, seconds: number) => Promise<Result>): Promise<Result | ThreadDied> {
    return this.threadPool.use(async (thread) => {
      const { limits } = await thread.select(this.bundle);
      await thread.prepareToParse();
      return work(thread, limits.handlerSeconds).catch((error) => {
        if (error instanceof ThreadDied) return error;
        throw error instanceof SourceThrew ? new UsageError(`${this.bundle.file}: ${error.message}`) : error;
      });
    });
  }
}
