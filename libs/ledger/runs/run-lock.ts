/**
 * Every change to what a run's report counts happens under that run's row lock, taken first and in id order. Writers
 * of one run therefore never deadlock, and limits, depths and conflicts are decided on settled facts.
 */

import type { Counts } from "../../model/counts.ts";
import { canonicalJson } from "../../util/json.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

export type RunState = "running" | "paused" | "complete" | "incomplete" | "cancelled";

export function isOpen(state: RunState): boolean {
  return state === "running" || state === "paused";
}

/** `counts` and `unparsed` may be changed in place, and are saved before the commit. */
export interface LockedRun {
  readonly id: number;
  readonly state: RunState;
  counts: Counts;
  /** Requests that are fetched and not yet parsed. */
  unparsed: number;
}

/** Whether what was decided on an earlier reading of the run's counts is out of date. */
export function hasMovedOn(read: { counts: Counts }, locked: LockedRun): boolean {
  return locked.state !== "running" || canonicalJson(locked.counts) !== canonicalJson(read.counts);
}

/** The caller ends with `saveRuns`. Statements that it sends meanwhile run under the locks. */
export function lockRuns(transaction: Transaction, ids: readonly number[]): Promise<LockedRun[]> {
  return transaction.rows(
    sql<LockedRun>`select id, state, counts, unparsed from runs where id = ${anyOf(ids, "integer")} order by id for no key update`,
  );
}

export function saveRuns(transaction: Transaction, runs: readonly LockedRun[]): void {
  for (const { id, counts, unparsed } of runs)
    transaction.send(sql`update runs set counts = ${JSON.stringify(counts)}, unparsed = ${unparsed} where id = ${id}`);
}

/** Gives null where the run is gone, as a discarded preview is. */
export async function lockRun<Result>(
  transaction: Transaction,
  id: number,
  work: (run: LockedRun) => Promise<Result>,
): Promise<Result | null> {
  const [run] = await lockRuns(transaction, [id]);
  if (!run) return null;
  const result = await work(run);
  saveRuns(transaction, [run]);
  return result;
}

export function withRun<Result>(
  ledger: Ledger,
  id: number,
  work: (transaction: Transaction, run: LockedRun) => Promise<Result>,
): Promise<Result | null> {
  return ledger.transaction((transaction) => lockRun(transaction, id, (run) => work(transaction, run)));
}

/** Serialises the starts and releases of a source. Taken before any of its runs' locks. */
export async function lockSource(session: Session, source: string): Promise<void> {
  await session.rows(sql`select pg_advisory_xact_lock(hashtext('creel source'), hashtext(${source}))`);
}
