/**
 * What a run saw. A page that gives the same records as in the last release cites the same output, so whatever is
 * compared or released here costs what changed, and not what was seen.
 */
import { digest } from "../../util/digest.ts";
import type { JsonObject } from "../../util/json.ts";
import { inSlice, type Slice, WHOLE } from "../db/slices.ts";
import { type Query, raw, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";

/** A source with one set of params. */
export function collectionOf({ source, paramsKey }: Pick<Run, "source" | "paramsKey">): string {
  return digest(source, paramsKey);
}

/** The arguments are SQL. */
export function versionData(record: string, version: string): Query<JsonObject> {
  return raw(`(select data from record_versions v where (v.record, v.version) = (${record}, ${version}))`);
}

/** The version that consumers see, or null. */
export function releasedVersion(record: string): Query {
  return raw(`(select version from published_history h where h.record = ${record} order by release desc limit 1)`);
}

/** Joins, as `o`, the observations of an output. */
export function observationsOf(output: string): Query {
  return raw(`cross join lateral (select * from observations where output = ${output} offset 0) as o`);
}

/** Joins, as `o`, the records of a released page `k` that the same page no longer gives in the run. */
export function recordsLostIn(run: Run): Query {
  return sql`cross join lateral (
    select record from observations where output = k.output
    except select record from observations
    where output = (select output from citations where (run, page) = (${run.id}, k.key) and probe is null)) as o`;
}

/** The run's citations that give a record, each with its observation's `version`, `kind` and `draft`. */
export function giversOf(run: number | Query, record: string): Query {
  return sql`(
    select c.*, g.version, g.kind, g.draft from observations g
    cross join lateral (
      select * from citations
      where (run, page) = (${run}, (select page from outputs where id = g.output)) and output = g.output offset 0
    ) as c
    where g.record = ${raw(record)} and g.is_live offset 0)`;
}

/** The released pages, of any collection, that give a record, each with that `version`. */
export function standingGiversOf(record: string): Query {
  return raw(`(
    select k.*, g.version from observations g
    cross join lateral (select * from known_pages where output = g.output offset 0) as k
    where g.record = ${record} and g.is_live offset 0)`);
}

/** Of a row `c` of `citations`: the last release has just what it gives. */
export const IS_STANDING = sql`(select not is_stale from known_pages where output = c.output) is true`;

export function citesStanding(run: Run, slice = WHOLE): Query<boolean> {
  return sql`exists (select from citations c where run = ${run.id} and ${inSlice(slice, "page")} and ${IS_STANDING})`;
}

/** The collection's released pages whose output the run does not cite, sliced by their responses' keys. */
export function pagesLeftBy(run: Run, slice = WHOLE): Query {
  return sql`(
    select key, output from known_pages k where collection = ${collectionOf(run)} and ${inSlice(slice, "response_key")}
      and output is not null and output is distinct from (select output from citations where (run, page) = (${run.id}, k.key)))`;
}

/** Of a row `r` of `requests`: the key of the response at its own URL, before any redirect. */
export function firstResponseKey(requests: string): Query {
  return raw(`coalesce((${requests}.hop::json -> 'trail' ->> 0)::uuid, ${requests}.response_key)`);
}

/** Those of them that the run has read. It does not look at the others, of which an incremental source has ever more. */
export function pagesChangedBy(run: Run, slice = WHOLE): Query {
  return sql`(
    select k.key, k.output from requests r
    cross join lateral (
      select key, output from known_pages
      where (collection, response_key, key) = (${collectionOf(run)}, ${firstResponseKey("r")}, r.key) offset 0
    ) as k
    where (select true from known_pages where collection = ${collectionOf(run)} order by response_key limit 1)
      and r.run = ${run.id} and ${inSlice(slice, "r.key")} and r.state = 'done' and r.probe is null and k.output is not null
      and k.output is distinct from (select output from citations where (run, page) = (${run.id}, k.key)))`;
}

/**
 * The records that may differ from the last release: those of new outputs, each with its `version`, `kind`, `output`,
 * `probe`, `draft` and `rank`, and with none of these, those that the `left` pages no longer give.
 */
export function touchedBy(run: Run, left: Query, slice: Slice): Query {
  return sql`(
    select record, version, kind, c.output, probe, draft, coalesce(landed_key, page) as rank
    from (select * from citations c where run = ${run.id} and ${inSlice(slice, "page")} and not (${IS_STANDING}) offset 0) as c
    ${observationsOf("c.output")}
    union all select o.record, null, null, null, null, null, null from ${left} as k ${recordsLostIn(run)})`;
}

/** For each of those records that the run gives, the row of the page with the smallest key, which may be a standing one. */
export function winnersAmong(run: Run, touched: Query, hasStanding: Query<boolean>): Query {
  return sql`(
    with touched as materialized ${touched}
    select distinct on (record) * from (
      select * from touched where version is not null
      union all
      select each.record, giver.* from (select distinct record from touched) as each cross join lateral (
        select version, kind, output, probe, draft, coalesce(landed_key, page) from ${giversOf(run.id, "each.record")} as c) as giver
      where ${hasStanding}
    ) as givers order by record, rank)`;
}
