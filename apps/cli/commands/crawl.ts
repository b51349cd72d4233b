import type { Preview } from "../../../libs/control/preview.ts";
import type { Tuning } from "../../../libs/handlers/source/tuning.ts";
import type { Report } from "../../../libs/ledger/reports/report.ts";
import { Secrets } from "../../../libs/model/secrets.ts";
import { parseNetworks } from "../../../libs/net/address-guard.ts";
import { NotFoundError, UsageError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import { reportText } from "../report-text.ts";
import type { NamedSource, Session } from "../session.ts";
import { figure, print, printJson, shorten } from "../terminal.ts";
import { conclude, printReport, watchRun } from "../watch.ts";
import type { RunOption } from "./options.ts";
import { atEachSave } from "./watch-source.ts";

interface CrawlOptions extends RunOption, Tuning {
  param?: Record<string, string>;
  out?: string;
  dryRun?: boolean;
  watch?: boolean;
}

/** Starts work on a source, follows it to its end, and prints the outcome with `show`. */
export async function work(
  session: Session,
  source: NamedSource,
  { out, json }: CrawlOptions,
  start: () => Promise<Report>,
  show: (report: Report) => Promise<void> = (report) => printReport(report, json),
): Promise<ExitStatus> {
  const exporting = out === undefined ? null : await import("./records.ts");
  await exporting?.checkDestination(session, { out });
  const signal = session.catchInterrupts();
  await session.prepare(source);
  const first = await start();
  if (source.entry && first.parserVersion !== source.entry.bundle.version) {
    session.screen.warn(
      {},
      `The fleet runs its own copy of ${source.name}, from CREEL_SOURCES, and that differs from ${source.entry.bundle.file}`,
    );
  }
  const report = await watchRun(session, first, signal);
  // The records are the result where they go to standard output.
  if (out === "-") session.screen.say(reportText(report));
  else await show(report);
  const status = await conclude(session, report);
  if (status === EXIT.ok) await exporting?.writeRecords(session, source.name, { out });
  else if (out !== undefined && out !== "-") session.screen.say(`${out} was not written`);
  return status;
}

export async function run(session: Session, argument: string, options: CrawlOptions): Promise<ExitStatus> {
  session.warmUp();
  const source = await session.source(argument);
  const params = { ...source.params, ...options.param };
  if (source.entry && !session.isFleet) {
    // Mistakes show at once, before a data directory is made.
    await session.code.catalog.checkParams(source.entry, params);
    new Secrets(source.entry.settings.secrets, process.env);
    parseNetworks(session.settings.CREEL_ALLOW_NETWORKS);
  }
  return work(session, source, options, () => startCrawl(session, source, params, options));
}

export function rejectUnknownSource(error: unknown): never {
  throw error instanceof NotFoundError ? new UsageError(error.message) : error;
}

export async function startCrawl(
  session: Session,
  { name }: NamedSource,
  params: Record<string, string>,
  { maxPages, maxDepth, rate, concurrency, encoding }: Tuning,
): Promise<Report> {
  const report = await session
    .call("startRun", { source: name, params, maxPages, maxDepth, rate, concurrency, encoding })
    .catch(rejectUnknownSource);
  return report.state === "paused" ? session.call("resumeRun", { run: report.run }) : report;
}

export async function retry(session: Session, argument: string, options: CrawlOptions): Promise<ExitStatus> {
  session.warmUp();
  const source = await session.source(argument);
  const { run, endedAt } = await session.runOf(source, options.run);
  return work(session, source, options, async () => {
    const report = await session.call("retryRun", { run });
    if (report.run !== run) {
      const how = report.reuses ? "starting from its stored responses" : "and asks the site for every page again";
      session.screen.say(`Run ${report.run} is a new attempt at run ${run}, ${how}`);
    } else if (endedAt && report.endedAt === endedAt) {
      session.screen.say(`Nothing to retry: run ${run} is complete. "creel run ${source.name}" starts a new run`);
    }
    return report;
  });
}

function previewText(preview: Preview, { state }: Report): string {
  const lines = Object.entries(preview).flatMap(([kind, { added, changed, removed, examples, fields }]) => [
    `${kind}: ${figure(added)} would appear, ${figure(changed)} would change, ${figure(removed)} would vanish`,
    ...examples.map(
      ({ change, id, before, after }) => `  ${change === "added" ? "+" : "-"} ${id} ${shorten(after ?? before)}`,
    ),
    ...Object.entries(fields).flatMap(([name, field]) => [
      `  ${name}: changes in ${figure(field.changed)}, appears in ${figure(field.appeared)}, vanishes from ${figure(field.vanished)}`,
      ...field.examples.map(({ id, before, after }) => `    ${id}: ${shorten(before, 50)} → ${shorten(after, 50)}`),
    ]),
  ]);
  if (lines.length > 0) return lines.join("\n");
  return state === "complete" ? "No record would change." : "Nothing would be released.";
}

export async function reparse(session: Session, argument: string, options: CrawlOptions): Promise<ExitStatus> {
  const { dryRun = false, json, out } = options;
  if (dryRun && out !== undefined) throw new UsageError("--dry-run keeps no records, so --out has nothing to export");
  if (options.watch && !dryRun) throw new UsageError("--watch goes with --dry-run, so that no save is released");
  if (options.watch)
    return atEachSave(session, argument, (file) => reparse(session, file, { ...options, watch: false }));
  session.warmUp();
  const source = await session.source(argument);
  await session.runOf(source, undefined);
  const params = source.params ? { ...source.params, ...options.param } : options.param;
  const start = () => session.call("reparse", { source: source.name, params, dryRun });
  if (!dryRun) return work(session, source, options, start);

  let run: string | undefined;
  const status = await work(session, source, options, start, async (report) => {
    run = report.run;
    const changes = report.endedAt ? await session.call("getPreview", { run }) : {};
    await (json
      ? printJson({ ...report, changes })
      : print(`${reportText(report)}\n\n${previewText(changes, report)}`));
  });
  if (run) await session.call("discardPreview", { run });
  return status;
}
