/** A backfill is a list of windows, each of which becomes an ordinary run. Its state is read from theirs. */

import { z } from "zod";
import type { SourceFile } from "../../handlers/source/home.ts";
import { digest } from "../../util/digest.ts";
import { NotFoundError } from "../../util/errors.ts";
import { canonicalJson } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import { given } from "../db/fragments.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import { lockSource } from "../runs/run-lock.ts";
import { rememberSource } from "../runs/start-run.ts";

const state = z.enum(["pending", "running", "paused", "complete", "incomplete", "cancelled"]);

export const backfillSchema = z.object({
  backfill: z.string(),
  source: z.string(),
  state,
  mode: z.enum(["crawl", "reparse"]),
  from: z.string().nullable(),
  to: z.string().nullable(),
  at: z.string(),
  parallel: z.number(),
  allowEmpty: z.boolean(),
  progress: z.partialRecord(state, z.number()).describe("How many windows are in each state"),
  problem: z.string().nullable().describe("Why the next window cannot start"),
  interrupted: z.boolean().describe("An open embedded backfill that no command is working on"),
});

export const windowSchema = z.object({
  from: z.string().nullable(),
  to: z.string().nullable(),
  run: z.string().nullable(),
  state,
});

export type Backfill = z.output<typeof backfillSchema>;
export type BackfillState = Backfill["state"];

export interface NewWindow {
  from: Date | null;
  to: Date | null;
  params: Record<string, string>;
}

export interface NewBackfill extends Pick<Backfill, "source" | "mode" | "parallel" | "allowEmpty">, SourceFile {
  guarded: boolean;
  at: Date | undefined;
  windows: NewWindow[];
}

export function hasEnded({ state }: Pick<Backfill, "state">): boolean {
  return state === "complete" || state === "incomplete" || state === "cancelled";
}

/** The windows of a row `b` of `backfills`, each with its state. */
export const WINDOWS = sql`(
  select w.*, case when not due then (select state from runs where id = w.run)
    when b.halt = 'cancelled' then 'cancelled' else 'pending' end as state
  from backfill_windows w where backfill = b.id)`;

type Row = Omit<Backfill, "state"> & { halt: "paused" | "cancelled" | null; hasBegun: boolean };

function stateOf({ halt, hasBegun, progress }: Pick<Row, "halt" | "hasBegun" | "progress">): BackfillState {
  if (halt === "cancelled") return halt;
  if (progress.pending || progress.running || progress.paused) return halt ?? (hasBegun ? "running" : "pending");
  return progress.incomplete || progress.cancelled ? "incomplete" : "complete";
}

async function selectBackfills(session: Session, condition: Query, limit: number): Promise<Backfill[]> {
  const rows = await session.rows(sql<Row>`
    select id::text as backfill, source, mode, ${isoTime(sql`first`)} as "from", ${isoTime(sql`last`)} as "to",
      ${isoTime(sql`begins_at`)} as at, parallel, allow_empty, progress, problem, not attended as interrupted, halt,
      begins_at <= now() as has_begun
    from (select * from backfills where ${condition} order by id desc limit ${limit}) as b
    cross join lateral (
      select json_object_agg(state, count) as progress, min(first) as first, max(last) as last
      from (select state, count(*), min(starts_at) as first, max(ends_at) as last from ${WINDOWS} as w group by state) as states
    ) as totals
    order by id desc`);
  return rows.map(({ halt, hasBegun, backfill, source, ...row }) => {
    const state = stateOf({ halt, hasBegun, progress: row.progress });
    return { backfill, source, state, ...row, interrupted: row.interrupted && !hasEnded({ state }) };
  });
}

export function listBackfills(
  session: Session,
  { source, before }: { source: string | undefined; before: number | undefined },
  limit: number,
): Promise<Backfill[]> {
  return selectBackfills(
    session,
    sql`source = coalesce(${source ?? null}::text, source) and coalesce(id < ${before ?? null}::integer, true)`,
    limit,
  );
}

export async function getBackfill(session: Session, id: number): Promise<Backfill> {
  const [backfill] = await selectBackfills(session, sql`id = ${id}`, 1);
  if (!backfill) throw new NotFoundError(`There is no backfill ${id}`);
  return backfill;
}

export function windowsOf(session: Session, id: number) {
  return session.rows(sql<z.output<typeof windowSchema>>`
    select ${isoTime(sql`starts_at`)} as "from", ${isoTime(sql`ends_at`)} as "to", run::text, state
    from backfills b cross join lateral ${WINDOWS} as w where b.id = ${id} order by position`);
}

/** Asking again for one that is still open gives that one, at the parallelism now asked for. */
export function startBackfill(starter: Starter, backfill: NewBackfill): Promise<Started> {
  const { source, mode, parallel, allowEmpty, guarded, at, windows } = backfill;
  const key = digest(canonicalJson(JSON.parse(JSON.stringify([source, mode, allowEmpty, at, windows]))));
  return starter.transaction(async (transaction) => {
    await lockSource(transaction, source);
    await rememberSource(transaction, source, backfill);
    const [same] = await selectBackfills(transaction, sql`key = ${key}`, 1);
    if (same && !hasEnded(same)) {
      await transaction.rows(sql`update backfills set parallel = ${parallel} where id = ${same.backfill}`);
      return { id: Number(same.backfill) };
    }
    const rows = windows.map((window, position) => ({ ...window, position }));
    const [started] = await transaction.rows(sql<Started>`
      with backfill as (
        insert into backfills (key, source, mode, parallel, allow_empty, guarded, begins_at)
        values (${key}, ${source}, ${mode}, ${parallel}, ${allowEmpty}, ${guarded}, coalesce(${at ?? null}, now())) returning id
      ), windows as (
        insert into backfill_windows (backfill, position, starts_at, ends_at, params)
        select id, position, "from", "to", params
        from backfill, ${given(rows, 'position integer, "from" timestamptz, "to" timestamptz, params json')}
      )
      select id, true as is_new from backfill`);
    if (!started) throw new Error("The ledger returned no id for a new backfill");
    return started;
  });
}

/** One window for each params that has an ended run, placed in time by its backfill window or else its start. */
export function storedWindows(
  session: Session,
  source: string,
  { from, to, params }: { from?: Date | undefined; to?: Date | undefined; params: Record<string, string> },
  limit: number,
): Promise<NewWindow[]> {
  return session.rows(sql<NewWindow>`
    select window_start as "from", case when window_start is not null then (params ->> 'to')::timestamptz end as "to", params
    from (
      select distinct on (params_key) params, window_start, coalesce(window_start, started_at) as time from runs
      where source = ${source} and mode <> 'preview' and state in ('complete', 'incomplete') and pruned_at is null
      order by params_key, id desc
    ) as latest
    where params::jsonb @> ${JSON.stringify(params)}::jsonb and tstzrange(${from ?? null}, ${to ?? null}) @> time
    order by window_start, params::text limit ${limit}`);
}
