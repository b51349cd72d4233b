import { inMs } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { identifier, join, type Query, sql } from "../db/sql.ts";
import { baselines } from "../records/baseline.ts";
import { lockSource } from "../runs/run-lock.ts";
import { getRun } from "../runs/runs.ts";

export interface Retention {
  source?: string | undefined;
  /** The newest runs of each source and params that stay whatever their age. */
  keepRuns: number;
  olderThanMs: number;
}

const RUN_TABLES = ["requests", "rejections", "sightings", "verdicts", "anchors", "variants", "cookies", "sites"];

async function emptyRun(session: Session, run: number): Promise<void> {
  for (const table of RUN_TABLES) await session.rows(sql`delete from ${identifier(table)} where run = ${run}`);
}

async function count(session: Session, statement: Query): Promise<number> {
  const [row] = await session.rows(
    sql<{ count: number }>`with changed as (${statement} returning 1) select count(*) from changed`,
  );
  return row?.count ?? 0;
}

/** Ended runs past the retention. The releases that later runs are judged against stay. */
export async function expiredRuns(
  session: Session,
  { source, keepRuns, olderThanMs }: Retention,
): Promise<{ id: number; source: string }[]> {
  const groups = await session.rows(sql<{ source: string; ids: number[]; newest: number }>`
    select source, array_agg(id order by id) as ids, max(id) as newest from (
      select *, row_number() over (partition by source, params_key order by id desc) as age
      from runs where mode <> 'preview' and ended_at is not null and source = coalesce(${source ?? null}::text, source)
    ) as runs
    where age > ${keepRuns} and ended_at <= ${inMs(-olderThanMs)} and pruned_at is null
    group by source, params_key`);
  const expired = [];
  for (const { source, ids, newest } of groups) {
    const { latest, fair } = await baselines(session, await getRun(session, newest));
    for (const id of ids) if (id !== latest?.run && id !== fair?.run) expired.push({ id, source });
  }
  return expired.sort((a, b) => a.id - b.id);
}

/** Drops a run's requests. Its row stays, for the history and for the records that cite it. */
export function pruneRun(ledger: Ledger, { id, source }: { id: number; source: string }): Promise<void> {
  return ledger.transaction(async (transaction) => {
    await lockSource(transaction, source);
    const marked = await count(
      transaction,
      sql`update runs set pruned_at = now() where id = ${id} and ended_at is not null`,
    );
    if (marked > 0) await emptyRun(transaction, id);
  });
}

/** A preview leaves nothing: one by its id, or all that nobody waits for. */
export function discardPreviews(ledger: Ledger, id?: number): Promise<void> {
  const which = id === undefined ? sql`(not attended or ended_at < now() - interval '10 minutes')` : sql`id = ${id}`;
  return ledger.transaction(async (transaction) => {
    const runs = await transaction.rows(
      sql<{ id: number }>`delete from runs where mode = 'preview' and ${which} returning id`,
    );
    for (const run of runs) await emptyRun(transaction, run.id);
  });
}

const RUNS_IN_USE = sql`select unnest(id || reuses) from runs where pruned_at is null`;

export async function pruneResponses(session: Session): Promise<number> {
  await session.rows(sql`analyze responses, bodies, records, released, segments`);
  return count(session, sql`delete from responses where run not in (${RUNS_IN_USE})`);
}

const BODY_IS_UNCITED = join(
  [
    ...["responses", "records", "released"].map((table) => identifier(table)),
    sql`(select decode(value, 'hex') as sha256 from responses, json_each_text(attachments) where attachments is not null)`,
  ].map((citations) => sql`not exists (select from ${citations} c where c.sha256 = bodies.sha256)`),
  " and ",
);

/** Locks first and looks again, so that a fetcher which is citing a body either is seen or finds the body gone. */
export function pruneBodies(ledger: Ledger): Promise<number> {
  return ledger.transaction(async (transaction) => {
    await transaction.rows(sql`
      create temporary table uncited on commit drop as select sha256 from bodies where ${BODY_IS_UNCITED} for update skip locked`);
    await transaction.rows(sql`analyze uncited`);
    return count(
      transaction,
      sql`delete from bodies where sha256 in (select sha256 from uncited) and ${BODY_IS_UNCITED}`,
    );
  });
}

export async function unknownSegments(session: Session, stored: readonly { name: string }[]): Promise<string[]> {
  const rows = await session.rows(sql<{ name: string }>`
    select name from unnest(${stored.map(({ name }) => name)}::text[]) as stored (name)
    where not exists (select from segments where segments.name = stored.name)`);
  return rows.map(({ name }) => name);
}

/** Enters objects that were stored by a fetcher which died before its commit. */
export async function adoptSegments(session: Session, names: readonly string[]): Promise<void> {
  await session.rows(sql`insert into segments (name) select unnest(${names}::text[]) on conflict do nothing`);
}

const SEGMENT_IS_UNUSED = sql`
  not exists (select from bodies where segment = name) and not exists (select from responses where segment = name)`;

/** Nothing new can refer to a marked segment, since only a body's row leads to one. */
export function markSegments(session: Session): Promise<number> {
  return count(session, sql`update segments set marked_at = now() where marked_at is null and ${SEGMENT_IS_UNUSED}`);
}

export async function segmentsPastGrace(session: Session, graceMs: number, limit: number): Promise<string[]> {
  const rows = await session.rows(
    sql<{ name: string }>`select name from segments where marked_at <= ${inMs(-graceMs)} limit ${limit}`,
  );
  return rows.map(({ name }) => name);
}

export async function forgetSegments(session: Session, names: readonly string[]): Promise<void> {
  await session.rows(sql`delete from segments where name = any(${names})`);
}

/** The responses and bodies that would go, the segments that would be marked, and those that are already due. */
interface Forecast {
  responses: number;
  bodies: number;
  unused: number;
  pastGrace: number;
}

/** Changes and locks nothing: each table is shadowed by what would be left of it, under the conditions above. */
export async function forecastPrune(session: Session, runs: { id: number }[], graceMs: number): Promise<Forecast> {
  const [forecast] = await session.rows(sql<Forecast>`
    with stored as (select count(*) as total from responses),
      runs as (select * from runs where id <> all(${runs.map(({ id }) => id)}::integer[])),
      responses as (select sha256, segment, attachments from responses where run in (${RUNS_IN_USE})),
      uncited as (select sha256 from bodies where ${BODY_IS_UNCITED}),
      bodies as (select segment from bodies where not exists (select from uncited where uncited.sha256 = bodies.sha256))
    select total - (select count(*) from responses) as responses,
      (select count(*) from uncited) as bodies,
      (select count(*) from segments where marked_at is null and ${SEGMENT_IS_UNUSED}) as unused,
      (select count(*) from segments where marked_at <= ${inMs(-graceMs)}) as past_grace
    from stored`);
  return forecast as Forecast;
}
