import { type Counts, totalOf } from "../../model/counts.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { join, type Query, raw, sql } from "../db/sql.ts";
import { whyNothingIsRemoved } from "../runs/coverage.ts";
import type { Run } from "../runs/runs.ts";
import { rememberPages } from "./known-pages.ts";
import { carryDoubts } from "./verdicts.ts";
import { SIGHTING, supersedes, takeWhere } from "./write-records.ts";

/** The keys of the records that the run has proof to be gone. */
function removedBy(run: Run): Query {
  return sql`(select record from verdicts where run = ${run.id} and verdict = 'removed')`;
}

/** The sightings that a release takes. One that only shows an unlinked page to be there still does not save its record. */
function releasedOf(run: Run): Query {
  return sql`sightings where run = ${run.id} and (probe is distinct from 'direct'
    or (select verdict <> 'removed' from verdicts where (run, record) = (sightings.run, sightings.record)))`;
}

/** Of `released`. */
function isRemovedBy(run: Run): Query {
  return sql`record = any(array${removedBy(run)}) and ${run.paramsKey}::uuid = any(holders)`;
}

/** Of a row with a record's versions `before` and `after`. */
export const CHANGED_RECORD = sql`case when before is null then 'added' when after is null then 'removed' else 'changed' end as change, kind, id`;

export function versionData(record: string, version: string): Query {
  return raw(`(select data from record_versions v where (v.record, v.version) = (${record}, ${version}))`);
}

/** What releasing the run would change: record, kind, id, and the versions before and after. */
export function pendingChanges(run: Run): Query {
  const ignoring = Object.entries(run.settings.kinds).filter(([, { ignoreChanges }]) => ignoreChanges.length > 0);
  const onlyIgnoredFieldsDiffer = ignoring.map(
    ([kind, { ignoreChanges }]) => sql`seen.kind = ${kind} and
      ${versionData("seen.record", "standing.version")}::jsonb - ${ignoreChanges}::text[]
        = coalesce(seen.draft, ${versionData("seen.record", "seen.version")})::jsonb - ${ignoreChanges}::text[]`,
  );
  return sql`
    select seen.record, seen.kind, seen.id, standing.version as before, seen.version as after, seen.draft
    from (
      select *, ${run.paramsKey}::uuid as params_key, ${run.windowStart}::timestamptz as window_start
      from ${releasedOf(run)}
    ) as seen
    left join lateral (select * from released where record = seen.record offset 0) as standing on true
    where case when standing.record is null then true when standing.version = seen.version then false
      else ${supersedes("seen", "standing")} and not (${join([sql`false`, ...onlyIgnoredFieldsDiffer], " or ")}) end
    union all
    select record, kind, id, version, null, null from released
    where cardinality(holders) = 1 and ${isRemovedBy(run)}`;
}

async function settleChangeCounts(session: Session, run: Run, counts: Counts, changes: Query): Promise<void> {
  const [row] = await session.rows(sql<{ added: number; removed: number; total: number; unlinked: number }>`
    with change as (${changes})
    select count(*) filter (where before is null) as added, count(*) filter (where after is null) as removed, count(*) as total,
      count(*) filter (where after is not null
        and (select probe = 'direct' from sightings where (run, record) = (${run.id}, change.record))) as unlinked
    from change`);
  const { added = 0, removed = 0, total = 0, unlinked = 0 } = row ?? {};
  counts["change.added"] = added;
  counts["change.removed"] = removed;
  counts["change.changed"] = total - added - removed;
  counts["change.unchanged"] = totalOf(counts, "kind") - (total - removed - unlinked);
}

/** Replaces the running estimate in `counts` with what a release would do. */
export function countChanges(session: Session, run: Run, counts: Counts): Promise<void> {
  return settleChangeCounts(session, run, counts, pendingChanges(run));
}

/** Moves what consumers see to this run's versions. The caller holds the source's lock and the run's. */
export async function release(transaction: Transaction, run: Run, counts: Counts, forced: boolean): Promise<void> {
  const [added] = await transaction.rows(sql<{ id: number }>`
    insert into releases (source, run, params_key, forced, counts)
    values (${run.source}, ${run.id}, ${run.paramsKey}, ${forced}, ${JSON.stringify(counts)}) returning id`);
  await settleChangeCounts(
    transaction,
    run,
    counts,
    sql`insert into changes (release, record, kind, id, before, after)
      select ${added?.id}, record, kind, id, before, after from (${pendingChanges(run)}) as pending
      returning record, before, after`,
  );
  transaction.send(sql`
    with removed as (delete from released where cardinality(holders) = 1 and ${isRemovedBy(run)})
    update released set holders = array_remove(holders, ${run.paramsKey}::uuid) where cardinality(holders) > 1 and ${isRemovedBy(run)}`);
  transaction.send(sql`
    insert into released (${SIGHTING}, pages, params_key, window_start, holders)
    select ${SIGHTING}, jsonb_build_object(${run.paramsKey}::uuid, page), ${run.paramsKey}, ${run.windowStart}, array[${run.paramsKey}::uuid] from ${releasedOf(run)}
    on conflict (record) do update
    set ${takeWhere("released", supersedes("excluded", "released"), "params_key", "window_start")},
      pages = released.pages || excluded.pages,
      holders = array_remove(released.holders, excluded.params_key) || excluded.params_key`);
  const sawEverything = whyNothingIsRemoved(run.settings, counts) === null;
  carryDoubts(transaction, run, sawEverything, forced);
  await rememberPages(transaction, run, sawEverything);
}
