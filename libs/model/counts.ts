import type { Ending } from "./request.ts";

/**
 * A run's figures, by flat names such as `done`, `skipped.robots`, `network.bytes` and `kind.product`. They change
 * only in the transaction that changes what they count.
 */
export type Counts = Record<string, number>;

export function addCount(counts: Counts, name: string, amount = 1): void {
  const total = (counts[name] ?? 0) + amount;
  if (total === 0) delete counts[name];
  else counts[name] = total;
}

export function addCounts(counts: Counts, more: Counts): void {
  for (const [name, amount] of Object.entries(more)) addCount(counts, name, amount);
}

/** The one figure that is a maximum, not a sum. */
const DEEPEST = "deepestRecord";

export function mergeCounts([first, ...rest]: readonly Counts[]): Counts {
  const merged = { ...first };
  for (const [name, amount] of rest.flatMap((part) => Object.entries(part))) {
    if (name === DEEPEST) merged[name] = Math.max(merged[name] ?? 0, amount);
    else addCount(merged, name, amount);
  }
  return merged;
}

/** What gives `after` when it is merged with `before`. */
export function countsSince(before: Counts, after: Counts): Counts {
  const change = { ...after };
  for (const [name, amount] of Object.entries(before)) if (name !== DEEPEST) addCount(change, name, -amount);
  return change;
}

/** The counts named `group.*`, by the rest of their names. */
export function countsOf(counts: Counts, group: string): Counts {
  const members = Object.entries(counts).filter(([name]) => name.startsWith(`${group}.`));
  return Object.fromEntries(members.map(([name, amount]) => [name.slice(group.length + 1), amount]));
}

export function totalOf(counts: Counts, group: string): number {
  return Object.values(countsOf(counts, group)).reduce((sum, amount) => sum + amount, 0);
}

export function endingName({ state, cause }: Pick<Ending, "state" | "cause">): string {
  return `${state}.${cause}`;
}

export interface RequestCounts {
  discovered: number;
  done: number;
  skipped: number;
  failed: number;
  open: number;
}

export function requestCounts(counts: Counts): RequestCounts {
  const { discovered = 0, done = 0 } = counts;
  const [skipped, failed] = [totalOf(counts, "skipped"), totalOf(counts, "failed")];
  return { discovered, done, skipped, failed, open: discovered - done - skipped - failed };
}
