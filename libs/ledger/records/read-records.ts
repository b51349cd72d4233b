import type { ExportedRecord } from "../../model/exported-record.ts";
import { NotFoundError } from "../../util/errors.ts";
import { isoTime } from "../db/clock.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import type { Query } from "../db/sql.ts";
import { identifier, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { CHANGED_RECORD, pendingChanges, versionData } from "./release.ts";

export interface RecordFilter {
  source: string;
  kind?: string | undefined;
  /** All that is stored, in place of what is released. */
  latest: boolean;
}

/** Of a row `r` of `released` or `records`, joined to its run. */
export const AS_EXPORTED = sql`r.kind, r.id, ${versionData("r.record", "r.version")} as data,
  json_build_object('source', r.source, 'run', r.run::text, 'url', r.url, 'status', r.status,
    'fetchedAt', ${isoTime(sql`r.fetched_at`)}, 'sha256', encode(r.sha256, 'hex'),
    'engine', r.engine, 'parserVersion', runs.parser_version, 'creelVersion', runs.creel_version,
    'license', runs.license) as provenance`;

/** The runs of a source, as AS_EXPORTED wants them. */
export function runsOf(source: string) {
  return sql`(select id, parser_version, creel_version, settings -> 'license' as license from runs where source = ${source} offset 0) as runs`;
}

/** From one snapshot, by kind and id. Each row also names the run of the release that the snapshot holds. */
export function streamRecords(
  ledger: Ledger,
  { source, kind, latest }: RecordFilter,
): AsyncIterable<(ExportedRecord & { release: string | null })[]> {
  return ledger.stream(sql<ExportedRecord & { release: string | null }>`
    select ${AS_EXPORTED}, (select run::text from releases where source = ${source} order by id desc limit 1) as release
    from ${identifier(latest ? "records" : "released")} r join ${runsOf(source)} on runs.id = r.run
    where r.source = ${source} and r.kind = coalesce(${kind ?? null}::text, r.kind)
    order by r.kind collate "C", r.id collate "C"`);
}

export async function latestRelease(
  session: Session,
  source: string,
  run?: number,
): Promise<{ id: number; run: number } | undefined> {
  const [release] = await session.rows(sql<{ id: number; run: number }>`
    select id, run from releases where source = ${source} and run = coalesce(${run ?? null}::integer, run) order by id desc limit 1`);
  return release;
}

export async function requireRelease(
  session: Session,
  source: string,
  run?: number,
): Promise<{ id: number; run: number }> {
  const release = await latestRelease(session, source, run);
  if (release) return release;
  throw new NotFoundError(
    run === undefined ? `${source} has no release yet` : `Run ${run} is not a released run of ${source}`,
  );
}

/** Every kind that the source has stored, without reading its records. */
export async function storedKinds(session: Session, source: string): Promise<string[]> {
  const rows = await session.rows(sql<{ kind: string }>`
    with recursive kinds as (
      select min(kind) as kind from records where source = ${source}
      union all
      select (select min(kind) from records where source = ${source} and kind > kinds.kind) from kinds where kind is not null
    )
    select kind from kinds where kind is not null`);
  return rows.map(({ kind }) => kind);
}

export interface Change {
  change: "added" | "changed" | "removed";
  kind: string;
  id: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}

export const CHANGE = sql`${CHANGED_RECORD}, ${versionData("c.record", "c.before")} as before`;

/** As `c`: each record's versions before the first and after the last of the source's releases whose `id` passes a test. */
export function netChanges(source: string, releaseTest: Query): Query {
  return sql`(
    select record, kind, id, (array_agg(before order by release))[1] as before, (array_agg(after order by release desc))[1] as after
    from changes where release = any(array(select id from releases where source = ${source} and ${releaseTest}))
    group by record, kind, id) as c`;
}

/** The net effect of the releases after that of `sinceRun`, or else the changes of the release of `ofRun`, or of the latest. */
export async function streamChanges(
  ledger: Ledger,
  source: string,
  sinceRun?: number,
  ofRun?: number,
): Promise<AsyncIterable<Change[]>> {
  const base = await requireRelease(ledger, source, sinceRun ?? ofRun);
  return ledger.stream(sql<Change>`
    select ${CHANGE}, ${versionData("c.record", "c.after")} as after
    from ${netChanges(source, sinceRun === undefined ? sql`id = ${base.id}` : sql`id > ${base.id}`)}
    where before is distinct from after order by kind collate "C", id collate "C"`);
}

/** What a run that is not released would change. */
export function streamPendingChanges(ledger: Ledger, run: Run): AsyncIterable<Change[]> {
  return ledger.stream(sql<Change>`
    select ${CHANGE}, coalesce(draft, ${versionData("c.record", "c.after")}) as after
    from (${pendingChanges(run)}) as c order by kind collate "C", id collate "C"`);
}
