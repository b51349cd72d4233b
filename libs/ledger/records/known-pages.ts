/** The pages that served a collection's last release: what a page is compared with, and what can be asked for directly. */

import type { Sign } from "../../model/results.ts";
import type { Age } from "../../policy/release/patience.ts";
import { type Reading, type Served, UNUSABLE_CAUSES } from "../../policy/release/unusable.ts";
import { digest } from "../../util/digest.ts";
import { given, msBetween } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { type Query, raw, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";

/** A source with one set of params. */
export function collectionOf({ source, paramsKey }: Run): string {
  return digest(source, paramsKey);
}

/** Of a row of `requests`: the key of the response at its own URL, before any redirect. */
export function firstResponseKey(requests: string): Query {
  return raw(`coalesce((${requests}.hop::json -> 'trail' ->> 0)::uuid, ${requests}.response_key)`);
}

/** Of `released`: the key of the page that gave it to the run's collection. */
export function releasedPage({ paramsKey }: Run): Query {
  return sql`(released.pages ->> ${paramsKey}::uuid::text)::uuid`;
}

/** By handler, the signs that any of its released pages has. It is empty where there is no release. */
export async function readUsualSigns(session: Session, run: Run): Promise<Map<string, Sign[]>> {
  const rows = await session.rows(sql<{ handler: string; signs: Sign[] }>`
    select details::json ->> 'handler' as handler, array_remove(array_agg(distinct sign), null) as signs
    from known_pages left join lateral json_array_elements_text(traits -> 'signs') as sign on true
    where collection = ${collectionOf(run)} and traits is not null and kind in ('page', 'download') group by 1`);
  return new Map(rows.map(({ handler, signs }) => [handler, signs]));
}

export interface PageHistory extends Pick<Reading, "movedForGood" | "landsOnOtherPage"> {
  id: number;
  served: Served | null;
  lostFor: Age | null;
}

/** `landedKey` is the key of a plain response at the URL where a request's redirects end. */
export function readPageHistories(
  session: Session,
  run: Run,
  requests: { id: number; landedKey: string | null }[],
): Promise<PageHistory[]> {
  const collection = collectionOf(run);
  return session.rows(sql<PageHistory>`
    select given.id,
      case when known.traits is not null then json_build_object(
        'url', coalesce(landed_url, known.url), 'sha256', encode(sha256, 'hex'), 'traits', known.traits) end as served,
      case when lost_since is not null
        then json_build_object('runs', lost_runs, 'ms', ${msBetween(sql`lost_since`, sql`now()`)}) end as lost_for,
      r.hop is not null and (
        select status in (301, 308) from responses
        where key = ${firstResponseKey("r")} and run = any(${[run.id, ...run.reuses]}::integer[]) order by run desc limit 1
      ) is true as moved_for_good,
      (select true from known_pages where (collection, response_key) = (${collection}, "landedKey") and landed_url is null limit 1)
        is not null as lands_on_other_page
    from ${given(requests, 'id bigint, "landedKey" uuid')}
    cross join lateral (select * from requests where id = given.id offset 0) as r
    -- A second look at a list is a child of the first.
    cross join lateral (select * from requests where id = case r.probe when 'again' then r.parent else r.id end offset 0) as page
    left join lateral (
      select * from known_pages where (collection, response_key) = (${collection}, ${firstResponseKey("page")})
      order by traits is null, key <> page.key limit 1
    ) as known on true`);
}

export interface ReleasedVersion {
  record: string;
  version: string;
  page: string | null;
  /** A page that a link led to has given it in this run. */
  isFound: boolean;
}

/** Those of the records that the collection's last release has. */
export function readReleasedVersions(session: Session, run: Run, records: string[]): Promise<ReleasedVersion[]> {
  return session.rows(sql<ReleasedVersion>`
    select record, version, ${releasedPage(run)} as page,
      (select probe is null from sightings where (run, record) = (${run.id}, wanted)) is true as is_found
    from unnest(${records}::uuid[]) as wanted
    cross join lateral (select * from released where record = wanted and ${run.paramsKey}::uuid = any(holders) offset 0) as released`);
}

/** The keys of the pages of records in doubt, and of all that led to those. */
async function pagesBehindDoubts(session: Session, collection: string): Promise<string[]> {
  const doubted = await session.rows(sql<{ page: string }>`
    select distinct page from doubts where collection = ${collection} and page is not null`);
  if (doubted.length === 0) return [];
  const pages = await session.rows(sql<{ key: string; parent: string | null }>`
    select key, parent from known_pages where collection = ${collection}`);
  const parents = new Map(pages.map(({ key, parent }) => [key, parent]));
  const keys = new Set(doubted.map(({ page }) => page));
  // A set's iterator also visits what is added on the way.
  for (const key of keys) keys.add(parents.get(key) ?? key);
  return [...keys];
}

/**
 * Remembers the pages of a run that is being released, after its doubts. A run that saw everything forgets the others,
 * but for those that lead to a record in doubt.
 */
export async function rememberPages(transaction: Transaction, run: Run, sawEverything: boolean): Promise<void> {
  const collection = collectionOf(run);
  const isUnusable = sql`(r.state <> 'done' and r.traits is not null
    and (r.cause = any(${UNUSABLE_CAUSES}) or r.traits ->> 'login' is not null))`;
  const columns = raw("collection, response_key, key, kind, url, details, priority, depth");
  const values = sql`${collection}, ${firstResponseKey("r")}, r.key, r.kind, r.url, r.details, r.priority, r.depth`;
  const needed = sql`(select unnest(${await pagesBehindDoubts(transaction, collection)}::uuid[]))`;
  // A list that gives less today is still remembered as it was, or tomorrow nobody would know it for a list.
  transaction.send(sql`
    insert into known_pages as known (${columns}, parent, landed_url, sha256, traits)
    select ${values}, (select key from requests where id = r.parent), nullif(response.url, r.url), response.sha256, r.traits
    from requests r
    cross join lateral (select url, sha256 from responses where (key, run) = (r.response_key, r.response_run) offset 0) as response
    where r.run = ${run.id} and r.state = 'done' and r.probe is null and r.traits is not null
    on conflict (collection, response_key, key) do update
    set parent = excluded.parent, details = excluded.details, landed_url = excluded.landed_url, sha256 = excluded.sha256,
      traits = excluded.traits, lost_since = null, lost_runs = 0
    where (known.parent, known.details, known.landed_url, known.sha256, known.traits::text, known.lost_since)
        is distinct from (excluded.parent, excluded.details, excluded.landed_url, excluded.sha256, excluded.traits::text, null)
      and (known.traits is null
        or excluded.traits ->> 'records' <> '0' and (excluded.traits ->> 'links')::integer >= (known.traits ->> 'links')::integer
        or ${sawEverything} and known.key not in ${needed})`);
  if (run.mode === "crawl") {
    transaction.send(sql`
      insert into known_pages as known (${columns}, lost_since, lost_runs)
      select ${values}, now(), 1 from requests r where r.run = ${run.id} and r.probe is null and ${isUnusable}
      on conflict (collection, response_key, key) do update
      set lost_since = coalesce(known.lost_since, now()), lost_runs = known.lost_runs + 1`);
  }
  if (sawEverything) {
    transaction.send(sql`
      delete from known_pages where collection = ${collection} and key not in ${needed} and (
        select true from requests r where (r.run, r.key) = (${run.id}, known_pages.key) and r.probe is null
          and (r.state = 'done' or ${isUnusable})) is null`);
  }
}
