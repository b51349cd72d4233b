import type { JsonObject } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

export interface StartOutcome {
  /** The `url` in the request's data. Null for the run's discovery. */
  url: string | null;
  /** Why it failed, or why it is waiting. */
  reason: string | null;
  record: {
    data: JsonObject;
    finalUrl: string;
    status: number;
    fetchedAt: string;
    sha256: string;
    engine: string;
  } | null;
}

/** What became of each start request of a preview whose pages each emit one record, with the `url` of their data as its id. */
export function startOutcomes(session: Session, run: number): Promise<StartOutcome[]> {
  return session.rows(sql<StartOutcome>`
    select asked as url, reason, (
      select json_build_object('data', draft -> 'data', 'finalUrl', outputs.url, 'status', status, 'sha256', encode(sha256, 'hex'),
        'fetchedAt', ${isoTime(sql`outputs.fetched_at`)}, 'engine', engine)
      from citations c join outputs on outputs.id = c.output join observations o using (output)
      where (c.run, c.page) = (${run}, requests.key) and draft ->> 'id' = asked) as record
    from requests, lateral (select details::json #>> '{data,url}' as asked) as data
    where run = ${run} and (is_start or kind = 'discover')`);
}
