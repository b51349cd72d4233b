/** A canary is a request that should succeed. It is sent to learn whether a domain refuses everything, or some pages. */

import { lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import type { FetchClaim } from "../frontier/claim-fetches.ts";

export type Canary = Pick<FetchClaim, "id" | "url" | "details" | "hop" | "origin">;

/** The run's page that the domain last answered well. */
export async function lastAnswered(session: Session, { run, site }: FetchClaim): Promise<Canary | undefined> {
  const answered = db.selectFrom("domains").select("answeredRequest").where("name", "=", site.domain);
  const [found] = await session.rows(
    db
      .selectFrom("requests")
      .select(["id", "url", "details", "hop", "origin"])
      .where("id", "=", answered)
      .where("run", "=", run),
  );
  return found;
}

/** A GET that has not been tried. Broken pages lie together, so it is first the one at the far end of the queue. */
export async function untried(session: Session, { run, origin, site }: FetchClaim): Promise<Canary | undefined> {
  const queued = db
    .selectFrom("frontier")
    .crossJoinLateral((row) =>
      lookUp(row.selectFrom("discovered_requests").select(["url", "details"]).whereRef("id", "=", "frontier.id")).as(
        "known",
      ),
    )
    .select(["id", "url", "details", "hop", "origin"])
    .where((row) => row.and({ domain: site.domain, run, origin, state: literal("queued") }))
    .where("cause", "is", null)
    .where("hop", "is", null)
    .where("details", "not like", '%"method":%')
    .limit(1);
  const [found] = await session.rows(
    site.backoff.refusals > 2 ? queued.orderBy(sql`random()`) : queued.orderBy("priority").orderBy("id", "desc"),
  );
  return found;
}
