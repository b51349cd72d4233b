/** Records, versions and changes a page at a time. Each page is a short walk along an index, wherever it begins. */

import type { ExportedRecord } from "../../model/exported-record.ts";
import type { JsonObject } from "../../util/json.ts";
import type { Session } from "../db/ledger.ts";
import { identifier, join, sql } from "../db/sql.ts";
import { AS_EXPORTED, CHANGE, type Change, type RecordFilter } from "./read-records.ts";
import { versionData } from "./release.ts";

/** As in the indexes by source, where an id of any length would not fit. */
const ID_ORDER = sql`left(id, 200) collate "C"`;
export const RUN_OF_RECORD = sql`cross join lateral (
  select parser_version, creel_version, settings -> 'license' as license from runs where id = r.run offset 0) as runs`;

export type RecordPlace = [kind: string, idStart: string, record: string];

export function pageRecords(
  session: Session,
  { source, kind, latest }: RecordFilter,
  after: RecordPlace | undefined,
  limit: number,
) {
  // A comparison that names a column which is held equal is no longer a place to start in the index.
  const [columns, place] =
    kind === undefined ? [sql`kind, ${ID_ORDER}, record`, after] : [sql`${ID_ORDER}, record`, after?.slice(1)];
  return session.rows(sql<ExportedRecord & { place: RecordPlace }>`
    select ${AS_EXPORTED}, json_build_array(r.kind, r.id_start, r.record) as place from (
      select *, ${ID_ORDER} as id_start from ${identifier(latest ? "records" : "released")}
      where source = ${source} ${kind === undefined ? sql`` : sql`and kind = ${kind}`}
        ${place ? sql`and (${columns}) > (${join(place)})` : sql``}
      order by ${columns} limit ${limit}
    ) as r ${RUN_OF_RECORD}
    order by r.kind, r.id_start, r.record`);
}

export async function findRecord(
  session: Session,
  record: string,
  table: "records" | "released",
): Promise<ExportedRecord | undefined> {
  const [found] = await session.rows(sql<ExportedRecord>`
    select ${AS_EXPORTED} from ${identifier(table)} r ${RUN_OF_RECORD} where r.record = ${record}`);
  return found;
}

export type VersionPlace = [firstRun: number, version: string];

/** Newest first. */
export function pageVersions(session: Session, record: string, before: VersionPlace | undefined, limit: number) {
  return session.rows(sql<{
    version: string;
    data: JsonObject;
    firstRun: number;
    firstSeenAt: Date;
    released: boolean;
  }>`
    select version, data, first_run, first_seen_at,
      version is not distinct from (select version from released where record = ${record}) as released
    from record_versions where record = ${record} ${before ? sql`and (first_run, version) < (${join(before)})` : sql``}
    order by first_run desc, version desc limit ${limit}`);
}

/** The releases from `first` to `last`, of which the first has been read up to `record`. */
export type ChangePlace = [first: number, last: number, record: string | null];

export function pageChanges(session: Session, source: string, [first, last, record]: ChangePlace, limit: number) {
  return session.rows(sql<Change & { run: string; releasedAt: Date; release: number; record: string }>`
    select ${CHANGE}, ${versionData("c.record", "c.after")} as after, run::text, released_at, release, record from (
      select c.*, run, released_at
      from (select * from releases where source = ${source} and id between ${first} and ${last} order by id) as releases
      cross join lateral (
        select * from changes where release = releases.id
          and record > coalesce(case releases.id when ${first} then ${record}::uuid end, ${"0".repeat(32)})
        order by record limit ${limit}
      ) as c
      order by releases.id, record limit ${limit}
    ) as c order by release, record`);
}
