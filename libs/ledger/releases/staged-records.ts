/** The records that a release may change are gathered in any order, and then weighed in the order of its changes. */

import { materialized } from "../db/expressions.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, literal, type Query, raw, type Statement, sql } from "../db/sql.ts";
import { derive, type Slot, type Slots, template } from "../db/statement-template.ts";
import { type ChangeCounts, changeCountsOf, type PendingChange } from "../records/pending-changes.ts";
import { type Batch, type PendingRelease, RECORDS_A_BATCH } from "./pending.ts";

const PLACE = raw("kind, left(id, 200), record");
const LAST_PLACE_FIRST = raw("kind desc, left(id, 200) desc, record desc");

/** `touched` gives rows as `touchedBy` does. A record that several calls stage has a row from each, all in one batch. */
export function stageRecords(transaction: Transaction, { id }: PendingRelease, touched: Query): void {
  transaction.send(sql`
    insert into staged_records (staging, record, kind, id, version, output, probe, draft, rank)
    select ${id}, record, coalesce(t.kind, r.kind), coalesce(draft ->> 'id', r.id), version, output, probe, draft, rank
    from (select distinct on (record) * from ${touched} as touched order by record, rank) as t
    left join lateral (select kind, id from records where record = t.record offset 0) as r on true
    where draft is not null or r.id is not null order by coalesce(draft ->> 'id', r.id) collate "C"`);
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

const BEFORE_ALL: Place = { kind: "", id: "", record: "0".repeat(32) };

export interface Tally extends ChangeCounts {
  silent: number;
  /** The rows that were weighed, changed or not. */
  weighed: number;
}

/** A batch begins after a place. */
type Start = { staging: number; after: Place };

/** The ties keep a record's rows together. A last place would not do: Postgres 15 reads past it, to the kind's end. */
function batchAfter({ staging, after }: Slots<Start>): Query {
  const [kind, id, record] = (["kind", "id", "record"] as const).map((name) => derive(after, (place) => place[name]));
  return sql`from staged_records
    where staging = ${staging} and (${PLACE}) > (${kind}::text, left(${id}::text, 200), ${record}::uuid)
    order by ${PLACE} fetch first ${literal(RECORDS_A_BATCH)} rows with ties`;
}

function stagedAfter(start: Slots<Start>): Query {
  return sql`(select record, version, kind, output, probe, draft, rank ${batchAfter(start)})`;
}

/** Gives the batch's last place and its number of rows, unless it has none. */
const deleting = template((start: Slots<Start>) => {
  const isInBatch = sql<boolean>`ctid = any(array(select ctid ${batchAfter(start)}))`;
  return db
    .with("gone", (query) => query.deleteFrom("staged_records").where(isInBatch).returning(["kind", "id", "record"]))
    .selectFrom("gone")
    .select(({ fn }) => ["kind", "id", "record", fn.countAll<number>().over().as("count")])
    .orderBy(LAST_PLACE_FIRST)
    .limit(literal(1));
});

/** Gives the counts of the changes, and appends them to the history if the release is to be published. */
function appending(release: number | null, changes: Query<PendingChange>, sofar: Slot<Tally>) {
  const silent = derive(sofar, (tally) => tally.silent);
  const told = derive(sofar, ({ added, changed, removed }) => added + changed + removed);
  const place = sql`row_number() over (partition by is_silent order by r.kind collate "C", r.id collate "C")`;
  const appended = sql<Record<never, never>>`(
    insert into history (release, record, version, output, is_silent, ordinal)
    select ${release}, record, after, output, is_silent,
      case when is_silent then -(${silent}::integer + ${place}) else ${told}::integer + ${place} end
    from change cross join lateral (select kind, id from records where record = change.record offset 0) as r
    where ${release !== null} order by record)`;
  return db
    .with(materialized("change"), () => sql<PendingChange>`(${changes})`)
    .with("appended", () => appended)
    .selectFrom("change")
    .select(changeCountsOf);
}

/** The statements of a release. Each is made once, and run for every batch. */
export interface Weighing {
  /** Runs before the batch is weighed. */
  prepare?: ((staged: Query) => Statement) | undefined;
  changesAmong(staged: Query): Query<PendingChange>;
  /** For the records that the batch has changed, as a `select` of one column. */
  onChanged?: ((records: Query) => Statement) | undefined;
}

/** Turns the staged records into rows of history, and deletes them. */
export async function weighStaged(batch: Batch, pending: PendingRelease, weighing: Weighing): Promise<Tally> {
  const { id: staging, release } = pending;
  const { prepare, changesAmong, onChanged } = weighing;
  const preparing = prepare && template((start: Slots<Start>) => prepare(stagedAfter(start)));
  const append = template((slots: Slots<Start & { tally: Tally }>) =>
    appending(release, changesAmong(stagedAfter(slots)), slots.tally),
  );
  // By the record alone: the statistics know nothing of this release, whose index would look cheap.
  const changedAfter = (start: Slots<Start>): Query => sql`select record from ${stagedAfter(start)} as s
    where (select release from history where record = s.record order by release desc limit 1) = ${release}`;
  const followingUp = onChanged && template((start: Slots<Start>) => onChanged(changedAfter(start)));

  const tally: Tally = { added: 0, changed: 0, removed: 0, unlinked: 0, silent: 0, weighed: 0 };
  for (let after = BEFORE_ALL; ; ) {
    const start = { staging, after };
    const [[counts], [last]] = await batch((transaction) => {
      if (preparing) transaction.send(preparing(start));
      const counting = transaction.rows(append({ tally, ...start }));
      if (followingUp) transaction.send(followingUp(start));
      return Promise.all([counting, transaction.rows(deleting(start))]);
    });
    for (const [name, count] of Object.entries({ ...counts, weighed: last?.count ?? 0 }))
      tally[name as keyof Tally] += count;
    if (!last || last.count < RECORDS_A_BATCH) return tally;
    after = last;
  }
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
