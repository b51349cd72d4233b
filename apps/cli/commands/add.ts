import type { Input, Output } from "../../../libs/client/api-client.ts";
import { isWebUrl, MOST_URLS_A_CALL } from "../../../libs/control/api/topics/additions.ts";
import { readUrlList } from "../../../libs/extract/listings/url-list.ts";
import type { Report } from "../../../libs/ledger/reports/report.ts";
import { messageOf, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { Session } from "../session.ts";
import { figure, printJson } from "../terminal.ts";
import { conclude, printReport, watchRun } from "../watch.ts";
import { rejectUnknownSource } from "./crawl.ts";

/** Half of what the API takes, which leaves room for the call's other fields. */
const BATCH_BYTES = 512 * 1024;

type Target = Input<"addRequests">["urls"][number];

interface AddOptions {
  handler?: string;
  data?: string;
  list?: string;
  column?: string;
  param?: Record<string, string>;
  json?: boolean;
}

async function* targetsOf(urls: string[], { list, column }: AddOptions): AsyncGenerator<Target> {
  yield* urls;
  if (list === undefined) return;
  for await (const { url, row } of readUrlList(list, { column }))
    yield Object.keys(row).length > 0 ? { url, data: row } : url;
}

async function* inBatches(targets: AsyncIterable<Target>): AsyncGenerator<Target[]> {
  let [batch, bytes] = [[] as Target[], 0];
  for await (const target of targets) {
    const size = Buffer.byteLength(JSON.stringify(target));
    if (batch.length === MOST_URLS_A_CALL || (batch.length > 0 && bytes + size > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(target);
    bytes += size;
  }
  yield batch;
}

function parseData(text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new UsageError(`--data takes JSON, such as '{"shop":"north"}': ${messageOf(error)}`);
  }
}

/** Follows a partial run to its end. */
async function finish(session: Session, open: Report, signal: AbortSignal, json?: boolean): Promise<ExitStatus> {
  const report = await watchRun(session, open, signal);
  await printReport(report, json);
  const status = await conclude(session, report);
  if (status !== EXIT.ok || report.requests.discovered > 0) return status;
  throw new UsageError(`None of the URLs is in the scope of ${report.source}, so nothing was requested`);
}

function whatFollows({ state, interrupted, source }: Report): string {
  if (state === "paused") return `. It is paused, and "creel resume ${source}" lets it go on`;
  return interrupted ? `. It was interrupted, and "creel run ${source}" resumes it` : "";
}

export async function add(
  session: Session,
  argument: string,
  urls: string[],
  options: AddOptions,
): Promise<ExitStatus> {
  const { handler, list, json } = options;
  if (urls.length === 0 && list === undefined)
    throw new UsageError("Give the URLs to add, or a file of them with --list");
  const mistake = urls.find((url) => !isWebUrl(url));
  if (mistake !== undefined) throw new UsageError(`"${mistake}" is not a URL that begins with http:// or https://`);
  const data = parseData(options.data);
  session.warmUp();
  const source = await session.source(argument);
  const input = { source: source.name, params: { ...source.params, ...options.param }, handler, data };
  const signal = session.catchInterrupts();
  // A run may end between two batches, and the next then starts another.
  const fed = new Map<string, { report: Output<"addRequests">; count: number }>();
  try {
    for await (const batch of inBatches(targetsOf(urls, options))) {
      if (signal.aborted) break;
      if (fed.size === 0) await session.prepare(source);
      const report = await session.call("addRequests", { ...input, urls: batch }).catch(rejectUnknownSource);
      fed.set(report.run, { report, count: (fed.get(report.run)?.count ?? 0) + batch.length });
    }
  } finally {
    for (const { report, count } of fed.values())
      session.screen.say(`Run ${report.run} of ${source.name} has taken ${figure(count)} URL(s)${whatFollows(report)}`);
  }
  let status: ExitStatus = signal.aborted ? EXIT.interrupted : EXIT.ok;
  for (const { report } of fed.values()) {
    if (report.onlyAdded && report.state !== "paused") status = (await finish(session, report, signal, json)) || status;
    else if (json) await printJson(report);
  }
  return status;
}
