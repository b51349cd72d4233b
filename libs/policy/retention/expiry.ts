/** Which of a source's runs and releases are past keeping. Lists are newest first. */

import type { Retention } from "../../model/retention.ts";

const DAY_MS = 86_400_000;
/** Params that the source has gone on without for this long are given up, and count as one-offs. */
const ABANDONED_AFTER_MS = 90 * DAY_MS;

export interface Limits {
  /** The newest that stay whatever their age. */
  keep: number;
  olderThanMs: number;
  /** The limits are a retention's, which also covers one-off params, releases and reports. */
  coversHistory: boolean;
}

/** Null where everything is kept. */
export function limitsOf({ runs, days }: Retention): Limits | null {
  if (runs === undefined && days === undefined) return null;
  return { keep: runs ?? 1, olderThanMs: (days ?? 0) * DAY_MS, coversHistory: true };
}

export interface EndedRun {
  id: number;
  paramsKey: string;
  ageMs: number;
  isPruned: boolean;
  /** Its params have been crawled more than once. */
  recurs: boolean;
  isScheduled: boolean;
  /** It is incomplete and not released. */
  isHeld: boolean;
  isOfOpenBackfill: boolean;
}

/**
 * The params that keep runs of their own, each with its latest. One-off params are counted together instead, since each
 * would otherwise have a newest run for ever.
 */
export function regularParams(runs: readonly EndedRun[], { coversHistory }: Limits): Map<string, EndedRun> {
  const inUseMs = (runs[0]?.ageMs ?? 0) + ABANDONED_AFTER_MS;
  const regular = runs.filter((run) => !coversHistory || run.isScheduled || (run.recurs && run.ageMs < inUseMs));
  return new Map(regular.reverse().map((run) => [run.paramsKey, run]));
}

export function runsPastLimits(runs: readonly EndedRun[], limits: Limits): EndedRun[] {
  const regular = regularParams(runs, limits);
  const newerRuns = new Map<string, number>();
  const seenParams = new Set<string>();
  return runs.filter((run) => {
    const group = regular.has(run.paramsKey) ? run.paramsKey : "one-off";
    const newer = newerRuns.get(group) ?? 0;
    newerRuns.set(group, newer + 1);
    // The latest run of its params can still be retried, or released by hand.
    const awaitsDecision = run.isHeld && !seenParams.has(run.paramsKey);
    seenParams.add(run.paramsKey);
    const isPast = newer >= limits.keep && run.ageMs >= limits.olderThanMs;
    return isPast && !run.isPruned && !run.isOfOpenBackfill && !awaitsDecision;
  });
}

/** Undefined where all are kept. Releases build on one another, so those after a baseline stay with it. */
export function oldestKeptRelease(
  releases: readonly { id: number; run: number | null; ageMs: number }[],
  limits: Limits,
  baselineRuns: ReadonlySet<number | null>,
): number | undefined {
  const oldest = releases.findLast(
    ({ run, ageMs }, newer) => newer < limits.keep || ageMs < limits.olderThanMs || baselineRuns.has(run),
  );
  return limits.coversHistory && oldest !== releases.at(-1) ? oldest?.id : undefined;
}
