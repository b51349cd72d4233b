import { randomInt, randomUUID } from "node:crypto";
import type { SelectedBy } from "../../model/fetch-steps.ts";
import type { RefreshFacts } from "../../model/freshness.ts";
import type { Probe, RequestKind, StoredResponse } from "../../model/request.ts";
import { SESSION_PRIORITY } from "../../model/session.ts";
import {
  type FetchQueue,
  given,
  inMs,
  isFor,
  isOffline,
  isSameExchange,
  RUN_IS_ACTIVE,
  WITHOUT_SYNC,
  wakeAt,
} from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { literal, type Query, sql } from "../db/sql.ts";
import { type Slot, type Slots, template } from "../db/statement-template.ts";
import { ROBOTS_PRIORITY } from "../domains/robots.ts";
import { type ClaimedSite, SITE } from "../domains/site-facts.ts";
import { WAKE_AGAIN_MS } from "../domains/wakeups.ts";
import { UNPARSED } from "../runs/count-shards.ts";
import { type Claim, LEASE_MS } from "./leases.ts";

/** Fetching waits while a run has this many pages that no parser has got to. */
export const MAX_UNPARSED = 10_000;

const TOUCH_EVERY_MS = 500;

export interface FetchClaim extends Claim {
  run: number;
  origin: string;
  site: ClaimedSite;
  kind: RequestKind;
  url: string;
  /** A RequestDetails and a Hop, as JSON. */
  details: string;
  hop: string | null;
  key: string;
  responseKey: string;
  /** The page that first linked to it, as that was sent. */
  referrer: string | null;
  /** A run of its lineage has a response under the request's own key. */
  hasOwnResponse: boolean;
  isStart: boolean;
  probe: Probe | null;
  attempts: number;
  budgeted: boolean;
  /** It was claimed from the browser's queue. */
  browser: boolean;
  /** The site refused this request last time. */
  wasRefused: boolean;
  /** It did, and has answered others well since. */
  singledOut: boolean;
  /** Its last try got no whole answer. */
  brokeBefore: boolean;
  /** For a request that came after a POST: what its page was last called, also before one. */
  earlierUrl: string | null;
  /** The run's own response, which it uses as it is, or else the latest good one of another run. */
  stored: (StoredResponse & { run: number; own: boolean; selectedBy: SelectedBy | null }) | null;
  /** What releases saw of it. It is read after the claim, and only where its `refresh` needs it. */
  seen?: RefreshFacts;
}

/** The best queued requests of `given.domain`, up to `given.room`. Runs that share the domain take turns at random. */
function nextOfDomain(queue: FetchQueue, seed: Slot<number>): Query {
  return sql`
    select head.* from (select * from sites where domain = given.domain offset 0) as sites
    cross join lateral (select * from runs where id = sites.run offset 0) as runs
    cross join lateral (
      select id, run, response_key, priority from frontier
      where domain = sites.domain and run = sites.run and origin = sites.origin and state = 'queued' and ${isFor(queue)}
        and priority >= case when sites.awaits_robots then ${literal(ROBOTS_PRIORITY)}
          when runs.awaits_login then ${literal(SESSION_PRIORITY)} else ${literal(-ROBOTS_PRIORITY)} end
        and (select true from frontier twin
             where twin.state = 'fetching' and (twin.domain, twin.run, twin.response_key) = (frontier.domain, frontier.run, frontier.response_key)) is null
      order by priority desc, id limit given.room for update skip locked
    ) as head
    where ${RUN_IS_ACTIVE} and runs.discovered and ${UNPARSED} < ${literal(MAX_UNPARSED)}
      and (select true from cutoffs where run = runs.id) is null
      and (${isOffline("runs")} or (select true from domains where name = given.domain and held_until > now()) is null)
    order by runs.priority desc, hashint4(runs.id # ${seed}), head.priority desc, head.id limit given.room`;
}

function latestResponse(condition: Query): Query {
  return sql`(
    select json_build_object('run', run, 'own', run = any(site.lineage), 'url', url, 'status', status, 'headers', headers,
      'engine', engine, 'fetchedAt', fetched_at, 'sha256', encode(sha256, 'hex'), 'attachments', attachments,
      'selectedBy', selected_by)
    from responses where key = claimed.response_key and ${condition} order by run desc limit 1)`;
}

const IS_SOUND = sql`reusable and (sha256 is null or (select not lost from bodies where bodies.sha256 = responses.sha256))`;

/** Of `claimed` and its `site`. A replay takes its own responses even where they made a request fail. */
const STORED = sql`coalesce(
  ${latestResponse(sql`run = any(site.lineage) and (site.offline or ${IS_SOUND})`)},
  ${latestResponse(sql`status < 400 and ${IS_SOUND}`)})`;

const EARLIER_URL = sql`case when strpos(details, '"after":') > 0 then (
  select url from responses where ${isSameExchange(sql`claimed.response_key`)} order by run desc limit 1) end`;

const REFERRER = sql`(
  select coalesce((select hop::json ->> 'url' from ended_requests where id = known.parent), url)
  from discovered_requests where id = known.parent and kind = 'page')`;

const HAS_OWN_RESPONSE = sql`cardinality(site.lineage) > 1
  and (select true from responses where key = known.key and run = any(site.lineage) limit 1) is not null`;

type Wanted = readonly { domain: string; room: number }[];

function claiming(queue: FetchQueue, { wanted, lease, seed }: Slots<{ wanted: Wanted; lease: string; seed: number }>) {
  return sql<Omit<FetchClaim, "site" | "lease"> & { site: ClaimedSite | null }>`
    with claimed as (
      update frontier set state = 'fetching', lease = ${lease}, due_at = ${inMs(LEASE_MS)}
      where ${WITHOUT_SYNC} and id = any(array(
        select min(next.id) from ${given(wanted, "domain text, room integer")} cross join lateral (${nextOfDomain(queue, seed)}) as next
        group by next.run, next.response_key))
      returning *
    ), site as materialized (
      select used.*, sites.domain, runs.id || runs.reuses as lineage, ${isOffline("runs")} as offline, domains.answered_at, ${SITE} as facts,
        domains.claimed and (${wakeAt(queue)} between ${inMs(WAKE_AGAIN_MS - TOUCH_EVERY_MS)} and ${inMs(WAKE_AGAIN_MS)}) is true as just_touched
      from (select run, origin, min(id) as first from claimed group by run, origin) as used
      cross join lateral (select * from sites where (run, origin) = (used.run, used.origin) offset 0) as sites
      cross join lateral (select * from runs where id = used.run offset 0) as runs
      cross join lateral (select * from domains where name = sites.domain offset 0) as domains
      left join lateral (select edition, expires_at from robots where origin = used.origin offset 0) as robots on true
    ), touched as (
      update domains set claimed = true, ${wakeAt(queue)} = ${inMs(WAKE_AGAIN_MS)}
      where name = any(array(
        select name from domains where name = any(array(select domain from site where not just_touched)) for update skip locked))
    )
    select id, run, origin, kind, url, details, hop, response_key, is_start, probe, attempts, budgeted, browser, ${STORED} as stored,
      known.key, ${REFERRER} as referrer, ${HAS_OWN_RESPONSE} as has_own_response,
      ${EARLIER_URL} as earlier_url, coalesce(cause = 'refused', false) as was_refused,
      coalesce(cause = 'refused' and site.answered_at > fetched_at, false) as singled_out,
      coalesce(cause in ('broken', 'timeout', 'connect'), false) as broke_before,
      case when id = site.first then site.facts end as site
    -- Only a hash join can serve a full join, and a nested loop here would be quadratic in the domains.
    from claimed full join site using (run, origin)
    cross join lateral (select key, parent, url, details, is_start, probe from discovered_requests where id = claimed.id offset 0) as known
    order by priority desc, id`;
}

const CLAIMING = { fetch: template(claiming.bind(null, "fetch")), browser: template(claiming.bind(null, "browser")) };

/** Claims up to `room` requests for each domain, best first. A response that is being fetched is not claimed twice. */
export async function claimFetches(
  session: Session,
  wanted: Wanted,
  queue: FetchQueue = "fetch",
): Promise<FetchClaim[]> {
  const lease = randomUUID();
  const rows = await session.rows(CLAIMING[queue]({ wanted, lease, seed: randomInt(2 ** 31) }));
  // A site's facts cross the wire once, with its first request.
  const sites = new Map(rows.flatMap(({ site }) => (site ? [[`${site.run} ${site.origin}`, site]] : [])));
  return rows.flatMap((row) => {
    const site = sites.get(`${row.run} ${row.origin}`);
    return site ? [Object.assign(row, { site, lease })] : [];
  });
}
