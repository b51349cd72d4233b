/** What a run makes of the records that it missed, and the doubts that its release then carries on. */

import type { Verdict } from "../../policy/release/verdict.ts";
import { storableText } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import { given, lookUp } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { inSlice, type Slice } from "../db/slices.ts";
import { db, raw, sql } from "../db/sql.ts";
import type { Batch } from "../releases/pending.ts";
import { deleteBatch, ROWS_A_BATCH } from "../retention/batches.ts";
import type { Run } from "../runs/runs.ts";
import type { MissingFromRun } from "./missing-records.ts";
import { collectionOf, giversOf, recordsLostIn, releasedVersion } from "./observed.ts";
import { outgoingPages, sawEverything } from "./pending-changes.ts";

export type RecordVerdict = Verdict & { of: MissingFromRun };

/** Replaces those from before a retry. */
export async function saveVerdicts(batch: Batch, run: Run, verdicts: RecordVerdict[]): Promise<void> {
  while (await batch((transaction) => deleteBatch(transaction, "verdicts", sql`run = ${run.id}`)));
  for (let start = 0; start < verdicts.length; start += ROWS_A_BATCH) {
    const rows = verdicts.slice(start, start + ROWS_A_BATCH).map(({ of, verdict, reason }) => {
      return { record: of.record, page: of.page, verdict, reason: storableText(reason) };
    });
    await batch((transaction) =>
      transaction.rows(sql`
        insert into verdicts (run, record, page, verdict, reason)
        select ${run.id}, * from ${given(rows, "record uuid, page uuid, verdict text, reason text")}`),
    );
  }
}

/**
 * Carries the run's verdicts on to the next. What the outgoing pages gave, and no page gives now, stays the
 * collection's as unchecked where the run made no verdict on it. A replay makes no doubt older.
 */
export function carryDoubts(transaction: Transaction, run: Run, forced: boolean, slice: Slice): void {
  const collection = collectionOf(run);
  const isOwn = sql`collection = ${collection} and ${inSlice(slice, "record")}`;
  const isFound = (record: string) =>
    sql`(select true from ${giversOf(run.id, record)} as c where probe is null limit 1) is not null`;
  const verdictOn = (record: string) =>
    sql`(select verdict from verdicts where (run, record) = (${run.id}, ${raw(record)}))`;
  // An incremental source has ever more that are unchecked, and only a run that saw everything looks at them all.
  const standing = sql`${isOwn} ${sawEverything(run) ? sql`` : sql`and verdict in ('unconfirmed', 'unlinked')`}`;
  transaction.send(sql`
    delete from doubts where ${standing}
      and (${isFound("doubts.record")} or ${verdictOn("doubts.record")} = 'removed' or ${releasedVersion("doubts.record")} is null)`);
  transaction.send(sql`
    insert into doubts (record, collection, page, verdict, runs)
    select record, ${collection}, key, 'unchecked', 0 from (select * from ${outgoingPages(run, slice)} as k offset 0) as k
      cross join lateral ${recordsLostIn(run)} as o
    where not ${isFound("o.record")} and ${verdictOn("o.record")} is null and ${releasedVersion("o.record")} is not null
    on conflict do nothing`);
  // A second look has found these, which ends the doubt, though no released page gives them.
  transaction.send(sql`
    update doubts set verdict = 'unchecked', runs = 0 where ${isOwn} and verdict in ('unconfirmed', 'unlinked')
      and (select true from ${giversOf(run.id, "doubts.record")} as c where probe = 'again' limit 1)`);
  transaction.send(sql`
    insert into doubts (collection, record, page, verdict, reason, accepted)
    select ${collection}, record, page, verdict, reason, ${forced} from verdicts
    where run = ${run.id} and ${inSlice(slice, "record")} and verdict <> 'removed'
    on conflict (record, collection) do update
    set page = excluded.page, verdict = excluded.verdict, reason = excluded.reason,
      since = case doubts.verdict when 'unchecked' then now() else doubts.since end,
      runs = doubts.runs + ${run.mode === "crawl" ? 1 : 0}::integer, accepted = doubts.accepted or excluded.accepted`);
}

export interface ExplainedVerdict extends Verdict {
  kind: string;
  id: string;
  run: string;
  /** For a record that a release has kept: since when it has been in doubt. */
  since: string | null;
}

const MOST_EXPLAINED = 100;

/**
 * The verdicts on the records with an id, or on those that a URL used to give: of the run, or for a record that an
 * earlier one removed, of that one.
 */
export function findVerdicts(
  session: Session,
  run: Run,
  subject: { id: string; responseKey: string | null },
): Promise<ExplainedVerdict[]> {
  const collection = collectionOf(run);
  const pages = sql`(
    select key from known_pages where (collection, response_key) = (${collection}, ${subject.responseKey}::uuid)
    union select key from requests where run = ${run.id} and url = ${subject.id})`;
  const since = sql<string | null>`(
    select ${isoTime(sql`since`)} from doubts where (collection, record) = (${collection}, v.record) and v.verdict <> 'removed')`;
  const wasRemoved = sql<boolean>`verdict = 'removed' and exists (select from releases where run = v.run)
    and ${releasedVersion("v.record")} is null`;
  return session.rows(
    db
      .selectFrom("verdicts as v")
      .innerJoin("runs", "runs.id", "v.run")
      .crossJoinLateral((row) =>
        lookUp(row.selectFrom("records").select(["kind", "id"]).whereRef("record", "=", "v.record")).as("r"),
      )
      .distinctOn("record")
      .select(({ cast }) => [
        "kind",
        "r.id",
        "verdict",
        "reason",
        cast<string>("run", "text").as("run"),
        since.as("since"),
      ])
      .where("runs.source", "=", run.source)
      .where("runs.id", "<=", run.id)
      .where((row) => row("r.id", "=", subject.id).or("v.page", "in", pages.$castTo<string>()))
      .where((row) => row("v.run", "=", run.id).or(wasRemoved))
      .orderBy("record")
      .orderBy("v.run", "desc")
      .limit(MOST_EXPLAINED)
      .$narrowType<Verdict & { id: string }>(),
  );
}
