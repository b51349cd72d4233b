/**
 * A source has at most one pending release, so its releases are published in the order of their ids. Its row belongs to
 * one process, under a lease, and every batch is fenced by it.
 */

import { randomUUID } from "node:crypto";
import type { Selectable } from "kysely";
import { WITHOUT_SYNC } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { type Fillable, type Slots, template } from "../db/statement-template.ts";
import { LEASE_MS } from "../frontier/leases.ts";
import type { Tables } from "../schema/tables.ts";

export type PendingRelease = Selectable<Tables["pending_releases"]>;

/** The records that a batch may weigh, which takes PGlite some tens of milliseconds. */
export const RECORDS_A_BATCH = 500;

/** Does a part of a release's work: in a transaction of its own, or where the release is small, in its only one. */
export type Batch = <Result>(work: (transaction: Transaction) => Promise<Result>) => Promise<Result>;

/** From the end of a batch, however long that took. */
const LEASE_END = sql<Date>`clock_timestamp() + ${LEASE_MS}::float8 * interval '1 ms'`;

/** Another process has the source's pending release, which it may have taken over from this one. */
export class NotTheHolder extends Error {}

/** No release of the source begins while it is held. It is taken before the source's lock and any run's. */
export async function lockReleases(session: Session, source: string): Promise<void> {
  await session.rows(sql`select pg_advisory_xact_lock(hashtext('creel releases'), hashtext(${source}))`);
}

export async function findPending(session: Session, source: string): Promise<PendingRelease | undefined> {
  return (await session.rows(db.selectFrom("pending_releases").selectAll().where("source", "=", source)))[0];
}

export async function beginPending(
  transaction: Transaction,
  { source, run, releases }: { source: string; run: number | null; releases: boolean },
): Promise<PendingRelease> {
  const release = releases ? sql<number>`nextval('releases_id_seq')` : null;
  const [, [begun]] = await Promise.all([
    lockReleases(transaction, source),
    transaction.rows(
      db
        .insertInto("pending_releases")
        .values({ source, run, release, holder: randomUUID(), leasedUntil: LEASE_END })
        .onConflict((conflict) => conflict.doNothing())
        .returningAll(),
    ),
  ]);
  if (!begun) throw new NotTheHolder();
  return begun;
}

/** Gives nothing where its holder has renewed it, or another process came first. */
export async function takeOverPending(
  session: Session,
  { id, holder, progress }: PendingRelease,
): Promise<PendingRelease | undefined> {
  const [taken] = await session.rows(
    db
      .updateTable("pending_releases")
      .set({ holder: randomUUID(), leasedUntil: LEASE_END })
      .where((row) => row.and({ id, holder, progress }))
      .returningAll(),
  );
  return taken;
}

type Fence = Pick<PendingRelease, "id" | "holder" | "progress">;

const holding = template((fence: Slots<Fence>) =>
  db
    .selectFrom("pending_releases")
    .select("id")
    .where((row) => row.and({ id: fence.id, holder: fence.holder, progress: fence.progress }))
    .forUpdate(),
);

/** The progress is part of the fence, since a crash or a failover may lose the last batches while their holder lives on. */
export async function requireHeld(session: Session, pending: PendingRelease): Promise<void> {
  if ((await session.rows(holding(pending))).length === 0) throw new NotTheHolder();
}

export function renewed(id: Fillable<number>, changes: { progress: Fillable<number>; slices?: number }) {
  return db
    .updateTable("pending_releases")
    .set({ ...changes, leasedUntil: LEASE_END })
    .where("id", "=", id);
}

const advancing = template(({ id, progress }: Slots<{ id: number; progress: number }>) =>
  renewed(id, { progress }).where(WITHOUT_SYNC),
);

export function ended({ id }: PendingRelease) {
  return db.deleteFrom("pending_releases").where("id", "=", id);
}

/** It keeps `pending.progress` up to date. */
export function batchesOf(ledger: Ledger, pending: PendingRelease): Batch {
  return async (work) => {
    const result = await ledger.transaction(async (transaction) => {
      await requireHeld(transaction, pending);
      const done = await work(transaction);
      transaction.send(advancing({ id: pending.id, progress: pending.progress + 1 }));
      return done;
    });
    pending.progress += 1;
    return result;
  };
}
