/** The one statement that writes a batch of records. It runs for every record of a first crawl, so it looks up little. */

import type { Expression } from "kysely";
import type { EmittedRecord } from "../../model/results.ts";
import type { JsonObject } from "../../util/json.ts";
import { materialized } from "../db/expressions.ts";
import { lookUp } from "../db/fragments.ts";
import type { Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import { type Slots, templateFor } from "../db/statement-template.ts";
import type { Run } from "../runs/runs.ts";
import { boolean, bytea, integer, json, text, uuid } from "../schema/columns.ts";
import { collectionOf, observationsOf, releasedVersion } from "./observed.ts";
import { makePagesStale, pagesGiving } from "./stale-pages.ts";

/** `place` is that of its page among the statement's pages. */
const EMITTED = {
  record: uuid,
  version: uuid,
  kind: text,
  id: text,
  data: json<JsonObject>(),
  cites: bytea.nullable,
  place: integer,
  isFirstOfRecord: boolean,
  isFirstOfVersion: boolean,
};

/**
 * Whether one fetch's version replaces another's, which is of other params: between backfill windows the later window
 * does, and otherwise the later fetch, or on a tie the newcomer. Each names a row with `window_start` and `fetched_at`.
 */
export function supersedes(newer: string, standing: string): Query<boolean> {
  return raw(`case when ${newer}.window_start <> ${standing}.window_start then ${newer}.window_start > ${standing}.window_start
    else ${newer}.fetched_at >= ${standing}.fetched_at end`);
}

export function citationOfGiven(run: Run) {
  return db.selectFrom("citations").where("run", "=", run.id).where("page", "=", sql.ref<string>("given.page"));
}

export type Observation = EmittedRecord & { page: string };

/** Records are written in the order of their keys, so that two parsers cannot deadlock. */
export function byRecordAndPage(a: Observation, b: Observation): number {
  return a.record === b.record ? Number(a.page > b.page) - Number(a.page < b.page) : a.record < b.record ? -1 : 1;
}

interface Emitted {
  rows: SentRow<typeof EMITTED>[];
  pages: { page: string; place: number }[];
  /** The outputs whose place these pages take. */
  replaced: number[];
}

function inOrder(observations: Observation[], replaced: number[]): Emitted {
  const places = new Map<string, number>();
  const versions = new Set<string>();
  const rows = observations
    .toSorted(byRecordAndPage)
    .map(({ record, version, kind, id, data, cites, page }, at, all) => {
      const isFirstOfRecord = record !== all[at - 1]?.record;
      if (isFirstOfRecord) versions.clear();
      const isFirstOfVersion = !versions.has(version);
      versions.add(version);
      if (!places.has(page)) places.set(page, places.size + 1);
      return { record, version, kind, id, data, cites, place: places.get(page), isFirstOfRecord, isFirstOfVersion };
    });
  return { rows, pages: Array.from(places, ([page, place]) => ({ page, place })), replaced };
}

/** The observations, each with its page's output, which is looked up once for the page. */
function selectEmitted(run: Run, { rows, pages, replaced }: Slots<Emitted>) {
  const byPlace = (column: Expression<unknown>) => sql`array_agg(${column} order by place)`;
  const cited = db
    .selectFrom(sentRows(pages, { page: uuid, place: integer }))
    .leftJoinLateral(lookUp(citationOfGiven(run).select(["output", "probe"])).as("c"), (join) => join.onTrue())
    .select(({ ref, selectFrom }) => [
      byPlace(ref("page")).as("pages"),
      byPlace(ref("output")).as("outputs"),
      byPlace(selectFrom("outputs").select("fetchedAt").whereRef("id", "=", "c.output")).as("times"),
      byPlace(sql`${ref("probe")} is not distinct from 'direct'`).as("directs"),
    ]);
  const ofPage = <Value>(array: string) => sql<Value>`(select ${raw(array)} from cited)[place]`;
  const isKept = sql<boolean>`(record, version) in (
    select record, version from unnest((select ${replaced}::bigint[])) as replaced ${observationsOf("replaced")})`;
  return db
    .with("cited", () => cited)
    .selectFrom(sentRows(rows, EMITTED))
    .selectAll()
    .select([
      ofPage<string>("pages").as("page"),
      ofPage<number>("outputs").as("output"),
      ofPage<Date>("times").as("fetchedAt"),
      ofPage<boolean>("directs").as("isDirect"),
      isKept.as("isKept"),
    ]);
}

/** Of a record that is being upserted. */
function isLatest(run: Run): Query<boolean> {
  return sql`(
    select old.params_key = ${run.paramsKey} or ${supersedes("new", "old")}
    from (select fetched_at, params_key, window_start from outputs join runs on runs.id = run where outputs.id = records.output) as old,
      (select fetched_at, ${run.windowStart}::timestamptz as window_start from outputs where id = excluded.output) as new
  ) is not false`;
}

/** Of a row `e` of `emitted`: added, changed or unchanged, or null where the run has counted its record already. */
function changeOf(run: Run): Query<string | null> {
  return sql`case when is_kept then 'unchanged' when record in (select record from latest where not existed) then 'added'
    when (select (select run from outputs where id = output) from records where record = e.record) is distinct from ${run.id}
    then case ${releasedVersion("e.record")} = version when true then 'unchanged' when false then 'changed' else 'added' end end`;
}

/** A preview has drafts: it stores no version, and leaves the latest records alone. */
const observing = templateFor((run: Run, emitted: Slots<Emitted>) => {
  const isPreview = run.mode === "preview";
  const draft = isPreview ? sql`json_build_object('id', id, 'data', data)` : sql`null`;
  const isWritten = sql<boolean>`not is_kept and ${literal(!isPreview)}`;
  return (
    db
      .with(materialized("emitted"), () => selectEmitted(run, emitted))
      .with("observed", (query) =>
        query
          .insertInto("observations")
          .columns(["output", "record", "version", "kind", "draft"])
          .expression(
            query
              .selectFrom("emitted")
              .select(["output", "record", "version", "kind", draft.as("draft")])
              .orderBy("output")
              .orderBy("record"),
          ),
      )
      .with("versioned", (query) =>
        query
          .insertInto("record_versions")
          .columns(["record", "version", "data", "cites", "firstSeenAt", "firstRun"])
          .expression(
            query
              .selectFrom("emitted")
              .select(["record", "version", "data", "cites", "fetchedAt", sql`${run.id}`.as("run")])
              .where("isFirstOfVersion", "=", literal(true))
              .where(isWritten),
          )
          // This takes the row's lock and writes nothing, so that retention cannot drop a version that has just come back.
          .onConflict((stored) =>
            stored.columns(["record", "version"]).doUpdateSet({ cites: null }).where(literal(false)),
          ),
      )
      .with("latest", (query) =>
        query
          .insertInto("records")
          .columns(["record", "kind", "id", "version", "output", "source"])
          .expression(
            query
              .selectFrom("emitted")
              .distinctOn("record")
              .select(["record", "kind", "id", "version", "output", sql`${run.source}`.as("source")])
              .where(isWritten)
              .orderBy("record")
              .orderBy("page"),
          )
          .onConflict((stored) =>
            stored
              .column("record")
              .doUpdateSet(({ ref }) => ({ version: ref("excluded.version"), output: ref("excluded.output") }))
              .where(isLatest(run)),
          )
          .returning(["record", "version", sql<boolean>`xmax <> 0`.as("existed")]),
      )
      // Other params' pages that give another version must write it again to make it the latest.
      .with("overtaken", () =>
        makePagesStale(
          pagesGiving(
            sql`select record, version from latest where existed`,
            sql`k.collection <> ${collectionOf(run)} and k.version <> given.version`,
          ),
        ),
      )
      .selectFrom("emitted as e")
      .select(({ fn }) => ["kind", changeOf(run).as("change"), fn.countAll<number>().as("count")])
      .where("isFirstOfRecord", "=", literal(true))
      .where("isDirect", "=", literal(false))
      .groupBy(["kind", "change"])
  );
});

export function observe(transaction: Transaction, run: Run, observations: Observation[], replaced: number[]) {
  return transaction.rows(observing(run, inOrder(observations, replaced)));
}
