/** What is still needed of the segments that have garbage, and the move of it to a new segment. */

import type { CapturedHead } from "../../backends/store/warc-writer.ts";
import { isoTime } from "../db/clock.ts";
import { inHex, jsonObject, NULL, when } from "../db/expressions.ts";
import { anyOf, givenKeys } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type StoredBody, segmentId, segmentName } from "../responses/bodies.ts";

/** With its URL and headers, no less than a `revisit` record takes, so that none is taken for garbage. */
const REVISIT_OVERHEAD_BYTES = 600;
const REQUEST_OVERHEAD_BYTES = 330;

export interface SegmentUse {
  name: string;
  liveBytes: number;
}

/** What each response's own records take up, beside its body. */
const RESPONSE_BYTES = db
  .selectFrom("responses")
  .leftJoin("bodies", "bodies.sha256", "responses.sha256")
  .select(({ eb, fn, ref }) => {
    const bytes = (column: "url" | "headers" | "request") => sql`octet_length(${ref(column)}::text)`;
    const copies = fn.countAll().over((all) => all.partitionBy(["responses.segment", "responses.sha256"]));
    const isRevisit = eb("bodies.segment", "<>", ref("responses.segment"))
      .or(copies, ">", 1)
      .or("recordDate", "<>", ref("fetchedAt"));
    const own = sql<number>`
      case when ${isRevisit} then ${bytes("url")} + ${bytes("headers")} + ${literal(REVISIT_OVERHEAD_BYTES)} else 0 end
      + coalesce(2 * ${bytes("url")} + ${bytes("request")} + ${literal(REQUEST_OVERHEAD_BYTES)}, 0)`;
    return ["responses.segment", own.as("bytes"), literal<boolean>(false).as("lost")];
  })
  .where(
    "responses.segment",
    "in",
    db
      .selectFrom("segments")
      .select("id")
      .where(({ ref }) => ref("hasGarbage")),
  );

/** A segment with a lost body is left as it is, for a restore from a backup to mend. */
export const SEGMENTS_WITH_GARBAGE = db
  .selectFrom(
    RESPONSE_BYTES.unionAll(db.selectFrom("bodies").select(["segment", "length as bytes", "lost"])).as("live"),
  )
  .innerJoin("segments", "segments.id", "live.segment")
  .select(({ fn }) => ["name", fn.sum<number>("bytes").as("liveBytes")])
  .where(({ ref }) => ref("hasGarbage"))
  .groupBy("name")
  .having(({ fn, not }) => not(fn<boolean>("bool_or", ["lost"])));

export function segmentsWithGarbage(session: Session): Promise<SegmentUse[]> {
  return session.rows(SEGMENTS_WITH_GARBAGE);
}

export interface LiveResponse {
  key: string;
  run: number;
  segment: string;
  /** Null where it has no body. */
  head: (Omit<CapturedHead, "fetchedAt"> & { fetchedAt: string; size: number; bodySegment: string }) | null;
}

export type LiveRecord = { body: StoredBody; response: null } | { body: null; response: LiveResponse };

/** Segment by segment: the bodies in their order, and then the responses. */
export function streamLiveRecords(ledger: Ledger, segments: readonly string[]): AsyncIterable<LiveRecord[]> {
  const wanted = db
    .selectFrom("segments")
    .select(["id", "name"])
    .where("name", "=", anyOf(segments, "text"))
    .as("wanted");
  const bodies = db
    .selectFrom("bodies")
    .innerJoin(wanted, "wanted.id", "segment")
    .select(({ ref }) => {
      const place = { segment: ref("name"), offset: ref("offset"), length: ref("length") };
      const body = jsonObject<StoredBody>({ sha256: inHex(ref("sha256")), size: ref("size"), ...place });
      return ["name", "offset", sql<null>`null::json`.as("response"), body.as("body")];
    });
  const responses = db
    .selectFrom("responses as r")
    .innerJoin(wanted, "wanted.id", "r.segment")
    .leftJoin("bodies as b", "b.sha256", "r.sha256")
    .select(({ eb, ref }) => {
      const head = jsonObject({
        url: ref("url"),
        status: ref("status"),
        headers: ref("headers"),
        fetchedAt: isoTime(ref("fetchedAt")),
        sha256: inHex(ref("r.sha256").$notNull()),
        size: ref("size").$notNull(),
        request: ref("request"),
        bodySegment: segmentName(ref("b.segment")),
      });
      const response = jsonObject<LiveResponse>({
        key: ref("key"),
        run: ref("run"),
        segment: ref("name"),
        head: when(eb("b.segment", "is not", null), head),
      });
      return ["name", NULL.as("offset"), response.as("response"), NULL.as("body")];
    });
  const live = bodies.$castTo<LiveRecord & { name: string; offset: number | null }>().unionAll(responses);
  return ledger.stream(
    db.selectFrom(live.as("live")).select(["body", "response"]).orderBy("name").orderBy("offset").$castTo<LiveRecord>(),
  );
}

export interface Move {
  /** A segment that is in the store already. Null where there was no record to write. */
  to: string | null;
  bodies: { sha256: string; segment: string; newOffset: number }[];
  responses: LiveResponse[];
}

/** What was deleted or moved since it was read stays so, and its copy is garbage in the new segment. */
export async function moveRecords(session: Session, { to, bodies, responses }: Move): Promise<void> {
  const keys = responses.map(({ key, run, segment }) => ({ key, run, segment }));
  const from = segmentId(sql.ref("given.segment"));
  await session.rows(sql`
    with target as (select nextval('segments_id_seq') as id where ${to}::text is not null), moved_bodies as (
      update bodies set segment = (select id from target), "offset" = "newOffset"
      from ${givenKeys(bodies, 'sha256 text, segment text, "newOffset" bigint')}
      where bodies.sha256 = decode(given.sha256, 'hex') and bodies.segment = ${from} returning 1
    ), moved_responses as (
      update stored_responses r set segment = (select id from target) from ${givenKeys(keys, "key uuid, run integer, segment text")}
      where (r.key, r.run) = (given.key, given.run) and r.segment = ${from} returning 1
    )
    insert into segments (id, name, has_garbage)
    select id, ${to}, (select count(*) from moved_bodies) + (select count(*) from moved_responses) < ${bodies.length + keys.length}
    from target`);
}
