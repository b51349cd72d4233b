/** The pages that served a collection's last release: what a page is compared with, and what can be asked for directly. */

import type { PageTraits, Sign } from "../../model/results.ts";
import type { Age } from "../../policy/release/patience.ts";
import { type Reading, type Served, UNUSABLE_CAUSES } from "../../policy/release/unusable.ts";
import { anyOf, given, lookUp, msBetween } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, type Query, raw, sql } from "../db/sql.ts";
import { learnFromRelease } from "../refresh/learn-from-release.ts";
import type { Run } from "../runs/runs.ts";
import { collectionOf, firstResponseKey, giversOf, releasedVersion, standingGiversOf } from "./observed.ts";
import { sawEverything } from "./pending-changes.ts";

/** For a page that was parsed under format 1, which did not note how a body ended. */
const UNKNOWN_TRAITS = JSON.stringify({ records: 0, links: 0, signs: ["unclosed"] } satisfies PageTraits);

/** Of a row of `known_pages`: it has once been read as itself, and not only as an error. */
function hasServed(page: string): Query<boolean> {
  return raw(`(${page}.traits is not null and (${page}.traits -> 'signs' ->> 0) is distinct from 'error')`);
}

export interface StandingPage {
  id: number;
  output: number;
  isStale: boolean;
  digest: string | null;
  inputKey: string | null;
  memo: string | null;
  usage: string | null;
}

/** What the last release has from those of a run's requests that gave it records. */
export function readStandingPages(session: Session, run: Run, ids: number[]): Promise<StandingPage[]> {
  const known = db
    .selectFrom("known_pages")
    .select(["output", "isStale"])
    .where("collection", "=", collectionOf(run))
    .where("responseKey", "=", sql.ref<string>("asked.responseKey"))
    .where("key", "=", sql.ref<string>("asked.key"));
  return session.rows(
    db
      .selectFrom("discovered_requests as asked")
      .crossJoinLateral(lookUp(known).as("known"))
      .crossJoinLateral((row) =>
        lookUp(row.selectFrom("outputs").selectAll().whereRef("id", "=", "known.output")).as("given"),
      )
      .select(["asked.id", "given.id as output", "isStale", "digest", "inputKey", "memo", "usage"])
      .where("asked.id", "=", anyOf(ids, "bigint")),
  );
}

export async function hasKnownPages(session: Session, run: Run): Promise<boolean> {
  const some = db.selectFrom("known_pages").select("key").where("collection", "=", collectionOf(run)).limit(1);
  return (await session.rows(some)).length > 0;
}

/** By handler, the signs that any of its released pages has. It is empty where there is no release. */
export async function readUsualSigns(session: Session, run: Run): Promise<Map<string, Sign[]>> {
  const rows = await session.rows(sql<{ handler: string; signs: Sign[] }>`
    select details::json ->> 'handler' as handler, array_remove(array_agg(distinct sign), null) as signs
    from known_pages left join lateral json_array_elements_text(traits -> 'signs') as sign on true
    where collection = ${collectionOf(run)} and ${hasServed("known_pages")} and kind in ('page', 'download') group by 1`);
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
      case when ${hasServed("known")} then json_build_object(
        'url', coalesce(landed_url, known.url), 'sha256', encode(sha256, 'hex'), 'traits', known.traits) end as served,
      case when lost_runs > 0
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
      order by not ${hasServed("known_pages")}, key <> page.key limit 1
    ) as known on true`);
}

export interface ReleasedVersion {
  record: string;
  version: string;
  /** The keys of the collection's pages that gave it. */
  pages: string[];
  /** A page that a link led to has given it in this run. */
  isFound: boolean;
}

/** Those of the records that the collection's last release has. */
export function readReleasedVersions(session: Session, run: Run, records: string[]): Promise<ReleasedVersion[]> {
  const collection = collectionOf(run);
  return session.rows(sql<ReleasedVersion>`
    select * from (
      select wanted as record, ${releasedVersion("wanted")} as version,
        array(
          select replace(key::text, '-', '') from ${standingGiversOf("wanted")} as k where collection = ${collection}
          union select replace(page::text, '-', '') from doubts where (record, collection) = (wanted, ${collection})
        ) as pages,
        (select true from ${giversOf(run.id, "wanted")} as c where probe is null limit 1) is not null as is_found
      from unnest(${records}::uuid[]) as wanted offset 0
    ) as held where version is not null and cardinality(pages) > 0`);
}

/** The keys of the pages of records in doubt or of parts that are carried over, and of all that led to those. */
async function pagesBehindDoubts(session: Session, run: Run): Promise<string[]> {
  const collection = collectionOf(run);
  const doubted = await session.rows(
    db
      .selectFrom("doubts")
      .select("page")
      .distinct()
      .where("collection", "=", collection)
      .where("page", "is not", null)
      .$narrowType<{ page: string }>(),
  );
  if (doubted.length === 0 && !run.counts.withCarriedParts) return [];
  const pages = await session.rows(
    db.selectFrom("known_pages").select(["key", "parent", "isAwaited"]).where("collection", "=", collection),
  );
  const parents = new Map(pages.map(({ key, parent }) => [key, parent]));
  const keys = new Set(doubted.map(({ page }) => page));
  for (const { key, isAwaited } of pages) if (isAwaited && run.counts.withCarriedParts) keys.add(key);
  // A set's iterator also visits what is added on the way.
  for (const key of keys) keys.add(parents.get(key) ?? key);
  return [...keys];
}

/**
 * Remembers the pages of a run that is being released, after its doubts. A run that saw everything forgets the others,
 * but for those that lead to a record in doubt.
 */
export async function rememberPages(transaction: Transaction, run: Run): Promise<void> {
  const collection = collectionOf(run);
  const isUnusable = sql`(r.cause is not null and r.traits is not null
    and (r.cause = any(${UNUSABLE_CAUSES}) or r.traits ->> 'login' is not null))`;
  const columns = raw("collection, response_key, key, kind, url, details, priority, depth");
  const values = sql`${collection}, ${firstResponseKey("r")}, r.key, r.kind, r.url, r.details, r.priority, r.depth`;
  const isNeeded = sawEverything(run)
    ? sql`(known.key in (select unnest((select ${await pagesBehindDoubts(transaction, run)}::uuid[]))))`
    : sql`true`;
  // A list that gives less today is still remembered as it was, or tomorrow nobody would know it for a list.
  const givesLess = sql`(${isNeeded} and known.traits is not null and (
    excluded.traits ->> 'records' = '0' and known.traits ->> 'records' <> '0'
    or (excluded.traits ->> 'links')::integer < (known.traits ->> 'links')::integer))`;
  transaction.send(sql`
    insert into known_pages as known (${columns}, parent, run, landed_url, status, engine, fetched_at, sha256, traits, output)
    select ${values}, (select key from requests where id = r.parent), r.run, nullif(response.url, r.url), response.status,
      response.engine, response.fetched_at, response.sha256, coalesce(r.traits, ${UNKNOWN_TRAITS}::json), c.output
    from requests r
    cross join lateral (select * from responses where (key, run) = (r.response_key, r.response_run) offset 0) as response
    left join lateral (select * from citations where (run, page) = (r.run, r.key) offset 0) as c on true
    where r.run = ${run.id} and r.state = 'done' and r.cause is null and r.probe is null
    on conflict (collection, response_key, key) do update
    set parent = excluded.parent, details = excluded.details, run = excluded.run, landed_url = excluded.landed_url,
      status = excluded.status, engine = excluded.engine, fetched_at = excluded.fetched_at, sha256 = excluded.sha256,
      output = excluded.output, is_stale = false, lost_runs = 0,
      (traits, lost_since) = (
        select case when less then known.traits else excluded.traits end, case when less then coalesce(known.lost_since, now()) end
        from (select ${givesLess} as less) as page)`);
  // A handler has had the error of these. What it gave is theirs, and they stay known as the pages that they last were.
  // With no engine, a record cites the response of their output, and not that page.
  transaction.send(sql`
    insert into known_pages as known (${columns}, parent, run, traits, output, fetched_at)
    select ${values}, (select key from requests where id = r.parent), r.run, r.traits,
      (select output from citations where (run, page) = (r.run, r.key)), r.fetched_at
    from requests r where r.id = any(array(
      select id from ended_requests where run = ${run.id} and state = 'done' and cause is not null)) and r.probe is null
    on conflict (collection, response_key, key) do update
    set parent = excluded.parent, details = excluded.details, run = excluded.run, output = excluded.output, is_stale = false,
      fetched_at = excluded.fetched_at, engine = null, traits = coalesce(known.traits, excluded.traits)`);
  if (run.mode === "crawl") {
    transaction.send(sql`
      insert into known_pages as known (${columns}, lost_since, lost_runs)
      select ${values}, now(), 1 from requests r where r.run = ${run.id} and r.probe is null and ${isUnusable}
      on conflict (collection, response_key, key) do update
      set lost_since = case known.lost_runs when 0 then now() else known.lost_since end, lost_runs = known.lost_runs + 1`);
  }
  await learnFromRelease(transaction, run);
  if (sawEverything(run)) {
    transaction.send(sql`
      delete from known_pages known where collection = ${collection} and run is distinct from ${run.id} and not ${isNeeded}
        and (select true from requests r where (r.run, r.key) = (${run.id}, known.key) and r.probe is null and ${isUnusable}) is null`);
  }
}
