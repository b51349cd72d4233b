/** Which of a source's runs and releases are past keeping. Lists are newest first. */

import type { Retention } from "../../model/retention.ts";

const DAY_MS = 86_400_000;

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
  /** Its params have been crawled more than once, or have a schedule. */
  recurs: boolean;
  /** It is incomplete and not released. */
  isHeld: boolean;
  isOfOpenBackfill: boolean;
}

/** One-off params are counted together, since each would otherwise be the newest of its own for ever. */
export function isOneOff({ recurs }: EndedRun, { coversHistory }: Limits): boolean {
  return coversHistory && !recurs;
}

export function runsPastLimits(runs: readonly EndedRun[], limits: Limits): EndedRun[] {
  const newerRuns = new Map<string, number>();
  const seenParams = new Set<string>();
  return runs.filter((run) => {
    const group = isOneOff(run, limits) ? "one-off" : run.paramsKey;
    const newer = newerRuns.get(group) ?? 0;
    newerRuns.set(group, newer + 1);
    // The latest run of its params can still be retried, or released by hand.
    const awaitsDecision = run.isHeld && !seenParams.has(run.paramsKey);
    seenParams.add(run.paramsKey);
    const isPast = newer >= limits.keep && run.ageMs >= limits.olderThanMs;
    return isPast && !run.isPruned && !run.isOfOpenBackfill && !awaitsDecision;
  });
}

/** Undefined where all are kept. */
export function oldestKeptRelease(
  releases: readonly { id: number; ageMs: number }[],
  limits: Limits,
): number | undefined {
  const firstPast = releases.findIndex(({ ageMs }, newer) => newer >= limits.keep && ageMs >= limits.olderThanMs);
  return firstPast > 0 ? releases[firstPast - 1]?.id : undefined;
}
