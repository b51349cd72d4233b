/**
 * What a run saw. A page that gives the same records as in the last release cites the same output, so whatever is
 * compared or released here costs what changed, and not what was seen.
 */
import type { Expression } from "kysely";
import { digest } from "../../util/digest.ts";
import type { JsonObject } from "../../util/json.ts";
import { nested, scalar } from "../db/expressions.ts";
import { lookUp } from "../db/fragments.ts";
import { inSlice, type Slice, WHOLE } from "../db/slices.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";

/** A source with one set of params. */
export function collectionOf({ source, paramsKey }: Pick<Run, "source" | "paramsKey">): string {
  return digest(source, paramsKey);
}

/** Here and below, a record, version or output is named by a column of the statement around. */
const outer = sql.ref;

export function versionData(record: string, version: string): Query<JsonObject> {
  const versions = db.selectFrom("record_versions as v").select("data");
  return scalar(versions.where("v.record", "=", outer<string>(record)).where("v.version", "=", outer<string>(version)));
}

export function recordId(record: string): Query<string> {
  return scalar(db.selectFrom("records").select("id").where("records.record", "=", outer<string>(record)));
}

/** The version that consumers see, or null. */
export function releasedVersion(record: string): Query<string | null> {
  const steps = db.selectFrom("published_history as h").select("version").where("h.record", "=", outer<string>(record));
  return scalar(steps.orderBy("release", "desc").limit(literal(1)));
}

/** For a lateral join. */
export function observationsIn(output: string) {
  return lookUp(db.selectFrom("observations").selectAll().where("output", "=", outer<number>(output)));
}

/** Joins them, as `o`. */
export function observationsOf(output: string): Query {
  return sql`cross join lateral ${observationsIn(output)} as o`;
}

function observedIn(run: number) {
  return db.selectFrom("citations as c").crossJoinLateral(observationsIn("c.output").as("o")).where("c.run", "=", run);
}

/** Each record that a run gave, once: from the page with the smallest key. */
export function recordsGivenBy(run: number) {
  return observedIn(run)
    .distinctOn("record")
    .orderBy("record")
    .orderBy(({ fn }) => fn.coalesce("landedKey", "page"));
}

/** Of a row of `requests`: the observations, as `o`, that it gave the run. */
export function recordsOfPage(run: number) {
  return observedIn(run).where("c.page", "=", outer<string>("requests.key"));
}

/** Of a released page `k`: the run's citations of it. */
function citedAgain(run: Run) {
  return db
    .selectFrom("citations")
    .select("output")
    .where("run", "=", run.id)
    .where("page", "=", outer<string>("k.key"));
}

/** For a lateral join: the records of a released page `k` that the same page no longer gives in the run. */
export function recordsLostIn(run: Run) {
  const observed = db.selectFrom("observations").select("record");
  return observed
    .where("output", "=", outer<number>("k.output"))
    .except(observed.where("output", "=", citedAgain(run).where("probe", "is", null)));
}

function liveObservationsOf(record: string) {
  const observations = db.selectFrom("observations as g").where("g.record", "=", outer<string>(record));
  return lookUp(observations.where(({ ref }) => ref("g.isLive")));
}

/** The run's citations that give a record, each with its observation's `version`, `kind` and `draft`. */
export function giversOf(run: number | Expression<number>, record: string) {
  return nested(
    liveObservationsOf(record)
      .crossJoinLateral(({ selectFrom }) =>
        lookUp(
          selectFrom("citations")
            .selectAll("citations")
            .where("run", "=", run)
            .where("page", "=", selectFrom("outputs").select("page").whereRef("id", "=", "g.output"))
            .whereRef("citations.output", "=", "g.output"),
        ).as("c"),
      )
      .selectAll("c")
      .select(["g.version", "g.kind", "g.draft"]),
  );
}

/** The released pages, of any collection, that give a record, each with that `version`. */
export function standingGiversOf(record: string) {
  return nested(
    liveObservationsOf(record)
      .crossJoinLateral(({ selectFrom }) =>
        lookUp(selectFrom("known_pages").selectAll("known_pages").whereRef("output", "=", "g.output")).as("k"),
      )
      .selectAll("k")
      .select("g.version"),
  );
}

/** Of a row `c` of `citations`: the last release has just what it gives. */
export const IS_STANDING = sql`(select not is_stale from known_pages where output = c.output) is true`;

export function citesStanding(run: Run, slice = WHOLE): Query<boolean> {
  return sql`exists (select from citations c where run = ${run.id} and ${inSlice(slice, "page")} and ${IS_STANDING})`;
}

/** The collection's released pages whose output the run does not cite, sliced by their responses' keys. */
export function pagesLeftBy(run: Run, slice = WHOLE) {
  return nested(
    db
      .selectFrom("known_pages as k")
      .select(["key", "output"])
      .where("collection", "=", collectionOf(run))
      .where(inSlice(slice, "response_key"))
      .where("output", "is not", null)
      .where("output", "is distinct from", citedAgain(run)),
  );
}

/** Of a row `r` of `requests`: the key of the response at its own URL, before any redirect. */
export function firstResponseKey(requests: string): Query<string> {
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
    union all select o.record, null, null, null, null, null, null from ${left} as k cross join lateral ${recordsLostIn(run)} as o)`;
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
