/** Stages what a run changes, whether it is then released or only counted. */
import { requestCounts, totalOf } from "../../model/counts.ts";
import type { Session } from "../db/ledger.ts";
import { inSlice, slicesOf } from "../db/slices.ts";
import { db, literal, type Query, sql } from "../db/sql.ts";
import { citesStanding, collectionOf, IS_STANDING, touchedBy, winnersAmong } from "../records/observed.ts";
import { outgoingPages, pendingChanges } from "../records/pending-changes.ts";
import { makePagesStale, pagesGiving } from "../records/stale-pages.ts";
import type { Run } from "../runs/runs.ts";
import type { Staged } from "./make-release.ts";
import { type Batch, type PendingRelease, RECORDS_A_BATCH } from "./pending.ts";
import { onlyTouched, stageRecords, weighStaged } from "./staged-records.ts";

/** Remembering a page costs as much as weighing this many records, and passing over any other request this many. */
const RECORDS_A_PAGE = 2;
const RECORDS_A_REQUEST = 0.25;
const PAGES_SAMPLED = 200;

function costOfPages({ counts }: Run): number {
  const { done, discovered } = requestCounts(counts);
  return RECORDS_A_PAGE * done + RECORDS_A_REQUEST * (discovered - done);
}

/** The records of pages that stand as they were cost nothing. */
export async function estimateRun(session: Session, run: Run, verdicts: number): Promise<number> {
  const [records, rest] = [totalOf(run.counts, "kind"), costOfPages(run) + verdicts];
  if (records + rest <= RECORDS_A_BATCH) return records + rest;
  const sample = db.selectFrom("citations").select("output").where("run", "=", run.id).orderBy("page");
  const [sampled] = await session.rows(
    db
      .selectFrom(sample.limit(literal(PAGES_SAMPLED)).as("c"))
      .select(sql<number | null>`avg((not (${IS_STANDING}))::integer)`.as("newShare")),
  );
  return records * (sampled?.newShare ?? 1) + rest;
}

async function readCircumstances(session: Session, { source, paramsKey }: Run) {
  const releases = db.selectFrom("releases").where("source", "=", source);
  const [read] = await session.rows(
    db.selectNoFrom(({ exists }) => [
      exists(releases.select("id").where("paramsKey", "<>", paramsKey)).as("hasOtherParams"),
      releases
        .select(sql<number | null>`(counts ->> 'conflicts')::integer`.as("conflicts"))
        .where("paramsKey", "=", paramsKey)
        .orderBy("id", "desc")
        .limit(literal(1))
        .as("lastConflicts"),
    ]),
  );
  return read;
}

/**
 * Pages are parsed in any order, so of two that differ on a record the wrong one may have been the last to write it.
 * And where the last release's winner no longer gives the record, the other page may not have been parsed at all.
 */
function settleConflicts(run: Run, winners: Query): Query {
  return sql`
    update records set version = w.version, output = w.output from ${winners} as w
    where records.record = w.record and records.version <> w.version
      and (select params_key from outputs join runs on runs.id = run where outputs.id = records.output) = ${run.paramsKey}`;
}

/** The run's `verdicts` are in the ledger by now. */
export async function stageRun(
  batch: Batch,
  pending: PendingRelease,
  run: Run,
  { estimate, verdicts }: { estimate: number; verdicts: number },
): Promise<Omit<Staged, "row">> {
  // A page cannot be cut, however many records it has.
  const slices = Math.min(estimate / RECORDS_A_BATCH, requestCounts(run.counts).done + verdicts);
  let hasStanding = false;
  for (const slice of slicesOf(Math.max(1, Math.ceil(slices)))) {
    const found = await batch((transaction) => {
      const standing = transaction.rows(sql`select where ${citesStanding(run, slice)}`);
      const removed = sql`select record from verdicts where run = ${run.id} and verdict = 'removed' and ${inSlice(slice, "record")}`;
      const touched = touchedBy(run, outgoingPages(run, slice), slice);
      stageRecords(
        transaction,
        pending,
        sql`(select * from ${touched} as t union all select * from ${onlyTouched(removed)} as v)`,
      );
      return standing;
    });
    hasStanding ||= found.length > 0;
  }

  const { hasOtherParams, lastConflicts } = (await batch((transaction) => readCircumstances(transaction, run))) ?? {};
  const staleOthers = (records: Query) =>
    makePagesStale(pagesGiving(records, sql`k.collection <> ${collectionOf(run)}`));
  const winners = (staged: Query): Query => winnersAmong(run, staged, literal(hasStanding));
  const hasConflicts = run.mode !== "preview" && (run.counts.conflicts || lastConflicts);
  const tally = await weighStaged(batch, pending, {
    prepare: hasConflicts ? (staged) => settleConflicts(run, winners(staged)) : undefined,
    changesAmong(staged) {
      const removed = sql`(
        select distinct record from ${staged} as s where exists (select from verdicts where run = ${run.id})
          and (select verdict = 'removed' from verdicts where (run, record) = (${run.id}, s.record)))`;
      return pendingChanges(run, winners(staged), removed);
    },
    onChanged: hasOtherParams && pending.release !== null ? staleOthers : undefined,
  });
  return { tally, aftermath: costOfPages(run) + verdicts + tally.weighed - tally.added };
}
