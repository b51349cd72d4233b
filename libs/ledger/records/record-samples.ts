/** Records for the checks that compare a run with its last release. */
import type { JsonObject } from "../../util/json.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { collectionOf, recordId, releasedVersion, versionData } from "./observed.ts";
import { pendingVersions } from "./pending-changes.ts";

const SAMPLE_SIZE = 400;
/** Of a kind that few pages give, as many as these pages have. */
const PAGES_SEARCHED = 20_000;

export interface RecordPair {
  id: string;
  before: JsonObject | null;
  after: JsonObject;
}

/** Pages come in the order of their keys, which are hashes. Each gives its share, so that a few long ones are not the sample. */
function sample(outputs: Query, kind: string, condition: Query): Query {
  return sql`(
    with pages as materialized (
      select output from (${outputs} limit ${PAGES_SEARCHED}) as cited
      where (select true from observations where output = cited.output and kind = ${kind} limit 1) limit ${SAMPLE_SIZE}
    ), drawn as (
      select o.* from pages cross join lateral (
        select *, ${releasedVersion("observations.record")} as released from (
          select * from observations where output = pages.output and kind = ${kind} order by record
          limit ceil(${SAMPLE_SIZE}::float8 / greatest(1, (select count(*) from pages)))::integer * 2
        ) as observations
      ) as o
    )
    select distinct on (record) * from drawn where ${condition} order by record limit ${SAMPLE_SIZE})`;
}

function asPairs(rows: Query) {
  return db
    .selectFrom(rows.as("s"))
    .select([
      sql<string>`coalesce(draft ->> 'id', ${recordId("s.record")})`.as("id"),
      versionData("s.record", "s.released").$castTo<JsonObject | null>().as("before"),
      sql<JsonObject>`coalesce(draft -> 'data', ${versionData("s.record", "s.version")})`.as("after"),
    ]);
}

export async function sampleRun(
  session: Session,
  run: Run,
  kind: string,
  onlyReleased: boolean,
): Promise<RecordPair[]> {
  const outputs = sql`select output from citations where run = ${run.id} order by page`;
  const pairs = await session.rows(
    asPairs(sample(outputs, kind, onlyReleased ? sql`released is not null` : sql`true`)),
  );
  // A preview has a merged record's data with only one of its pages.
  return pairs.filter(({ after }) => after);
}

export async function sampleRelease(session: Session, run: Run, kind: string): Promise<JsonObject[]> {
  const outputs = sql`select output from known_pages where collection = ${collectionOf(run)} and output is not null order by response_key`;
  const released = db.selectFrom(sample(outputs, kind, sql`released is not null`).as("s"));
  const rows = await session.rows(released.select(versionData("s.record", "s.released").as("data")));
  return rows.map(({ data }) => data);
}

export function streamChangedRecords(ledger: Ledger, run: Run, kind: string): AsyncIterable<RecordPair[]> {
  return ledger.stream(
    asPairs(sql`(
      select record, draft, before as released, after as version from (${pendingVersions(run)}) as pending
      where kind = ${kind} and before is not null)`),
  );
}

export async function hasPendingVersions(session: Session, run: Run): Promise<boolean> {
  return (await session.rows(sql`select from (${pendingVersions(run)}) as pending limit 1`)).length > 0;
}
