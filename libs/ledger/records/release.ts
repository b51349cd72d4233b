/** A release appends to the history in one transaction, so consumers see all of it or none. */
import type { Counts } from "../../model/counts.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { rememberPages } from "./known-pages.ts";
import { collectionOf, observationsOf, releasedVersion, standingGiversOf, winnersOf } from "./observed.ts";
import { CHANGE_COUNTS, type ChangeCounts, outgoingPages, pendingChanges } from "./pending-changes.ts";
import { carryDoubts } from "./verdicts.ts";

/** Whatever releases, rolls back or deletes the source's records takes it, before the source's lock and any run's. */
export async function lockReleases(session: Session, source: string): Promise<void> {
  await session.rows(sql`select pg_advisory_xact_lock(hashtext('creel releases'), hashtext(${source}))`);
}

/** `changes` gives rows as `pendingChanges` does. */
export async function appendHistory(session: Session, release: number, changes: Query): Promise<ChangeCounts> {
  const [counts] = await session.rows(sql<ChangeCounts>`
    with change as materialized (${changes}), appended as (
      insert into history (release, record, version, output, is_silent, ordinal)
      select ${release}, record, after, output, is_silent,
        case when not is_silent then row_number() over (order by is_silent, r.kind collate "C", r.id collate "C") end
      from change cross join lateral (select kind, id from records where record = change.record offset 0) as r order by record
    ), counted as (${CHANGE_COUNTS}), noted as (
      update releases set (added, changed, removed) = (select added, changed, removed from counted) where id = ${release}
    )
    select * from counted`);
  return counts as ChangeCounts;
}

/** The pages that give a record which this release has changed no longer stand for what is released. */
export function makePagesStale(transaction: Transaction, release: number, isAffected: Query): void {
  transaction.send(sql`
    update known_pages set is_stale = true where not is_stale and output = any(array(
      select k.output from history h cross join lateral ${standingGiversOf("h.record")} as k
      where h.release = ${release} and ${isAffected}))`);
}

/** Where other params have the later word on a record, the page that gave it must be weighed again by the next run. */
function makeOutrankedPagesStale(transaction: Transaction, run: Run): void {
  transaction.send(sql`
    update known_pages set is_stale = true where output = any(array(
      select c.output from citations c ${observationsOf("c.output")}
      where c.run = ${run.id} and (select run from outputs where id = c.output) = ${run.id}
        and o.version <> ${releasedVersion("o.record")}))`);
}

/**
 * Pages are parsed in any order, so of two that differ on a record the wrong one may have been the last to write it.
 * And where the last release's winner no longer gives the record, the other page may not have been parsed at all.
 */
export function settleConflicts(transaction: Transaction, run: Run): void {
  if (run.mode === "preview") return;
  const hadConflicts = sql`(
    select (counts ->> 'conflicts')::integer > 0 from releases where (source, params_key) = (${run.source}, ${run.paramsKey})
    order by id desc limit 1)`;
  transaction.send(sql`
    update records set version = w.version, output = w.output from ${winnersOf(run, outgoingPages(run))} as w
    where (${Boolean(run.counts.conflicts)} or ${hadConflicts}) and records.record = w.record and records.version <> w.version
      and (select params_key from outputs join runs on runs.id = run where outputs.id = records.output) = ${run.paramsKey}`);
}

export interface Released extends ChangeCounts {
  release: number;
}

/** Moves what consumers see to this run's versions. The caller holds the lock on the source's releases. */
export async function release(transaction: Transaction, run: Run, counts: Counts, forced: boolean): Promise<Released> {
  const { source, paramsKey } = run;
  const ofOtherParams = db
    .selectFrom("releases")
    .select("id")
    .where("source", "=", source)
    .where("paramsKey", "<>", paramsKey);
  const [added] = await transaction.rows(
    db
      .insertInto("releases")
      .values({ source, run: run.id, paramsKey, forced, counts: JSON.stringify(counts) })
      .returning(({ exists }) => ["id", exists(ofOtherParams).as("hasOtherParams")]),
  );
  if (!added) throw new Error("The ledger returned no id for a release");
  const changes = await appendHistory(transaction, added.id, pendingChanges(run));
  if (added.hasOtherParams) makePagesStale(transaction, added.id, sql`k.collection <> ${collectionOf(run)}`);
  const outgoing = await transaction.rows(
    sql<{ key: string; output: number }>`select * from ${outgoingPages(run)} as pages`,
  );
  carryDoubts(transaction, run, outgoing, forced);
  await rememberPages(transaction, run);
  if (added.hasOtherParams) makeOutrankedPagesStale(transaction, run);
  transaction.send(sql`
    update observations set is_live = false where output = any(array(
      select output from unnest(${outgoing.map(({ output }) => output)}::bigint[]) as outgoing (output)
      where (select true from known_pages where output = outgoing.output) is null))`);
  return { release: added.id, ...changes };
}
