/** What is still needed of the segments that have garbage, and the move of it to a new segment. */

import type { CapturedHead } from "../../backends/store/warc-writer.ts";
import { givenKeys } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { literal, sql } from "../db/sql.ts";
import type { StoredBody } from "../responses/bodies.ts";

/** With its URL and headers, no less than a `revisit` record takes, so that none is taken for garbage. */
const REVISIT_OVERHEAD_BYTES = 600;
const REQUEST_OVERHEAD_BYTES = 330;

export interface SegmentUse {
  name: string;
  liveBytes: number;
}

/** A segment with a lost body is left as it is, for a restore from a backup to mend. */
export const SEGMENTS_WITH_GARBAGE = sql<SegmentUse>`
  select segment as name, sum(bytes) as live_bytes from (
    select segment, length as bytes, lost from bodies
    union all
    select responses.segment, case when bodies.segment <> responses.segment or count(*) over copies > 1 or record_date <> fetched_at
      then octet_length(url) + octet_length(headers::text) + ${literal(REVISIT_OVERHEAD_BYTES)} else 0 end
      + coalesce(2 * octet_length(url) + octet_length(request::text) + ${literal(REQUEST_OVERHEAD_BYTES)}, 0), false
    from responses left join bodies using (sha256)
    where responses.segment in (select name from segments where has_garbage)
    window copies as (partition by responses.segment, sha256)
  ) as live
  where segment in (select name from segments where has_garbage) group by segment having not bool_or(lost)`;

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
  return ledger.stream(sql<LiveRecord>`
    select body, response from (
      select segment, "offset", null::json as response, json_build_object(
        'sha256', encode(sha256, 'hex'), 'size', size, 'segment', segment, 'offset', "offset", 'length', length) as body
      from bodies where segment = any(${segments})
      union all
      select r.segment, null, json_build_object('key', key, 'run', run, 'segment', r.segment, 'head',
        case when b.segment is not null then json_build_object(
          'url', url, 'status', status, 'headers', headers, 'fetchedAt', fetched_at, 'sha256', encode(sha256, 'hex'), 'size', size,
          'request', request, 'bodySegment', b.segment)
        end), null
      from responses r left join bodies b using (sha256) where r.segment = any(${segments})
    ) as live order by segment, "offset"`);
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
  await session.rows(sql`
    with moved_bodies as (
      update bodies set segment = ${to}, "offset" = "newOffset"
      from ${givenKeys(bodies, 'sha256 text, segment text, "newOffset" bigint')}
      where bodies.sha256 = decode(given.sha256, 'hex') and bodies.segment = given.segment returning 1
    ), moved_responses as (
      update responses set segment = ${to} from ${givenKeys(keys, "key uuid, run integer, segment text")}
      where (responses.key, responses.run, responses.segment) = (given.key, given.run, given.segment) returning 1
    )
    insert into segments (name, has_garbage)
    select ${to}, (select count(*) from moved_bodies) + (select count(*) from moved_responses) < ${bodies.length + keys.length}
    where ${to}::text is not null`);
}
