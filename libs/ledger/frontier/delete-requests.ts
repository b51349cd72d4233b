import type { Session } from "../db/ledger.ts";
import { db, identifier, sql } from "../db/sql.ts";

/**
 * Deletes up to `limit` of an ended run's requests, and gives 0 once it has none. A request that a cutoff's batch is
 * moving just then stays whole, for the next call.
 */
export async function deleteRequests(session: Session, run: number, limit: number): Promise<number> {
  const idsOf = (name: string) => sql<number>`any(array(select id from ${identifier(name)}))`;
  const [found] = await session.rows(
    db
      .with("chosen", (query) =>
        query.selectFrom("discovered_requests").select("id").where("run", "=", run).orderBy("key").limit(limit),
      )
      .with("open", (query) => query.deleteFrom("frontier").where("id", "=", idsOf("chosen")).returning("id"))
      .with("ended", (query) => query.deleteFrom("ended_requests").where("id", "=", idsOf("chosen")).returning("id"))
      .with("moved", (query) => query.selectFrom("open").select("id").unionAll(query.selectFrom("ended").select("id")))
      .with("gone", (query) => query.deleteFrom("discovered_requests").where("id", "=", idsOf("moved")))
      .selectFrom("chosen")
      .select(({ fn }) => fn.countAll<number>().as("count")),
  );
  return found?.count ?? 0;
}
