import { allOf } from "../../../libs/control/api/paging.ts";
import type { Report } from "../../../libs/ledger/reports/report.ts";
import { ConflictError } from "../../../libs/util/errors.ts";
import { EXIT, type ExitStatus } from "../exit-status.ts";
import type { NamedSource, Session } from "../session.ts";
import { printReport } from "../watch.ts";
import { work } from "./crawl.ts";
import type { RunOption } from "./options.ts";

/** Does it to the run named, or else to each open run of the source, and gives the newest's report. */
async function toOpenRuns(
  session: Session,
  source: NamedSource,
  call: "pauseRun" | "resumeRun" | "cancelRun",
  only: string | undefined,
): Promise<Report> {
  const latest = await session.runOf(source, only);
  if (only) return session.call(call, { run: only });
  const reports: Report[] = [];
  for await (const { run } of allOf((cursor) =>
    session.call("listRuns", { source: source.name, open: true, cursor }),
  )) {
    reports.push(await session.call(call, { run }));
  }
  const [newest, ...others] = reports;
  if (!newest)
    throw new ConflictError(`${source.name} has no open run: its latest, run ${latest.run}, is ${latest.state}`);
  for (const { run, state, interrupted } of others) {
    session.screen.say(
      interrupted && state === "running"
        ? `Run ${run} waits for a command of its own: creel resume ${source.name} --run ${run}`
        : `Run ${run} is ${state} too`,
    );
  }
  return newest;
}

export async function pause(session: Session, argument: string, { run, json }: RunOption): Promise<ExitStatus> {
  await printReport(await toOpenRuns(session, await session.source(argument), "pauseRun", run), json);
  return EXIT.ok;
}

export async function cancel(session: Session, argument: string, { run, json }: RunOption): Promise<ExitStatus> {
  await printReport(await toOpenRuns(session, await session.source(argument), "cancelRun", run), json);
  return EXIT.ok;
}

/** Where no other process is there to work on the run, this one sees it to its end. */
export async function resume(session: Session, argument: string, options: RunOption): Promise<ExitStatus> {
  const source = await session.source(argument);
  const report = await toOpenRuns(session, source, "resumeRun", options.run);
  if (report.interrupted && !session.isFleet)
    return work(session, source, options, () => session.call("attend", { run: report.run, attended: true }));
  await printReport(report, options.json);
  return EXIT.ok;
}

export async function release(session: Session, argument: string, options: RunOption): Promise<ExitStatus> {
  const before = await session.runOf(await session.source(argument), options.run);
  const report = await session.call("releaseRun", { run: before.run });
  if (report.release?.at === before.release?.at)
    session.screen.say(`Run ${report.run} is the latest release already, so nothing has changed`);
  await printReport(report, options.json);
  return EXIT.ok;
}
