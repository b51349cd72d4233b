import { fileURLToPath } from "node:url";
import { allOf } from "../../libs/control/api/paging.ts";
import { definingFile } from "../../libs/handlers/source/defining-file.ts";
import type { Subscription } from "../../libs/ledger/records/subscriptions.ts";
import type { Report } from "../../libs/ledger/reports/report.ts";
import type { ExportedRecord } from "../../libs/model/exported-record.ts";
import { UsageError } from "../../libs/util/errors.ts";
import { rejectUnknownSource, startCrawl } from "../cli/commands/crawl.ts";
import { checkDestination, writeRecords } from "../cli/commands/records.ts";
import { type NamedSource, Session } from "../cli/session.ts";
import { watchRun } from "../cli/watch.ts";
import { deliverChanges } from "./deliver-changes.ts";
import type { CrawlOptions, Listener, Place, RecordsOptions, SourceReference } from "./options.ts";

function openSession({ dataDir, coordinatorUrl, token }: Place): Session & AsyncDisposable {
  const given = Object.entries({
    CREEL_DATA_DIR: dataDir,
    CREEL_COORDINATOR_URL: coordinatorUrl,
    CREEL_API_TOKEN: token,
  });
  const session = new Session({
    ...process.env,
    ...Object.fromEntries(given.filter(([, value]) => value !== undefined)),
  });
  return Object.assign(session, { [Symbol.asyncDispose]: () => session.close() });
}

async function sourceOf(session: Session, reference: SourceReference): Promise<NamedSource> {
  if (typeof reference === "string") return session.source(reference);
  if (reference instanceof URL)
    return session.source(reference.protocol === "file:" ? fileURLToPath(reference) : reference.href);
  const file = definingFile(reference);
  const source = file === undefined ? undefined : await session.source(file);
  if (source?.name === reference.name) return source;
  throw new UsageError(
    `The source "${reference.name}" must be made by defineSource in a file of its own, or be the first that its file crawls`,
  );
}

async function tellOfEnd(
  session: Session,
  report: Report,
  listeners: Listener[],
  subscription: Subscription | undefined,
): Promise<void> {
  const { run } = report;
  if (listeners.some(({ failure }) => failure)) {
    for await (const failure of allOf((cursor) => session.call("listFailures", { run, cursor }))) {
      for (const listener of listeners) await listener.failure?.(failure);
    }
  }
  if (subscription) await deliverChanges(session, subscription.subscription, listeners);
  for (const listener of listeners) await listener.end?.(report);
}

export async function crawl(reference: SourceReference, options: CrawlOptions): Promise<Report> {
  const { out, listeners = [], signal = new AbortController().signal } = options;
  await using session = openSession(options);
  const source = await sourceOf(session, reference);
  if (out !== undefined) await checkDestination(session, { out });
  await session.prepare(source);
  const params = { ...source.params, ...options.params };
  // Before the run starts, since on a fleet it may be released after this program has died.
  const subscription = listeners.some(({ change }) => change)
    ? await session
        .call("subscribe", { source: source.name, params, name: options.subscription })
        .catch(rejectUnknownSource)
    : undefined;
  let figures = "";
  const first = await startCrawl(session, source, params, options);
  const report = await watchRun(session, first, signal, async (progress) => {
    if (figures === JSON.stringify(progress)) return;
    figures = JSON.stringify(progress);
    for (const listener of listeners) await listener.progress?.(progress);
  });
  if (report.endedAt) await tellOfEnd(session, report, listeners, subscription);
  if (out !== undefined && report.state === "complete") await writeRecords(session, source.name, { out });
  return report;
}

export async function* records(reference: SourceReference, options: RecordsOptions): AsyncGenerator<ExportedRecord> {
  await using session = openSession(options);
  const { name: source } =
    typeof reference === "string" || reference instanceof URL ? await sourceOf(session, reference) : reference;
  const { kind, latest } = options;
  yield* (await session.ask((client) => client.lines("exportRecords", { source, kind, latest }))).items;
}
