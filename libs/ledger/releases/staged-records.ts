/** The records that a release may change are gathered in any order, and then weighed in the order of its changes. */
import { materialized } from "../db/expressions.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import { type ChangeCounts, changeCountsOf, type PendingChange } from "../records/pending-changes.ts";
import { type Batch, type PendingRelease, RECORDS_A_BATCH } from "./pending.ts";

const PLACE = raw("kind, left(id, 200), record");

/** `touched` gives rows as `touchedBy` does. A record that several calls stage has a row from each, all in one batch. */
export function stageRecords(transaction: Transaction, { id }: PendingRelease, touched: Query): void {
  transaction.send(sql`
    insert into staged_records (staging, record, kind, id, version, output, probe, draft, rank)
    select ${id}, record, coalesce(t.kind, r.kind), coalesce(draft ->> 'id', r.id), version, output, probe, draft, rank
    from (select distinct on (record) * from ${touched} as touched order by record, rank) as t
    left join lateral (select kind, id from records where record = t.record offset 0) as r on true
    where draft is not null or r.id is not null`);
}

/** As `touchedBy` gives them, for records of which no new output is known. `records` is a `select` of one column. */
export function onlyTouched(records: Query): Query {
  return sql`(
    select record, null::uuid as version, null::text as kind, null::bigint as output, null::text as probe, null::json as draft,
      null::uuid as rank
    from (${records}) as only_touched (record))`;
}

interface Place {
  kind: string;
  id: string;
  record: string;
}

function isPlaced(comparison: ">" | "<=", place: Place | undefined): Query<boolean> {
  if (!place) return sql`true`;
  return sql`(${PLACE}) ${raw(comparison)} (${place.kind}::text, left(${place.id}::text, 200), ${place.record}::uuid)`;
}

export interface Tally extends ChangeCounts {
  silent: number;
  /** The rows that were weighed, changed or not. */
  weighed: number;
}

/** Gives the counts of the changes, and appends them to the history if the release is to be published. */
async function append(session: Session, release: number | null, changes: Query<PendingChange>, sofar: Tally) {
  const place = sql`row_number() over (partition by is_silent order by r.kind collate "C", r.id collate "C")`;
  const appended = sql<Record<never, never>>`(
    insert into history (release, record, version, output, is_silent, ordinal)
    select ${release}, record, after, output, is_silent,
      case when is_silent then -(${sofar.silent}::integer + ${place}) else ${sofar.added + sofar.changed + sofar.removed}::integer + ${place} end
    from change cross join lateral (select kind, id from records where record = change.record offset 0) as r
    where ${release !== null} order by record)`;
  const [counts] = await session.rows(
    db
      .with(materialized("change"), () => sql<PendingChange>`(${changes})`)
      .with("appended", () => appended)
      .selectFrom("change")
      .select(changeCountsOf),
  );
  return counts;
}

export interface Weighing {
  /** Gives the changes among some staged records. It may send other work on them. */
  changesAmong(transaction: Transaction, staged: Query): Query<PendingChange>;
  /** For the records that a batch has changed, as a `select` of one column. */
  onChanged?: ((transaction: Transaction, records: Query) => void) | undefined;
}

/** Turns the staged records into rows of history, and deletes them. */
export async function weighStaged(batch: Batch, pending: PendingRelease, weighing: Weighing): Promise<Tally> {
  const { id, release } = pending;
  const tally: Tally = { added: 0, changed: 0, removed: 0, unlinked: 0, silent: 0, weighed: 0 };
  let after: Place | undefined;
  do {
    const rest = sql<boolean>`staging = ${id} and ${isPlaced(">", after)}`;
    const { last, counts, weighed } = await batch(async (transaction) => {
      const [last] = await transaction.rows(
        db
          .selectFrom("staged_records")
          .select(["kind", "id", "record"])
          .where(rest)
          .orderBy(PLACE)
          .offset(literal(RECORDS_A_BATCH - 1))
          .limit(literal(1)),
      );
      // The order, and a limit that the planner cannot see is none, keep it on the index whatever the statistics say.
      const inBatch = sql`from staged_records where ${rest} and ${isPlaced("<=", last)} order by ${PLACE} limit (select null::integer)`;
      const staged = sql`(select record, version, kind, output, probe, draft, rank ${inBatch})`;
      const isInBatch = sql<boolean>`ctid = any(array(select ctid ${inBatch}))`;
      const counts = await append(transaction, release, weighing.changesAmong(transaction, staged), tally);
      // By the record alone: the statistics know nothing of this release, whose index would look cheap.
      weighing.onChanged?.(
        transaction,
        sql`select record from ${staged} as s where (select release from history where record = s.record order by release desc limit 1) = ${release}`,
      );
      const [gone] = await transaction.rows(
        db
          .with("gone", (query) => query.deleteFrom("staged_records").where(isInBatch).returning("record"))
          .selectFrom("gone")
          .select(({ fn }) => fn.countAll<number>().as("count")),
      );
      return { last, counts, weighed: gone?.count ?? 0 };
    });
    for (const [name, count] of Object.entries({ ...counts, weighed })) tally[name as keyof Tally] += count;
    after = last;
  } while (after);
  return tally;
}

/** Vacuum would leave the index as large as the largest release made it. It waits for nobody. */
export async function shrinkStagedRecords(session: Session): Promise<void> {
  await session.rows(sql`
    do $$ begin
      if pg_total_relation_size('staged_records') < 200000 then return; end if;
      lock table staged_records nowait;
      if not exists (select from pending_releases where slices is null) then truncate staged_records; end if;
    exception when lock_not_available then null; end $$`);
}
