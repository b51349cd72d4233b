/** What releasing a run would do. */

import type { ExpressionBuilder } from "kysely";
import { type Counts, totalOf } from "../../model/counts.ts";
import { canHoldRecords, wasRemovedSinceCapture } from "../archives/precedence.ts";
import { WHOLE } from "../db/slices.ts";
import { join, type Query, sql } from "../db/sql.ts";
import { whyNothingIsRemoved } from "../runs/coverage.ts";
import type { Run } from "../runs/runs.ts";
import type { Draft } from "../schema/records.ts";
import {
  citesStanding,
  collectionOf,
  pagesChangedBy,
  pagesLeftBy,
  releasedVersion,
  standingGiversOf,
  touchedBy,
  versionData,
  winnersAmong,
} from "./observed.ts";
import { supersedes } from "./write-records.ts";

export function sawEverything(run: Run): boolean {
  return whyNothingIsRemoved(run.settings, run.counts) === null;
}

/** The released pages whose outputs a release of the run would leave behind. */
export function outgoingPages(run: Run, slice = WHOLE): Query {
  return sawEverything(run) ? pagesLeftBy(run, slice) : pagesChangedBy(run, slice);
}

function allWinners(run: Run): Query {
  return winnersAmong(run, touchedBy(run, outgoingPages(run), WHOLE), citesStanding(run));
}

/** Of `w`: other params have a later word on the record, which is the version that stands. */
function isOutranked(run: Run): Query {
  const hasOtherParams = sql`exists (select from runs where source = ${run.source} and params_key <> ${run.paramsKey})`;
  return sql`case when ${hasOtherParams} then exists (
    select from ${standingGiversOf("w.record")} as k,
      lateral (select k.fetched_at, window_start from runs where id = k.run) as theirs,
      (select fetched_at, ${run.windowStart}::timestamptz as window_start from outputs where id = w.output) as ours
    where k.collection <> ${collectionOf(run)} and k.version = w.before and not ${supersedes("ours", "theirs")}) else false end`;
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
export function pendingVersions(run: Run, winners = allWinners(run)): Query {
  return sql`
    select record, kind, before, version as after, output, probe, draft, ${isSilent(run)} as is_silent
    from (select *, ${releasedVersion("winners.record")} as before from ${winners} as winners offset 0) as w
    where before is null and not ${wasRemovedSinceCapture(run, "w")} or before <> version and not ${isOutranked(run)}`;
}

export interface PendingChange {
  record: string;
  before: string | null;
  after: string | null;
  output: number | null;
  probe: string | null;
  isSilent: boolean;
}

/** Those, and the records that it would remove: the ones that it has proof against, and that no other params hold. */
export function pendingChanges(
  run: Run,
  winners = allWinners(run),
  disproved: Query = sql`(select record from verdicts where run = ${run.id} and verdict = 'removed')`,
): Query<PendingChange & { kind: string; draft: Draft | null }> {
  const isHeldByOthers = sql`collection <> ${collectionOf(run)} and ${canHoldRecords(run)}`;
  return sql`(
    select * from (${pendingVersions(run, winners)}) as pending
    where probe is distinct from 'direct' or (select verdict <> 'removed' from verdicts where (run, record) = (${run.id}, pending.record))
    union all
    select record, (select kind from records where record = v.record), before, null, null, null, null, false
    from (select record, ${releasedVersion("disproved.record")} as before from ${disproved} as disproved offset 0) as v
    where before is not null
      and (select true from ${standingGiversOf("v.record")} as k where ${isHeldByOthers} limit 1) is null
      and (select true from doubts where record = v.record and ${isHeldByOthers} limit 1) is null)`;
}

export interface ChangeCounts {
  added: number;
  changed: number;
  removed: number;
  /** Those of the added and changed that only a direct probe gave. */
  unlinked: number;
}

export function changeCountsOf({ fn }: ExpressionBuilder<{ change: PendingChange }, "change">) {
  const told = fn.countAll<number>().filterWhere("isSilent", "is", false);
  return [
    told.filterWhere("before", "is", null).as("added"),
    told.filterWhere("before", "is not", null).filterWhere("after", "is not", null).as("changed"),
    told.filterWhere("after", "is", null).as("removed"),
    told.filterWhere("probe", "=", "direct").as("unlinked"),
    fn.countAll<number>().filterWhere("isSilent", "is", true).as("silent"),
  ];
}

/** Replaces the running estimates in `counts`, whose records by kind are exact. */
export function noteChanges(counts: Counts, { added, changed, removed, unlinked }: ChangeCounts): void {
  const unchanged = totalOf(counts, "kind") - (added + changed - unlinked);
  for (const [name, count] of Object.entries({ added, changed, removed, unchanged })) counts[`change.${name}`] = count;
}
