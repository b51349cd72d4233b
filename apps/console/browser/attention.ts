/** What the first screen leads with: each thing that is wrong, why, and where to look. */
import type { Backfill, Domain, Report, Schedule, Source } from "./api/types.ts";
import { count, counted, duration, relative } from "./format.ts";
import { href, to } from "./route.ts";

const STALLED_MS = 60_000;
const OVERDUE_MS = 120_000;

export interface Concern {
  /** Bad: data is missing or work has stopped. Warn: it may come to that, or an operator chose it. */
  tone: "bad" | "warn";
  title: string;
  details: string[];
  link?: string;
  /** The run, where there is one to act on. */
  report?: Report;
}

export interface FleetState {
  sources: Source[];
  brokenFiles: { file: string; problem: string }[];
  /** Each with how long it has been seen to stand still. */
  openRuns: { report: Report; stillMs: number }[];
  domains: Domain[];
  backfills: Backfill[];
}

function commonestFirst(counts: [string, number][]): string {
  return counts
    .sort(([, a], [, b]) => b - a)
    .map(([name, amount]) => `${name} (${count(amount)})`)
    .join(", ");
}

function causesOf({ failed, statuses }: Report): string[] {
  const causes = commonestFirst(Object.entries(failed));
  const errors = commonestFirst(Object.entries(statuses).filter(([status]) => Number(status) >= 400));
  return causes ? [`Causes: ${causes}${errors && `. HTTP errors: ${errors}`}`] : [];
}

function ofRun(report: Report, tone: Concern["tone"], what: string, details: string[]): Concern[] {
  const title = `${report.source}: run ${report.run} ${what}`;
  return [{ tone, title, details: [...details, ...causesOf(report)], link: to.run(report.run), report }];
}

function ofLatestRun({ latestRun: report }: Source): Concern[] {
  if (report?.state !== "incomplete" || report.release) return [];
  const failedChecks = report.checks.filter(({ passed }) => !passed).map(({ name, detail }) => `${name}: ${detail}`);
  return ofRun(report, "bad", "is incomplete, and was not released", failedChecks);
}

function ofOpenRun({ report, stillMs }: FleetState["openRuns"][number]): Concern[] {
  const { open, failed } = report.requests;
  const waiting = `${counted(open, "request")} still open`;
  const reasons = report.waitingFor.map(({ detail }) => `Waiting for ${detail}`);
  if (report.waitingFor.some(({ cause }) => cause === "handlers")) return ofRun(report, "bad", "was paused", reasons);
  if (report.state === "paused") return ofRun(report, "warn", "is paused", [waiting]);
  if (report.interrupted) return ofRun(report, "warn", "was interrupted", [`${waiting}. Start it again to go on`]);
  if (stillMs > STALLED_MS) {
    return ofRun(report, "bad", `has not moved for ${duration(stillMs)}`, [waiting, ...reasons]);
  }
  const { rejected } = report.records;
  if (failed + rejected === 0) return [];
  const soFar = `${counted(failed, "failed request")} and ${counted(rejected, "rejected record")} so far`;
  return ofRun(report, "warn", "has failures", [soFar]);
}

function ofSchedule({ source, cron, problem, skipped, nextAt }: Schedule): Concern[] {
  const concern = (tone: Concern["tone"], what: string, detail: string) => [
    { tone, title: `${source}: the schedule ${cron} ${what}`, details: [detail], link: href("schedules") },
  ];
  if (problem) return concern("bad", "cannot fire", problem);
  if (nextAt && Date.now() - Date.parse(nextAt) > OVERDUE_MS)
    return concern("bad", "is overdue", `It was due ${relative(nextAt)}`);
  return skipped > 0 ? concern("warn", `skipped ${counted(skipped, "tick")}`, "An earlier run was still open") : [];
}

function ofBackfill({ backfill, source, state, problem, progress: { incomplete } }: Backfill): Concern[] {
  const concern = (tone: Concern["tone"], what: string, ...details: string[]) => [
    { tone, title: `${source}: backfill ${backfill} ${what}`, details, link: to.backfill(backfill) },
  ];
  if (state === "cancelled") return [];
  if (problem) return concern("bad", "cannot go on", problem);
  if (incomplete) return concern("bad", `has ${counted(incomplete, "incomplete window")}`);
  return state === "paused" ? concern("warn", "is paused") : [];
}

function ofDomain({ domain, blocked, paused, pausedUntil, refusingUntil, backlog, lastErrors }: Domain): Concern[] {
  const concern = (what: string, detail: string): Concern[] => [
    { tone: "warn", title: `${domain} ${what}`, details: [detail], link: to.domain(domain) },
  ];
  const waiting = `${counted(backlog, "request")} waiting`;
  if (blocked !== null) return concern("is blocked by an operator", blocked);
  if (paused)
    return concern("is paused by an operator", pausedUntil ? `${waiting}; ends ${relative(pausedUntil)}` : waiting);
  if (refusingUntil) return concern("is refusing requests", `${waiting}; next try ${relative(refusingUntil)}`);
  const retried = lastErrors.find(({ willRetry }) => willRetry);
  return retried ? concern("gives errors that are being retried", retried.reason) : [];
}

/** The worst come first. */
export function concernsOf({ sources, brokenFiles, openRuns, domains, backfills }: FleetState): Concern[] {
  const all: Concern[] = [
    ...brokenFiles.map(
      ({ file, problem }): Concern => ({ tone: "bad", title: `${file} does not load`, details: [problem] }),
    ),
    ...sources.flatMap(ofLatestRun),
    ...openRuns.flatMap(ofOpenRun),
    ...sources.flatMap(({ schedules }) => schedules.flatMap(ofSchedule)),
    ...backfills.flatMap(ofBackfill),
    ...domains.flatMap(ofDomain),
  ];
  return [...all.filter(({ tone }) => tone === "bad"), ...all.filter(({ tone }) => tone === "warn")];
}
