/** How a release brings `known_pages` up to its run, after its doubts. */

import { UNUSABLE_CAUSES } from "../../policy/release/unusable.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { boundsOf, inSlice, type Slice, slicesOf } from "../db/slices.ts";
import { db, type Query, raw, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import {
  collectionOf,
  firstResponseKey,
  observationsOf,
  pagesChangedBy,
  pagesLeftBy,
  releasedVersion,
} from "./observed.ts";
import { traitsIn } from "./page-traits.ts";
import { sawEverything } from "./pending-changes.ts";
import { makePagesStale } from "./stale-pages.ts";

/** Of a row `r` of `requests`. One that was parsed under format 1 has none, and may not have ended properly. */
const TRAITS = sql`coalesce(r.record_count, 0), coalesce(r.link_count, 0), r.heading,
  case when r.record_count is null then 'unclosed' else r.signs end, r.content_digest, r.login_form`;

/** For `on conflict`: sets the traits, unless the known ones are to be kept. */
function traitsUnless(isKept: Query): Query {
  return sql`(${traitsIn()}) = (select ${traitsIn("known")} where ${isKept} union all select ${traitsIn("excluded")} where not ${isKept})`;
}

/** Of a row `r` of `requests`. */
const IS_UNUSABLE = sql`(r.cause is not null and r.record_count is not null
  and (r.cause = any(${UNUSABLE_CAUSES}) or r.login_form is not null))`;

/** The pages that stay known though the run did not read them. A run that saw only a part needs them all. */
type Needed = { key: string; responseKey: string }[] | "all";

/** The pages of records in doubt or of parts that are carried over, and all that led to those. */
export async function pagesBehindDoubts(session: Session, run: Run, slices: number): Promise<Needed> {
  if (!sawEverything(run)) return "all";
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
  const known = db
    .selectFrom("known_pages")
    .select(["key", "responseKey", "parent", "isAwaited"])
    .where("collection", "=", collection);
  const pages = [];
  for (const slice of slicesOf(slices))
    for (const page of await session.rows(known.where(inSlice(slice, "response_key")))) pages.push(page);
  const parents = new Map(pages.map(({ key, parent }) => [key, parent]));
  const keys = new Set(doubted.map(({ page }) => page));
  for (const { key, isAwaited } of pages) if (isAwaited && run.counts.withCarriedParts) keys.add(key);
  // A set's iterator also visits what is added on the way.
  for (const key of keys) keys.add(parents.get(key) ?? key);
  return pages.filter(({ key }) => keys.has(key));
}

/** Of a row `known`, in a slice of one of its two keys. */
function isNeeded(needed: Needed, slice: Slice, slicedBy: "key" | "responseKey"): Query {
  if (needed === "all") return sql`true`;
  const [first, last] = boundsOf(slice);
  const keys = needed.filter((page) => page[slicedBy] >= first && page[slicedBy] <= last).map(({ key }) => key);
  return sql`(known.key in (select unnest((select ${keys}::uuid[]))))`;
}

/** Those outputs of the `outgoing` pages that no page has once `change` is done are no longer live. */
async function retiringOutputs(transaction: Transaction, outgoing: Query, change: () => void): Promise<void> {
  const reading = transaction.rows(db.selectFrom(outgoing.$castTo<{ output: number }>().as("pages")).select("output"));
  change();
  const outputs = (await reading).map(({ output }) => output);
  if (outputs.length === 0) return;
  transaction.send(sql`
    update observations set is_live = false where output = any(array(
      select output from unnest(${outputs}::bigint[]) as outgoing (output)
      where (select true from known_pages where output = outgoing.output) is null))`);
}

/** Whether any such request has a cause, which spares most runs a pass. The order keeps the planner on the index. */
function hasEnded({ id }: Run, condition: Query): Query {
  return sql`(select true from ended_requests where run = ${id} and cause is not null and ${condition} order by state limit 1)`;
}

function upsertPages(transaction: Transaction, run: Run, needed: Needed, slice: Slice): void {
  const isOwn = sql`r.run = ${run.id} and ${inSlice(slice, "r.key")} and r.probe is null`;
  const columns = raw("collection, response_key, key, kind, url, details, priority, depth");
  const values = sql`${collectionOf(run)}, ${firstResponseKey("r")}, r.key, r.kind, r.url, r.details, r.priority, r.depth`;
  // A list that gives less today is still remembered as it was, or tomorrow nobody would know it for a list.
  const givesLess = sql`(${isNeeded(needed, slice, "key")} and known.record_count is not null and (
    excluded.record_count = 0 and known.record_count > 0 or excluded.link_count < known.link_count))`;
  transaction.send(sql`
    insert into known_pages as known (${columns}, parent, run, landed_url, status, engine, fetched_at, sha256, ${traitsIn()}, output)
    select ${values}, (select key from requests where id = r.parent), r.run, nullif(response.url, r.url), response.status,
      response.engine, response.fetched_at, response.sha256, ${TRAITS}, c.output
    from requests r
    cross join lateral (select * from responses where (key, run) = (r.response_key, r.response_run) offset 0) as response
    left join lateral (select * from citations where (run, page) = (r.run, r.key) offset 0) as c on true
    where ${isOwn} and r.state = 'done' and r.cause is null
    on conflict (collection, response_key, key) do update
    set parent = excluded.parent, details = excluded.details, run = excluded.run, landed_url = excluded.landed_url,
      status = excluded.status, engine = excluded.engine, fetched_at = excluded.fetched_at, sha256 = excluded.sha256,
      output = excluded.output, is_stale = false, lost_runs = 0,
      lost_since = case when ${givesLess} then coalesce(known.lost_since, now()) end, ${traitsUnless(givesLess)}`);
  // A handler has had the error of these. What it gave is theirs, and they stay known as the pages that they last were.
  // With no engine, a record cites the response of their output, and not that page.
  transaction.send(sql`
    insert into known_pages as known (${columns}, parent, run, ${traitsIn()}, output, fetched_at)
    select ${values}, (select key from requests where id = r.parent), r.run, ${traitsIn("r")},
      (select output from citations where (run, page) = (r.run, r.key)), r.fetched_at
    from requests r where ${isOwn} and r.state = 'done' and r.cause is not null
      and ${hasEnded(run, sql`state = 'done'`)}
    on conflict (collection, response_key, key) do update
    set parent = excluded.parent, details = excluded.details, run = excluded.run, output = excluded.output, is_stale = false,
      fetched_at = excluded.fetched_at, engine = null, ${traitsUnless(sql`(known.record_count is not null)`)}`);
  if (run.mode === "crawl") {
    transaction.send(sql`
      insert into known_pages as known (${columns}, lost_since, lost_runs)
      select ${values}, now(), 1 from requests r where ${isOwn} and ${IS_UNUSABLE}
        and ${hasEnded(run, sql`record_count is not null`)}
      on conflict (collection, response_key, key) do update
      set lost_since = case known.lost_runs when 0 then now() else known.lost_since end, lost_runs = known.lost_runs + 1`);
  }
}

export async function rememberPages(transaction: Transaction, run: Run, needed: Needed, slice: Slice): Promise<void> {
  await retiringOutputs(transaction, pagesChangedBy(run, slice), () => upsertPages(transaction, run, needed, slice));
  const hasOtherParams = sql`exists (select from releases where source = ${run.source} and params_key <> ${run.paramsKey})`;
  // Where other params have the later word on a record, the page that gave it must be weighed again by the next run.
  transaction.send(
    makePagesStale(sql`(
      select c.output from citations c ${observationsOf("c.output")}
      where ${hasOtherParams} and c.run = ${run.id} and ${inSlice(slice, "c.page")}
        and (select run from outputs where id = c.output) = ${run.id} and o.version <> ${releasedVersion("o.record")})`),
  );
}

/** Once all the run's pages have been remembered: forgets the others, unless they are needed. */
export async function forgetPages(transaction: Transaction, run: Run, needed: Needed, slice: Slice): Promise<void> {
  if (needed === "all") return;
  await retiringOutputs(transaction, pagesLeftBy(run, slice), () =>
    transaction.send(sql`
      delete from known_pages known where collection = ${collectionOf(run)} and ${inSlice(slice, "response_key")}
        and run is distinct from ${run.id} and not ${isNeeded(needed, slice, "responseKey")}
        and (select true from requests r where (r.run, r.key) = (${run.id}, known.key) and r.probe is null and ${IS_UNUSABLE}) is null`),
  );
}
