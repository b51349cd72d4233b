import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

/**
 * Deletes up to `limit` of an ended run's requests, and gives 0 once it has none. A request that a cutoff's batch is
 * moving just then stays whole, for the next call.
 */
export async function deleteRequests(session: Session, run: number, limit: number): Promise<number> {
  const [found] = await session.rows(sql<{ count: number }>`
    with chosen as (select id from discovered_requests where run = ${run} order by key limit ${limit}),
      open as (delete from frontier where id = any(array(select id from chosen)) returning id),
      ended as (delete from ended_requests where id = any(array(select id from chosen)) returning id),
      gone as (delete from discovered_requests where id = any(array(select id from open union all select id from ended)))
    select count(*) from chosen`);
  return found?.count ?? 0;
}
