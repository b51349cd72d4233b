/** The facts by which a source's runs and releases expire. */

import type { Retention } from "../../model/retention.ts";
import { type EndedRun, isOneOff, type Limits, runsPastLimits } from "../../policy/retention/expiry.ts";
import { msBetween, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { baselines } from "../records/baseline.ts";
import { getRun } from "../runs/runs.ts";

/** Of `runs`, among all of its source's. A retry or a reparse is not another crawl. */
export const PARAMS_RECUR = sql<boolean>`(
  count(*) filter (where mode = 'crawl' and reuses = '{}') over (partition by params_key) > 1
  or bool_or(recurs or id in (select last_run from schedules where last_run is not null)) over (partition by params_key))`;

/** Each source that has been run, with the retention that its code had at its latest run. */
export function storedRetentions(session: Session, source?: string) {
  return session.rows(
    db
      .selectFrom("sources")
      .select((outer) => [
        "name",
        outer
          .selectFrom("runs")
          .select(sql<Retention | null>`settings -> 'retention'`.as("retention"))
          .whereRef("source", "=", "name")
          .where("mode", "<>", "preview")
          .orderBy("id", "desc")
          .limit(1)
          .as("retention"),
      ])
      .where("forgetting", "=", false)
      .$if(source !== undefined, (query) => query.where("name", "=", source ?? "")),
  );
}

function endedRuns(session: Session, source: string): Promise<EndedRun[]> {
  return session.rows(sql<EndedRun>`
    with open_backfills as (
      select backfill from backfills join backfill_windows w on backfill = backfills.id left join runs on runs.id = w.run
      where backfills.source = ${source} and halt is distinct from 'cancelled' and (due or runs.ended_at is null)
    )
    select id, params_key, ${msBetween(sql`ended_at`, NOW)} as age_ms, pruned_at is not null as is_pruned,
      params_recur as recurs,
      state = 'incomplete' and not exists (select from releases where run = runs.id and released_at >= ended_at) as is_held,
      id in (select run from backfill_windows where run is not null and backfill in (select * from open_backfills))
        as is_of_open_backfill
    from (
      select id, params_key, state, ended_at, pruned_at, ${PARAMS_RECUR} as params_recur
      from runs where source = ${source} and mode <> 'preview'
    ) as runs
    where ended_at is not null order by id desc`);
}

/** Newest first. */
export function releaseAges(session: Session, source: string) {
  return session.rows(
    db
      .selectFrom("releases")
      .select(["id", "run", msBetween(sql`released_at`, NOW).as("ageMs")])
      .where("source", "=", source)
      .orderBy("id", "desc"),
  );
}

/** Oldest first. The run of the latest release stays, and so do those that later runs are judged against. */
export async function expiredRuns(session: Session, source: string, limits: Limits): Promise<number[]> {
  const past = runsPastLimits(await endedRuns(session, source), limits);
  if (past.length === 0) return [];
  const kept = new Set([(await releaseAges(session, source))[0]?.run]);
  const ofEachParams = new Map(
    past.filter((run) => !isOneOff(run, limits)).map(({ paramsKey, id }) => [paramsKey, id]),
  );
  for (const id of ofEachParams.values()) {
    const { latest, fair } = await baselines(session, await getRun(session, id));
    kept.add(latest?.run).add(fair?.run);
  }
  return past.flatMap(({ id }) => (kept.has(id) ? [] : id)).reverse();
}
