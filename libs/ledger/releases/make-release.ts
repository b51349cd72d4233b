/**
 * A release is staged in batches, which no consumer sees, and published in one short transaction. What later runs need of
 * it is then settled in batches too. One that fits into a batch does all three in a single transaction.
 */
import type { Counts } from "../../model/counts.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Ledger, Transaction } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { finishPending, waitForReleases } from "./finish-pending.ts";
import {
  type Batch,
  batchesOf,
  beginPending,
  ended,
  NotTheHolder,
  type PendingRelease,
  RECORDS_A_BATCH,
  renewed,
  requireHeld,
} from "./pending.ts";
import { settle } from "./settle.ts";
import type { Tally } from "./staged-records.ts";

export interface Staged {
  tally: Tally;
  /** Its row of `releases`. */
  row: { forced: boolean; counts: Counts; restores?: number; restoresRun?: number };
  /** What settling it will cost, in records. */
  aftermath: number;
}

export interface ReleasePlan<Result> {
  source: string;
  /** Null for a rollback. */
  run: Run | null;
  /** False where the changes are only to be counted. */
  releases: boolean;
  /** What staging it will cost, in records. A wrong guess only makes the batches larger or smaller. */
  estimate(): Promise<number>;
  /** No other release of the source is pending meanwhile. */
  stage(batch: Batch, pending: PendingRelease, estimate: number): Promise<Staged>;
  /** Commits with the publication, and may call it off by throwing. */
  conclude(transaction: Transaction, staged: Staged, release: number | undefined): Promise<Result>;
}

function publish(transaction: Transaction, id: number, { source, run }: ReleasePlan<unknown>, staged: Staged): void {
  const { added, changed, removed } = staged.tally;
  const row = { ...staged.row, counts: JSON.stringify(staged.row.counts), run: run?.id, paramsKey: run?.paramsKey };
  transaction.send(db.insertInto("releases").values({ id, source, ...row, added, changed, removed }));
}

function begin(transaction: Transaction, { source, run, releases }: ReleasePlan<unknown>): Promise<PendingRelease> {
  return beginPending(transaction, { source, run: run?.id ?? null, releases });
}

function atOnce<Result extends Started>(starter: Starter, plan: ReleasePlan<Result>, estimate: number) {
  return starter.transaction(async (transaction) => {
    const batch: Batch = (work) => work(transaction);
    const pending = await begin(transaction, plan);
    const { source, release } = pending;
    const staged = await plan.stage(batch, pending, estimate);
    transaction.send(ended(pending));
    if (release !== null) {
      publish(transaction, release, plan, staged);
      await settle(transaction, batch, { id: release, source, run: plan.run, ...staged.row, ...staged.tally }, 1, 0);
    }
    return plan.conclude(transaction, staged, release ?? undefined);
  });
}

async function inBatches<Result extends Started>(
  ledger: Ledger,
  starter: Starter,
  plan: ReleasePlan<Result>,
  estimate: number,
): Promise<Result> {
  const pending = await ledger.transaction((transaction) => begin(transaction, plan));
  const { release } = pending;
  try {
    const staged = await plan.stage(batchesOf(ledger, pending), pending, estimate);
    const published = { progress: 0, slices: Math.max(1, Math.ceil(staged.aftermath / RECORDS_A_BATCH)) };
    return await starter.transaction(async (transaction) => {
      await requireHeld(transaction, pending);
      if (release !== null) {
        publish(transaction, release, plan, staged);
        transaction.send(renewed(pending.id, published));
      }
      return plan.conclude(transaction, staged, release ?? undefined);
    });
  } finally {
    // Only the ledger knows whether a commit that got no answer was made. If it is out of reach, the lease lapses.
    await finishPending(ledger, pending).catch(() => {});
  }
}

/** `starter` makes the transaction that publishes it. */
export async function makeRelease<Result extends Started>(
  ledger: Ledger,
  starter: Starter,
  plan: ReleasePlan<Result>,
): Promise<Result> {
  for (;;) {
    const estimate = await plan.estimate();
    try {
      return await (estimate > RECORDS_A_BATCH
        ? inBatches(ledger, starter, plan, estimate)
        : atOnce(starter, plan, estimate));
    } catch (error) {
      if (!(error instanceof NotTheHolder)) throw error;
      await waitForReleases(ledger, plan.source);
    }
  }
}
