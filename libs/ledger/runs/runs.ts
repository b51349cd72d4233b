import type { SourceHome } from "../../handlers/source/home.ts";
import type { SourceSettings } from "../../handlers/source/settings.ts";
import type { Tuning } from "../../handlers/source/tuning.ts";
import type { Counts } from "../../model/counts.ts";
import type { CheckResult } from "../../model/results.ts";
import { NotFoundError } from "../../util/errors.ts";
import type { Session } from "../db/ledger.ts";
import { db, join, type Query, sql } from "../db/sql.ts";
import { COUNT_PARTS, sumCounts, type WithCountParts } from "./count-shards.ts";
import type { RunState } from "./run-lock.ts";

export type RunMode = "crawl" | "reparse" | "preview";

export interface Run {
  id: number;
  source: string;
  params: Record<string, string>;
  paramsKey: string;
  parserVersion: string;
  creelVersion: string;
  settings: SourceSettings;
  /** What its caller set, which `settings` includes. */
  tuning: Tuning;
  state: RunState;
  mode: RunMode;
  reuses: number[];
  replacedBy: number | null;
  priority: number;
  windowStart: Date | null;
  attended: boolean;
  discovered: boolean;
  counts: Counts;
  checks: CheckResult[];
  startedAt: Date;
  endedAt: Date | null;
  prunedAt: Date | null;
  release: { at: string; forced: boolean } | null;
}

/** The checks that fail for particular requests, which a retry can run again. */
const FAILURE_CHECKS = ["maxFailed", "maxRejected", "discovery", "stored"];

/** It is incomplete, and not for its failures: it had none, or only as many as the source tolerates. */
export function isHeldByCheck({ state, checks }: Run): boolean {
  return state === "incomplete" && checks.every(({ name, passed }) => passed || !FAILURE_CHECKS.includes(name));
}

async function selectRuns(session: Session, condition: Query, limit: number | null): Promise<Run[]> {
  const rows = await session.rows(sql<WithCountParts<Run>>`
    select id, source, params, params_key, parser_version, creel_version, settings, tuning, state, mode, reuses, replaced_by,
      priority, window_start, attended, discovered, ${COUNT_PARTS} as counts, checks, started_at, ended_at, pruned_at,
      (select json_build_object('at', released_at, 'forced', forced) from releases
       where releases.run = runs.id order by releases.id desc limit 1) as release
    from runs where ${condition} order by id desc limit ${limit}`);
  return rows.map(sumCounts);
}

export async function findRun(session: Session, id: number): Promise<Run | undefined> {
  return (await selectRuns(session, sql`id = ${id}`, 1))[0];
}

export interface RunFilter {
  source?: string | undefined;
  paramsKey?: string | undefined;
  states?: readonly RunState[] | undefined;
  before?: number | undefined;
}

/** Newest first. Previews are nobody's history. */
export function listRuns(session: Session, filter: RunFilter, limit: number | null): Promise<Run[]> {
  const conditions = [
    sql`mode <> 'preview'`,
    filter.source !== undefined && sql`source = ${filter.source}`,
    filter.paramsKey !== undefined && sql`params_key = ${filter.paramsKey}`,
    filter.states !== undefined && sql`state = any(${filter.states})`,
    filter.before !== undefined && sql`id < ${filter.before}`,
  ];
  return selectRuns(session, join(conditions.filter(Boolean), " and "), limit);
}

/** Where the sources that have been run were last loaded from. */
export function knownSources(session: Session): Promise<SourceHome[]> {
  return session.rows(db.selectFrom("sources").select(["name", "file", "place"]).orderBy("name"));
}

export async function getRun(session: Session, id: number): Promise<Run> {
  const run = await findRun(session, id);
  if (!run) throw new NotFoundError(`There is no run ${id}`);
  return run;
}
