/** Records for the checks that compare a run with its last release. Their keys are hashes, so the first are a fair sample. */
import type { JsonObject } from "../../util/json.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { versionData } from "./release.ts";

const SAMPLE_SIZE = 400;

export interface RecordPair {
  id: string;
  before: JsonObject | null;
  after: JsonObject;
}

function pairs(run: Run, kind: string, condition: Query, limit: number | null): Query<RecordPair> {
  return sql`
    select id, ${versionData("s.record", "s.standing")} as before, coalesce(draft, ${versionData("s.record", "s.version")}) as after
    from (
      select * from (
        select record, id, version, draft, (select version from released where record = sightings.record) as standing
        from sightings where run = ${run.id} and kind = ${kind} order by record offset 0
      ) as seen where ${condition} limit ${limit}
    ) as s`;
}

export function sampleRun(session: Session, run: Run, kind: string, onlyReleased: boolean): Promise<RecordPair[]> {
  return session.rows(pairs(run, kind, onlyReleased ? sql`standing is not null` : sql`true`, SAMPLE_SIZE));
}

export async function sampleRelease(session: Session, run: Run, kind: string): Promise<JsonObject[]> {
  const rows = await session.rows(sql<{ data: JsonObject }>`
    select ${versionData("r.record", "r.version")} as data from (
      select record, version from released
      where source = ${run.source} and kind = ${kind} and ${run.paramsKey}::uuid = any(holders) order by record limit ${SAMPLE_SIZE}
    ) as r`);
  return rows.map(({ data }) => data);
}

export function streamChangedRecords(ledger: Ledger, run: Run, kind: string): AsyncIterable<RecordPair[]> {
  return ledger.stream(pairs(run, kind, sql`standing <> version`, null));
}
