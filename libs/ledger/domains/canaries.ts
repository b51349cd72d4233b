/** A canary is a request that should succeed. It is sent to learn whether a domain refuses everything, or some pages. */

import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import type { FetchClaim } from "../frontier/claim-fetches.ts";

export type Canary = Pick<FetchClaim, "id" | "url" | "details" | "hop" | "origin">;

/** The run's page that the domain last answered well. */
export async function lastAnswered(session: Session, { run, site }: FetchClaim): Promise<Canary | undefined> {
  const [found] = await session.rows(sql<Canary>`
    select id, url, details, hop, origin from requests
    where id = (select answered_request from domains where name = ${site.domain}) and run = ${run}`);
  return found;
}

/** A GET that has not been tried. Broken pages lie together, so it is first the one at the far end of the queue. */
export async function untried(session: Session, { run, origin, site }: FetchClaim): Promise<Canary | undefined> {
  const [found] = await session.rows(sql<Canary>`
    select id, url, details, hop, origin from frontier
    cross join lateral (select url, details from discovered_requests where id = frontier.id offset 0) as known
    where domain = ${site.domain} and run = ${run} and origin = ${origin} and state = 'queued'
      and cause is null and hop is null and strpos(details, '"method":') = 0
    order by ${site.backoff.refusals > 2 ? sql`random()` : sql`priority, id desc`} limit 1`);
  return found;
}
