/** The facts by which a source's runs and releases expire. */

import type { Retention } from "../../model/retention.ts";
import {
  type EndedRun,
  type Limits,
  oldestKeptRelease,
  regularParams,
  runsPastLimits,
} from "../../policy/retention/expiry.ts";
import { msBetween, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { baselines } from "../records/baseline.ts";
import { getRun } from "../runs/runs.ts";

/** Of `runs`, among all of its source's. A retry or a reparse is not another crawl. */
export const PARAMS_RECUR = sql<boolean>`(
  count(*) filter (where mode = 'crawl' and reuses = '{}') over (partition by params_key) > 1
  or bool_or(recurs) over (partition by params_key))`;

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
      params_recur as recurs, id in (select last_run from schedules where last_run is not null) as is_scheduled,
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
function releaseAges(session: Session, source: string) {
  return session.rows(
    db
      .selectFrom("releases")
      .select(["id", "run", "restoresRun", msBetween(sql`released_at`, NOW).as("ageMs")])
      .where("source", "=", source)
      .orderBy("id", "desc"),
  );
}

/** What is to go of one source. */
export interface Expiry {
  source: string;
  /** Oldest first. */
  runs: number[];
  /** The releases before this one go. */
  beforeRelease?: number | undefined;
  dropsReports: boolean;
}

/** The run that gave the current dataset stays, and so do the runs and releases that later runs are judged against. */
export async function expiryOf(session: Session, source: string, limits: Limits): Promise<Expiry> {
  const [runs, releases] = [await endedRuns(session, source), await releaseAges(session, source)];
  const past = runsPastLimits(runs, limits);
  const baselineRuns = new Set<number>();
  if (past.length > 0 || oldestKeptRelease(releases, limits, baselineRuns)) {
    const losesRuns = new Set(past.map(({ paramsKey }) => paramsKey));
    for (const { id, paramsKey } of regularParams(runs, limits).values()) {
      if (!limits.coversHistory && !losesRuns.has(paramsKey)) continue;
      const { latest, fair } = await baselines(session, await getRun(session, id));
      for (const baseline of [latest, fair]) if (baseline) baselineRuns.add(baseline.run);
    }
  }
  const current = releases[0]?.run ?? releases[0]?.restoresRun;
  return {
    source,
    runs: past.flatMap(({ id }) => (id === current || baselineRuns.has(id) ? [] : id)).reverse(),
    beforeRelease: oldestKeptRelease(releases, limits, baselineRuns),
    dropsReports: limits.coversHistory,
  };
}
