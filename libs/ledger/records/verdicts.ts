/** What a run makes of the records that it missed, and the doubts that its release then carries on. */

import { addCount, type Counts } from "../../model/counts.ts";
import type { Verdict } from "../../policy/release/verdict.ts";
import { storableText } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import { given } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { collectionOf } from "./known-pages.ts";
import type { MissingFromRun } from "./missing-records.ts";

const ROWS_A_STATEMENT = 5000;

export type RecordVerdict = Verdict & { of: MissingFromRun };

/** Replaces those from before a retry. */
export function saveVerdicts(transaction: Transaction, run: Run, counts: Counts, verdicts: RecordVerdict[]): void {
  transaction.send(sql`delete from verdicts where run = ${run.id}`);
  delete counts["kept.unconfirmed"];
  delete counts["kept.unlinked"];
  for (let start = 0; start < verdicts.length; start += ROWS_A_STATEMENT) {
    const rows = verdicts.slice(start, start + ROWS_A_STATEMENT).map(({ of, verdict, reason }) => {
      if (verdict !== "removed") addCount(counts, `kept.${verdict}`);
      return { record: of.record, kind: of.kind, id: of.id, page: of.page, verdict, reason: storableText(reason) };
    });
    transaction.send(sql`
      insert into verdicts (run, record, kind, id, page, verdict, reason)
      select ${run.id}, * from ${given(rows, "record uuid, kind text, id text, page uuid, verdict text, reason text")}`);
  }
}

/** A run that did not see everything only ends the doubts about records that it found. A replay makes none older. */
export function carryDoubts(transaction: Transaction, run: Run, sawEverything: boolean, forced: boolean): void {
  const collection = collectionOf(run);
  const isOver = sawEverything
    ? sql`(select verdict <> 'removed' from verdicts where (run, record) = (${run.id}, doubts.record)) is not true`
    : sql`(select probe is distinct from 'direct' from sightings where (run, record) = (${run.id}, doubts.record))`;
  transaction.send(sql`delete from doubts where collection = ${collection} and ${isOver}`);
  transaction.send(sql`
    insert into doubts (collection, record, page, verdict, reason, accepted)
    select ${collection}, record, page, verdict, reason, ${forced} from verdicts where run = ${run.id} and verdict <> 'removed'
    on conflict (collection, record) do update
    set page = excluded.page, verdict = excluded.verdict, reason = excluded.reason,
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
export function findVerdicts(session: Session, run: Run, subject: { id: string; responseKey: string | null }) {
  const collection = collectionOf(run);
  const pages = sql`(
    select key from known_pages where (collection, response_key) = (${collection}, ${subject.responseKey}::uuid)
    union select key from requests where run = ${run.id} and url = ${subject.id})`;
  return session.rows(sql<ExplainedVerdict>`
    select distinct on (record) kind, v.id, verdict, reason, run::text,
      (select ${isoTime(sql`since`)} from doubts where (collection, record) = (${collection}, v.record) and v.verdict <> 'removed') as since
    from verdicts v join runs on runs.id = v.run
    where runs.source = ${run.source} and runs.id <= ${run.id} and (v.id = ${subject.id} or v.page in ${pages})
      and (v.run = ${run.id} or verdict = 'removed' and exists (select from releases where run = v.run)
        and not exists (select from released where record = v.record))
    order by record, v.run desc limit ${MOST_EXPLAINED}`);
}
