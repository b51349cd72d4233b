import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { DamagedError } from "../../backends/store/store.ts";
import { unpackBody } from "../../backends/store/warc-record.ts";
import { Page } from "../../extract/page/page.ts";
import { type Ending, failed, isListing, type RequestDetails, type RequestError } from "../../model/request.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { isLoginStep } from "../../model/session.ts";
import { watchHeaders } from "../../model/steady-headers.ts";
import { blockSign } from "../../net/block-signs/block-signs.ts";
import { whyUnhandled } from "../../policy/parse/statuses.ts";
import { traitsOf } from "../../policy/release/traits.ts";
import { UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/validate.ts";
import type { Context } from "../source/types.ts";
import { emitScreenshot, unpackAttachments } from "./attachments.ts";
import { emitFile } from "./downloads.ts";
import { emitPageObjects, emitThroughSteps } from "./extensions.ts";
import { readFeed, readSitemap } from "./listings.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { contentOf } from "./page-content.ts";
import { PageOutput } from "./page-output.ts";
import { pageUsage } from "./page-usage.ts";
import type { PageTask } from "./protocol.ts";
import { asLoginStep, lapseOf, needsHandler } from "./session-pages.ts";
import { describeUserError } from "./user-error.ts";

const STRAGGLER_MS = 1000;

function refusalOf(source: LoadedSource, task: PageTask, { statuses }: RequestDetails, page: Page): Ending | null {
  const { kind, isStart, member, body } = task;
  // Not the page's own headers, which note what the handler reads.
  const { status, headers } = task.response;
  const sign = blockSign({ status, headers, body: page.bytes }) ?? ((member ?? body) && source.blocked?.(page));
  return whyUnhandled({ kind, isStart, url: page.url, status, statuses, blockSign: sign });
}

/** How many timers, file reads and sockets this thread is waiting on. */
function pendingWork(): number {
  return process.getActiveResourcesInfo().length;
}

async function runHandler(output: PageOutput, task: PageTask, params: unknown, error?: RequestError): Promise<void> {
  const { details } = output;
  const context: Context<Record<string, unknown>, unknown> = {
    emit: (kind, data) => emitThroughSteps(output, kind, data, params),
    follow: (targets, options) => output.follow(targets, options),
    count: (name, amount) => output.count(name, amount),
    data: details.data ?? {},
    isLimited: task.isLimited ?? false,
    params,
    error: error as RequestError,
  };
  const { handlers } = output.source;
  if (!Object.hasOwn(handlers, details.handler)) {
    throw new UsageError(
      `there is no handler "${details.handler}". ${suggest(details.handler, Object.keys(handlers))}`,
    );
  }
  const pendingBefore = pendingWork();
  const value: unknown = await handlers[details.handler]?.(output.page, context);
  if (Object.prototype.toString.call(value).endsWith("Generator]")) {
    throw new UsageError(`the handler "${details.handler}" is a generator: call emit and follow in place of yield`);
  }
  // What a handler began and forgot to await may still emit, so the page is not over until that has ended.
  await nextTurn();
  for (let waited = 0; pendingWork() > pendingBefore && waited < STRAGGLER_MS; waited += 10) await sleep(10);
}

async function read(output: PageOutput, task: PageTask, params: unknown): Promise<PageResult> {
  const { details } = output;
  if (task.kind === "sitemap") await readSitemap(output, details, task);
  else if (task.kind === "feed") await readFeed(output, details, task);
  else if (task.kind === "download") emitFile(output, task, details);
  else {
    await emitPageObjects(output, params);
    await runHandler(output, task, params);
  }
  emitScreenshot(output, task, details);
  return output.finish();
}

/** For `onError`, and for a status that the request lists. The handler gets what is not the page, so nothing else reads it. */
async function readError(output: PageOutput, task: PageTask, params: unknown): Promise<PageResult> {
  const { error, response } = task;
  await runHandler(output, task, params, error);
  if (error) output.note(`handled.${error.cause}`);
  else if (response.status === 401 || response.status === 403) output.note("expectedForbidden");
  const result = output.finish();
  return {
    ...result,
    error: error ?? { cause: "status", reason: `HTTP ${response.status}` },
    traits: { records: result.records.length, links: result.links.length, signs: ["error"] },
    isVolatile: true,
  };
}

function endingOf(error: unknown, task: PageTask): PageResult["ending"] {
  if (error instanceof DamagedError) return { ...failed("store", error.message), stage: "fetch" };
  // The fault of a sitemap is the site's, so a retry fetches it again.
  if (isListing(task.kind)) return { ...failed(task.kind, describeUserError(error)), stage: "fetch" };
  return { ...failed("handler", describeUserError(error)), stage: "parse" };
}

function addTraits(result: PageResult, task: PageTask, { bytes }: Page): PageResult {
  const { url, status, headers } = task.response;
  const answer = { askedUrl: task.url, url, status, headers, bytes };
  const { records, links } = result;
  // A handler that posts a login form has expected it.
  const logsIn = () => links.some(({ details }) => (JSON.parse(details) as RequestDetails).method === "POST");
  const { heading, signs, login } = traitsOf(answer, bytes.length > 0 || task.size === 0);
  result.traits = {
    records: records.filter(({ cites }) => !cites).length,
    links: links.length,
    heading,
    signs,
    login: login && !logsIn() ? login : undefined,
  };
  if (result.traits.login) result.counts.loginForms = 1;
  return result;
}

async function answer(source: LoadedSource, task: PageTask, page: Page, params: unknown): Promise<PageResult> {
  const details: RequestDetails = JSON.parse(task.details);
  if (task.error)
    return readError(new PageOutput(source, page, { ...details, handler: details.onError ?? "" }), task, params);
  const refusal = refusalOf(source, task, details, page);
  // A block page is no reason to log in again.
  const ending = (refusal?.cause !== "blocked" && lapseOf(source, details, page)) || refusal;
  if (ending) return emptyResult({ ...ending, stage: "fetch" });
  if (!needsHandler(details))
    return isLoginStep(details) ? asLoginStep(emptyResult(), task, page, details) : emptyResult();
  const output = new PageOutput(source, page, details);
  const isError = task.kind === "page" && page.status >= 300;
  const result = await (isError ? readError : read)(output, task, params).catch((error) =>
    emptyResult(endingOf(error, task)),
  );
  if (isLoginStep(details)) return asLoginStep(result, task, page, details);
  if (isError) return result;
  const { traits } = addTraits(result, task, page);
  if (traits && details.refresh && !isListing(task.kind)) traits.content = contentOf(source, page.url, result);
  return result;
}

/** A stored response in, records and requests out. A handler that throws yields nothing but its error. */
export async function handlePage(source: LoadedSource, task: PageTask, params: unknown): Promise<PageResult> {
  const { url, status, headers, fetchedAt } = task.response;
  const userAgent = source.userAgent ?? source.headers["user-agent"] ?? "creel";
  let result: PageResult;
  try {
    const bytes = task.member ? unpackBody(task.member) : Buffer.from(task.body ?? []);
    let wasHeaderRead = false;
    const watched = watchHeaders(headers, () => {
      wasHeaderRead = true;
    });
    const page = new Page({
      url,
      status,
      headers: watched,
      fetchedAt: new Date(fetchedAt),
      bytes,
      encoding: task.encoding ?? source.encoding,
      engine: task.response.engine,
      userAgent,
      ...unpackAttachments(task),
    });
    result = await answer(source, task, page, params);
    if (result.records.length > 0) result.usage = pageUsage(task.response, bytes, userAgent, page.metaMarkup);
    if (wasHeaderRead || page.wasTimeRead) result.isVolatile = true;
  } catch (error) {
    result = emptyResult(endingOf(error, task));
  }
  if (status !== 0) result.counts[`status.${status}`] = 1;
  if (result.ending && isListing(task.kind)) result.counts["partial.listing"] = 1;
  return result;
}
