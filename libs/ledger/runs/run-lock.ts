/**
 * Whatever changes a run's requests or counts takes the run's lock first. Workers' commits share it: each writes only
 * its own claims, new rows in the order of their keys, and a shard of the counts. All else takes it exclusively, and so
 * decides on settled facts. The lock is advisory, so sharing it writes nothing and nobody overtakes one who waits.
 */

import { type Counts, countsSince, mergeCounts } from "../../model/counts.ts";
import { canonicalJson } from "../../util/json.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";
import { COUNT_PARTS, sumCounts, UNPARSED } from "./count-shards.ts";

const RUN_LOCKS = sql`hashtext('creel run')`;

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

/** Its counts lack what other workers have not committed yet. */
export interface SharedRun extends LockedRun {
  /** Adds the changes to `counts` and `unparsed` to a shard. */
  save(): void;
}

type OfRuns = Slots<{ ids: readonly number[] }>;

const sharing = template(
  ({ ids }: OfRuns) => sql`
    select pg_advisory_xact_lock_shared(${RUN_LOCKS}, id), pg_current_xact_id() from unnest(${ids}::integer[]) as id`,
);

/** Statements that the caller sends meanwhile run under the locks. A transaction id shows the sweep who holds some. */
export function shareRuns(transaction: Transaction, ids: readonly number[]): void {
  transaction.send(sharing({ ids: ids.toSorted((a, b) => a - b) }));
}

/** Each with a shard that no other open transaction has, if there is one. */
const runsWithShards = template(({ ids }: OfRuns) =>
  db
    .selectFrom("runs")
    .leftJoinLateral(
      (run) =>
        run
          .selectFrom("count_shards")
          .select(["shard", "count_shards.counts as own"])
          .whereRef("run", "=", "runs.id")
          .limit(literal(1))
          .forUpdate()
          .skipLocked()
          .as("free"),
      (join) => join.onTrue(),
    )
    .select(["id", "state", COUNT_PARTS.as("counts"), UNPARSED.as("unparsed"), "shard", "own"])
    .where("id", "=", anyOf(ids, "integer"))
    .orderBy("id"),
);

const addingToShard = template(
  ({ run, shard, counts, unparsed }: Slots<{ run: number; shard: number; counts: string; unparsed: number }>) =>
    sql`update count_shards set counts = ${counts}, unparsed = unparsed + ${unparsed} where run = ${run} and shard = ${shard}`,
);

/** For a caller that has sent `shareRuns`. Leaves out the runs that have ended, which take no more commits. */
export async function readSharedRuns(transaction: Transaction, ids: readonly number[]): Promise<SharedRun[]> {
  const rows = await transaction.rows(runsWithShards({ ids }));
  return rows
    .filter(({ state }) => isOpen(state))
    .map(sumCounts)
    .map(({ shard, own, ...read }) => ({
      ...read,
      counts: { ...read.counts },
      save() {
        const counts = JSON.stringify(mergeCounts([own ?? {}, countsSince(read.counts, this.counts)]));
        const unparsed = this.unparsed - read.unparsed;
        transaction.send(
          shard === null
            ? sql`insert into count_shards (run, counts, unparsed) values (${read.id}, ${counts}, ${unparsed})`
            : addingToShard({ run: read.id, shard, counts, unparsed }),
        );
      },
    }));
}

/** Waits for the commits under way. A caller that shares the lock already must use `upgradeLock`, or two could deadlock. */
export function excludeOthers(transaction: Transaction, id: number): void {
  transaction.send(sql`select pg_advisory_xact_lock(${RUN_LOCKS}, ${id}), pg_current_xact_id()`);
}

/** Rolls back a commit that must start over with `excludeOthers`. */
export class NeedsExclusiveLock extends Error {}

/** For a commit that finds it must change requests other than its own. */
export async function upgradeLock(session: Session, { id }: LockedRun): Promise<void> {
  const [isAlone] = await session.rows(sql`select where pg_try_advisory_xact_lock(${RUN_LOCKS}, ${id})`);
  if (!isAlone) throw new NeedsExclusiveLock();
}

/** Takes the exclusive lock, and folds the shards into the run's row. Gives null where the run is gone, as a discarded preview is. */
export async function lockRun<Result>(
  transaction: Transaction,
  id: number,
  work: (run: LockedRun) => Promise<Result>,
): Promise<Result | null> {
  excludeOthers(transaction, id);
  const [row] = await transaction.rows(
    db
      .selectFrom("runs")
      .select(["id", "state", COUNT_PARTS.as("counts"), UNPARSED.as("unparsed")])
      .where("id", "=", id)
      .forNoKeyUpdate(),
  );
  if (!row) return null;
  const run = sumCounts(row);
  const result = await work(run);
  transaction.send(sql`
    with folded as (delete from count_shards where run = ${id})
    update runs set counts = ${JSON.stringify(run.counts)}, unparsed = ${run.unparsed} where id = ${id}`);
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
