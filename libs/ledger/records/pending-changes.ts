/** What releasing a run would do. */
import { type Counts, totalOf } from "../../model/counts.ts";
import type { Session } from "../db/ledger.ts";
import { join, type Query, sql } from "../db/sql.ts";
import { whyNothingIsRemoved } from "../runs/coverage.ts";
import type { Run } from "../runs/runs.ts";
import {
  collectionOf,
  pagesChangedBy,
  pagesLeftBy,
  releasedVersion,
  standingGiversOf,
  versionData,
  winnersOf,
} from "./observed.ts";
import { supersedes } from "./write-records.ts";

export function sawEverything(run: Run): boolean {
  return whyNothingIsRemoved(run.settings, run.counts) === null;
}

/** The released pages whose outputs a release of the run would leave behind. */
export function outgoingPages(run: Run): Query {
  return sawEverything(run) ? pagesLeftBy(run) : pagesChangedBy(run);
}

/** Of `w`: other params have a later word on the record, which is the version that stands. */
function isOutranked(run: Run): Query {
  return sql`exists (
    select from ${standingGiversOf("w.record")} as k,
      lateral (select k.fetched_at, window_start from runs where id = k.run) as theirs,
      (select fetched_at, ${run.windowStart}::timestamptz as window_start from outputs where id = w.output) as ours
    where k.collection <> ${collectionOf(run)} and k.version = w.before and not ${supersedes("ours", "theirs")})`;
}

/** Of `w`: only fields that the source ignores differ. */
function isSilent({ settings }: Run): Query {
  const tests = Object.entries(settings.kinds)
    .filter(([, { ignoreChanges }]) => ignoreChanges.length > 0)
    .map(
      ([
        kind,
        { ignoreChanges },
      ]) => sql`kind = ${kind} and ${versionData("w.record", "w.before")}::jsonb - ${ignoreChanges}::text[]
        = coalesce(draft -> 'data', ${versionData("w.record", "w.version")})::jsonb - ${ignoreChanges}::text[]`,
    );
  return sql`(${join([sql`false`, ...tests], " or ")}) is true`;
}

/** The records whose version the run would add or change: `before`, `after`, `is_silent`, and the rest of a winner. */
export function pendingVersions(run: Run): Query {
  return sql`
    select record, kind, before, version as after, output, probe, draft, ${isSilent(run)} as is_silent
    from (select *, ${releasedVersion("winners.record")} as before from ${winnersOf(run, outgoingPages(run))} as winners offset 0) as w
    where before is null or before <> version and not ${isOutranked(run)}`;
}

/** Those, and the records that it would remove: the ones that it has proof against, and that no other params hold. */
export function pendingChanges(run: Run): Query {
  const collection = collectionOf(run);
  return sql`
    select * from (${pendingVersions(run)}) as pending
    where probe is distinct from 'direct' or (select verdict <> 'removed' from verdicts where (run, record) = (${run.id}, pending.record))
    union all
    select record, (select kind from records where record = v.record), before, null, null, null, null, false
    from (select record, ${releasedVersion("verdicts.record")} as before from verdicts where run = ${run.id} and verdict = 'removed') as v
    where before is not null
      and (select true from ${standingGiversOf("v.record")} as k where collection <> ${collection} limit 1) is null
      and (select true from doubts where record = v.record and collection <> ${collection} limit 1) is null`;
}

export interface ChangeCounts {
  added: number;
  changed: number;
  removed: number;
  /** Those of the added and changed that only a direct probe gave. */
  unlinked: number;
}

/** Of rows as `pendingChanges` gives them, named `change`. */
export const CHANGE_COUNTS = sql`
  select count(*) filter (where before is null) as added, count(*) filter (where after is null) as removed,
    count(*) filter (where before is not null and after is not null) as changed, count(*) filter (where probe = 'direct') as unlinked
  from change where not is_silent`;

export async function countChanges(session: Session, run: Run): Promise<ChangeCounts> {
  const [counted] = await session.rows(sql<ChangeCounts>`with change as (${pendingChanges(run)}) ${CHANGE_COUNTS}`);
  return counted as ChangeCounts;
}

/** Replaces the running estimates in `counts`, whose records by kind are exact. */
export function noteChanges(counts: Counts, { added, changed, removed, unlinked }: ChangeCounts): void {
  const unchanged = totalOf(counts, "kind") - (added + changed - unlinked);
  for (const [name, count] of Object.entries({ added, changed, removed, unchanged })) counts[`change.${name}`] = count;
}
