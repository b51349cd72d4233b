/** The pages that served a collection's last release: what a page is compared with, and what can be asked for directly. */

import type { Sign } from "../../model/results.ts";
import type { Age } from "../../policy/release/patience.ts";
import type { Reading, Served } from "../../policy/release/unusable.ts";
import { anyOf, given, lookUp, msBetween } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import { type Slots, templateFor } from "../db/statement-template.ts";
import type { Run } from "../runs/runs.ts";
import { collectionOf, firstResponseKey, giversOf, releasedVersion, standingGiversOf } from "./observed.ts";
import { traitsOf } from "./page-traits.ts";

/** Of a row of `known_pages`: it has once been read as itself, and not only as an error. */
function hasServed(page: string): Query<boolean> {
  return raw(`(${page}.record_count is not null and ${page}.signs is distinct from 'error')`);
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

const standingPages = templateFor((run: Run, { ids }: Slots<{ ids: number[] }>) => {
  const known = db
    .selectFrom("known_pages")
    .select(["output", "isStale"])
    .where("collection", "=", collectionOf(run))
    .where("responseKey", "=", sql.ref<string>("asked.responseKey"))
    .where("key", "=", sql.ref<string>("asked.key"));
  return db
    .selectFrom("discovered_requests as asked")
    .crossJoinLateral(lookUp(known).as("known"))
    .crossJoinLateral((row) =>
      lookUp(row.selectFrom("outputs").selectAll().whereRef("id", "=", "known.output")).as("given"),
    )
    .select(["asked.id", "given.id as output", "isStale", "digest", "inputKey", "memo", "usage"])
    .where("asked.id", "=", anyOf(ids, "bigint"));
});

/** What the last release has from those of a run's requests that gave it records. */
export function readStandingPages(session: Session, run: Run, ids: number[]): Promise<StandingPage[]> {
  return session.rows(standingPages(run, { ids }));
}

export async function hasKnownPages(session: Session, run: Run): Promise<boolean> {
  const some = db.selectFrom("known_pages").select("key").where("collection", "=", collectionOf(run)).limit(1);
  return (await session.rows(some)).length > 0;
}

/** By handler, the signs that any of its released pages has. It is empty where there is no release. */
export async function readUsualSigns(session: Session, run: Run): Promise<Map<string, Sign[]>> {
  const rows = await session.rows(
    db
      .selectFrom("known_pages")
      .select(({ ref }) => [
        sql<string>`${ref("details")}::json ->> 'handler'`.as("handler"),
        sql<string | null>`string_agg(distinct ${ref("signs")}, ' ')`.as("signs"),
      ])
      .where("collection", "=", collectionOf(run))
      .where(hasServed("known_pages"))
      .where("kind", "in", ["page", "download"])
      .groupBy("handler"),
  );
  return new Map(rows.map(({ handler, signs }) => [handler, [...new Set(signs?.split(" "))] as Sign[]]));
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
  const requestAt = (id: Query<number>) => lookUp(db.selectFrom("requests").selectAll().where("id", "=", id));
  const known = db
    .selectFrom("known_pages")
    .selectAll()
    .where("collection", "=", collection)
    .where("responseKey", "=", firstResponseKey("page").$castTo<string>())
    .orderBy(sql`not ${hasServed("known_pages")}, key <> page.key`)
    .limit(literal(1));
  const served = sql<Served | null>`case when ${hasServed("known")} then json_build_object(
    'url', coalesce(landed_url, known.url), 'sha256', encode(sha256, 'hex'), 'traits', ${traitsOf("known")}) end`;
  const lostFor = sql<Age | null>`case when lost_runs > 0
    then json_build_object('runs', lost_runs, 'ms', ${msBetween(sql`lost_since`, sql`now()`)}) end`;
  const movedForGood = sql<boolean>`r.hop is not null and (
    select status in (301, 308) from responses
    where key = ${firstResponseKey("r")} and run = any(${[run.id, ...run.reuses]}::integer[]) order by run desc limit 1) is true`;
  const landsOnOtherPage = sql<boolean>`(
    select true from known_pages where (collection, response_key) = (${collection}, "landedKey") and landed_url is null limit 1) is not null`;
  return session.rows(
    db
      .selectFrom(sql`(select * from ${given(requests, 'id bigint, "landedKey" uuid')})`.as("given"))
      .crossJoinLateral(requestAt(sql`given.id`).as("r"))
      // A second look at a list is a child of the first.
      .crossJoinLateral(requestAt(sql`case r.probe when 'again' then r.parent else r.id end`).as("page"))
      .leftJoinLateral(known.as("known"), (join) => join.onTrue())
      .select(["r.id", served.as("served"), lostFor.as("lostFor")])
      .select([movedForGood.as("movedForGood"), landsOnOtherPage.as("landsOnOtherPage")]),
  );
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
