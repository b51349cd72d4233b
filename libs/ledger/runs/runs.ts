import type { SourceHome } from "../../handlers/source/home.ts";
import type { Tuning } from "../../handlers/source/tuning.ts";
import type { Counts } from "../../model/counts.ts";
import type { CheckResult } from "../../model/results.ts";
import { SESSION_CHECK } from "../../model/session.ts";
import { NotFoundError } from "../../util/errors.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";
import type { RunSettings } from "../schema/runs.ts";
import { COUNT_PARTS, sumCounts } from "./count-shards.ts";
import { type DeliveryReport, TRANSFERS_OF_RUN } from "./deliveries.ts";
import type { RunState } from "./run-lock.ts";
import { IS_UNRESOLVED, IS_WINDOW, LATER_RUNS } from "./standing.ts";

export type RunMode = "crawl" | "reparse" | "preview" | "import";

export interface Run {
  id: number;
  source: string;
  params: Record<string, string>;
  paramsKey: string;
  parserVersion: string;
  creelVersion: string;
  settings: RunSettings;
  /** What its caller set, which `settings` includes. */
  tuning: Tuning;
  state: RunState;
  /** Why Creel itself has paused it. */
  pauseReason: string | null;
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
  /** The latest run of its params, where that is another. */
  laterRun: number | null;
  isUnresolved: boolean;
  isRolledBack: boolean;
  transfers: DeliveryReport[] | null;
}

/** The checks that fail for particular requests, which a retry can run again. */
const FAILURE_CHECKS = ["maxFailed", "maxRejected", "discovery", "stored", SESSION_CHECK];

/** It is incomplete, and not for its failures: it had none, or only as many as the source tolerates. */
export function isHeldByCheck({ state, checks }: Run): boolean {
  return state === "incomplete" && checks.every(({ name, passed }) => passed || !FAILURE_CHECKS.includes(name));
}

/** False again once a retry has gone on after its release. */
export function isReleased({ release, endedAt }: Run): boolean {
  return release !== null && endedAt !== null && new Date(release.at) >= endedAt;
}

/** Workers read open runs all the time, and those have no later one. */
const LATER_RUN = sql<number | null>`case when runs.ended_at is not null
  then ${LATER_RUNS.select("other.id").orderBy("other.id", "desc").limit(literal(1))} end`;

const OWN_RELEASE = db
  .selectFrom("releases")
  .select(({ fn }) => fn.max("id").as("id"))
  .where("run", "=", sql.ref<number>("runs.id"));

const LAST_ROLLBACK_UNDID_IT = db
  .selectFrom("releases")
  .select((rollback) => rollback("restores", "<", OWN_RELEASE).and("id", ">", OWN_RELEASE).as("undid"))
  .where("source", "=", sql.ref<string>("runs.source"))
  .where("restores", "is not", null)
  .orderBy("id", "desc")
  .limit(literal(1));

const IS_ROLLED_BACK = sql<boolean>`runs.ended_at is not null and ${LAST_ROLLBACK_UNDID_IT} is true`;

const RUNS = db
  .selectFrom("runs")
  .select([
    "id",
    "source",
    "params",
    "paramsKey",
    "parserVersion",
    "creelVersion",
    "settings",
    "tuning",
    "state",
    "mode",
  ])
  .select([
    "reuses",
    "replacedBy",
    "priority",
    "windowStart",
    "attended",
    "discovered",
    COUNT_PARTS.as("counts"),
    "checks",
  ])
  .select(["startedAt", "endedAt", "prunedAt", "pauseReason", TRANSFERS_OF_RUN.as("transfers")])
  .select([LATER_RUN.as("laterRun"), IS_UNRESOLVED.as("isUnresolved"), IS_ROLLED_BACK.as("isRolledBack")])
  .select((run) =>
    run
      .selectFrom("releases")
      .select(sql<Run["release"]>`json_build_object('at', released_at, 'forced', forced)`.as("release"))
      .whereRef("releases.run", "=", "runs.id")
      .orderBy("releases.id", "desc")
      .limit(literal(1))
      .as("release"),
  );

const runById = template(({ id }: Slots<{ id: number }>) => RUNS.where("id", "=", id));

export async function findRun(session: Session, id: number): Promise<Run | undefined> {
  return (await session.rows(runById({ id }))).map(sumCounts)[0];
}

export interface RunFilter {
  source?: string | undefined;
  /** Any of these. */
  sources?: readonly string[] | undefined;
  paramsKey?: string | undefined;
  states?: readonly RunState[] | undefined;
  before?: number | undefined;
}

/** Newest first. Previews are nobody's history. */
export async function listRuns(session: Session, filter: RunFilter, limit: number | null): Promise<Run[]> {
  const { source, sources, paramsKey, states, before } = filter;
  let runs = RUNS.where("mode", "<>", literal("preview")).orderBy("id", "desc").limit(limit);
  if (source !== undefined) runs = runs.where("source", "=", source);
  if (sources) runs = runs.where("source", "in", sources);
  if (paramsKey !== undefined) runs = runs.where("paramsKey", "=", paramsKey);
  if (states !== undefined) runs = runs.where("state", "=", ({ fn, val }) => fn.any(val(states)));
  if (before !== undefined) runs = runs.where("id", "<", before);
  return (await session.rows(runs)).map(sumCounts);
}

/** Newest first. A backfill answers for its own windows. */
export async function listHeldRuns(
  session: Session,
  sources: readonly string[] | undefined,
  limit: number,
): Promise<Run[]> {
  const held = RUNS.where("state", "=", literal("incomplete"))
    .where(IS_UNRESOLVED)
    .where(({ not }) => not(IS_WINDOW))
    .orderBy("id", "desc")
    .limit(limit);
  return (await session.rows(sources ? held.where("source", "in", sources) : held)).map(sumCounts);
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
