/** Moves many requests at once between open and ended, keeping the run's counts true. */

import { addCount, addCounts, type Counts, endingName } from "../../model/counts.ts";
import type { Ending } from "../../model/request.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import { type Queued, registerSites } from "../domains/sites.ts";
import type { LockedRun } from "../runs/run-lock.ts";

export const IS_COUNTED = sql`kind not in ('robots', 'discover')`;
const IS_OPEN = sql`state not in ('done', 'skipped', 'failed')`;

/** Ends the open requests that match. Their leases go, so whoever holds one can commit nothing. */
export async function endRequests(session: Session, run: LockedRun, condition: Query, ending: Ending): Promise<void> {
  const [ended] = await session.rows(sql<{ counted: number; unparsed: number }>`
    with ended as (
      update requests set state = ${ending.state}, stage = 'fetch', cause = ${ending.cause}, reason = ${ending.reason},
        lease = null, due_at = null
      from (select id, state from requests where run = ${run.id} and ${IS_OPEN} and ${condition}) as was
      where requests.id = was.id returning kind, was.state
    )
    select count(*) filter (where ${IS_COUNTED}) as counted,
      count(*) filter (where state in ('fetched', 'parsing')) as unparsed
    from ended`);
  addCount(run.counts, endingName(ending), ended?.counted ?? 0);
  run.unparsed -= ended?.unparsed ?? 0;
}

/**
 * Opens ended requests again, taking back all that they added to the counts. From `fetched` a request is parsed again
 * as it is; from `queued` it starts over at its own URL, reusing what responses it can.
 */
export async function reopenRequests(
  transaction: Transaction,
  run: LockedRun,
  condition: Query,
  state: "queued" | "fetched",
): Promise<Queued> {
  const startOver = sql`, attempts = 0, traits = null, response_run = null, hop = null, landed_key = null, browser = false,
    response_key = coalesce((hop::json -> 'trail' ->> 0)::uuid, response_key),
    origin = substring(url from '^[^/]*//[^/]*')`;
  const [undone] = await transaction.rows(sql<{ total: number; counts: Counts | null; origins: Counts | null }>`
    with reopened as (
      update requests set state = ${state}, fetched_at = now(), stage = null, cause = null, reason = null, tally = null,
        offsite = null, strikes = 0 ${state === "queued" ? startOver : sql``}
      from (select id, state, cause, tally from requests where run = ${run.id} and not ${IS_OPEN} and ${condition}) as was
      where requests.id = was.id returning was.*, kind, origin
    ), forgotten as (
      delete from rejections where run = ${run.id} and request in (select id from reopened)
    ), amounts as (
      select concat_ws('.', state, cause) as name, 1 as amount from reopened where ${IS_COUNTED}
      union all
      select key, value::numeric from reopened, json_each_text(tally)
    )
    select (select count(*) from reopened) as total,
      (select json_object_agg(name, -amount) from (select name, sum(amount) as amount from amounts group by 1) as sums) as counts,
      (select json_object_agg(origin, count) from (select origin, count(*) from reopened group by 1) as sums) as origins`);
  addCounts(run.counts, undone?.counts ?? {});
  if (state === "queued") return registerSites(transaction, run.id, Object.entries(undone?.origins ?? {}));
  run.unparsed += undone?.total ?? 0;
  return new Map();
}

export async function hasOpenRequests(session: Session, run: number): Promise<boolean> {
  // One test for each partial index, since none covers all the open states.
  const [found] = await session.rows(sql`
    select where exists (select from requests where run = ${run} and state = 'queued' order by origin limit 1)
      or exists (select from requests where run = ${run} and state = 'fetched' order by fetched_at limit 1)
      or ${run} in (select run from requests where due_at is not null order by due_at)`);
  return found !== undefined;
}
