/** A backfill is a list of windows, each of which becomes an ordinary run. Its state is read from theirs. */

import { z } from "zod";
import type { SourceFile } from "../../handlers/source/home.ts";
import { digest } from "../../util/digest.ts";
import { NotFoundError } from "../../util/errors.ts";
import { canonicalJson } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import { given, NOW } from "../db/fragments.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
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

/** The windows of all backfills, as `w`, each with its state. */
export const WINDOWS = db.selectFrom(
  db
    .selectFrom("backfill_windows")
    .innerJoin("backfills", "backfills.id", "backfill")
    .selectAll("backfill_windows")
    .select(
      sql<BackfillState>`case when not due then (select state from runs where id = run)
      when halt = 'cancelled' then 'cancelled' else 'pending' end`.as("state"),
    )
    .as("w"),
);

const BACKFILLS = db.selectFrom("backfills").selectAll().orderBy("id", "desc");

function stateOf(halt: BackfillState | null, hasBegun: boolean, progress: Backfill["progress"]): BackfillState {
  if (halt === "cancelled") return halt;
  if (progress.pending || progress.running || progress.paused) return halt ?? (hasBegun ? "running" : "pending");
  return progress.incomplete || progress.cancelled ? "incomplete" : "complete";
}

async function selectBackfills(session: Session, chosen: typeof BACKFILLS): Promise<Backfill[]> {
  const states = WINDOWS.where("backfill", "=", sql.ref<number>("b.id"))
    .groupBy("state")
    .select(({ fn }) => [
      "state",
      fn.countAll().as("count"),
      fn.min("startsAt").as("first"),
      fn.max("endsAt").as("last"),
    ]);
  const totals = db
    .selectFrom(states.as("states"))
    .select(({ fn }) => [
      fn<Backfill["progress"]>("json_object_agg", ["state", "count"]).as("progress"),
      isoTime(fn.min("first")).as("from"),
      isoTime(fn.max("last")).as("to"),
    ]);
  const rows = await session.rows(
    db
      .selectFrom(chosen.as("b"))
      .crossJoinLateral(totals.as("totals"))
      .select(["id", "source", "mode", "from", "to"])
      .select((eb) => isoTime(eb.ref("beginsAt")).as("at"))
      .select(["parallel", "allowEmpty", "progress", "problem", "attended", "halt"])
      .select((eb) => eb("beginsAt", "<=", NOW).as("hasBegun"))
      .orderBy("id", "desc"),
  );
  return rows.map(({ id, source, attended, halt, hasBegun, ...row }) => {
    const state = stateOf(halt, Boolean(hasBegun), row.progress);
    return { backfill: String(id), source, state, ...row, interrupted: !attended && !hasEnded({ state }) };
  });
}

export function listBackfills(
  session: Session,
  { sources, before }: { sources: readonly string[] | undefined; before: number | undefined },
  limit: number,
): Promise<Backfill[]> {
  let chosen = BACKFILLS.limit(limit);
  if (sources) chosen = chosen.where("source", "in", sources);
  if (before !== undefined) chosen = chosen.where("id", "<", before);
  return selectBackfills(session, chosen);
}

export async function getBackfill(session: Session, id: number): Promise<Backfill> {
  const [backfill] = await selectBackfills(session, BACKFILLS.where("id", "=", id));
  if (!backfill) throw new NotFoundError(`There is no backfill ${id}`);
  return backfill;
}

export function windowsOf(session: Session, id: number): Promise<z.output<typeof windowSchema>[]> {
  return session.rows(
    WINDOWS.where("backfill", "=", id)
      .orderBy("position")
      .select((eb) => [
        isoTime(eb.ref("startsAt")).as("from"),
        isoTime(eb.ref("endsAt")).as("to"),
        eb.cast<string | null>("run", "text").as("run"),
        "state",
      ]),
  );
}

/** Asking again for one that is still open gives that one, at the parallelism now asked for. */
export function startBackfill(starter: Starter, backfill: NewBackfill): Promise<Started> {
  const { source, mode, parallel, allowEmpty, guarded, at, windows } = backfill;
  const key = digest(canonicalJson(JSON.parse(JSON.stringify([source, mode, allowEmpty, at, windows]))));
  return starter.transaction(async (transaction) => {
    await lockSource(transaction, source);
    await rememberSource(transaction, source, backfill);
    const [same] = await selectBackfills(transaction, BACKFILLS.where("key", "=", key).limit(1));
    if (same && !hasEnded(same)) {
      const id = Number(same.backfill);
      await transaction.rows(db.updateTable("backfills").set({ parallel }).where("id", "=", id));
      return { id };
    }
    const [started] = await transaction.rows(
      db
        .insertInto("backfills")
        .values({ key, source, mode, parallel, allowEmpty, guarded, beginsAt: at ?? NOW })
        .returning("id"),
    );
    if (!started) throw new Error("The ledger returned no id for a new backfill");
    const rows = windows.map((window, position) => ({ backfill: started.id, position, ...window }));
    await transaction.rows(
      db
        .insertInto("backfill_windows")
        .columns(["backfill", "position", "startsAt", "endsAt", "params"])
        .expression(
          sql`select * from ${given(rows, 'backfill integer, position integer, "from" timestamptz, "to" timestamptz, params json')}`,
        ),
    );
    return { ...started, isNew: true };
  });
}

/** One window for each params that has an ended run, placed in time by its backfill window or else its start. */
export function storedWindows(
  session: Session,
  source: string,
  { from, to, params }: { from?: Date | undefined; to?: Date | undefined; params: Record<string, string> },
  limit: number,
): Promise<NewWindow[]> {
  const latest = db
    .selectFrom("runs")
    .distinctOn("paramsKey")
    .select(({ fn }) => ["params", "windowStart", fn.coalesce("windowStart", "startedAt").as("time")])
    .where("source", "=", source)
    .where("mode", "<>", "preview")
    .where("state", "in", ["complete", "incomplete"])
    .where("prunedAt", "is", null)
    .orderBy("paramsKey")
    .orderBy("id", "desc");
  const end = sql<Date | null>`case when window_start is not null then (params ->> 'to')::timestamptz end`;
  return session.rows(
    db
      .selectFrom(latest.as("latest"))
      .select(["windowStart as from", end.as("to"), "params"])
      .where(sql<boolean>`params::jsonb @> ${JSON.stringify(params)}::jsonb`)
      .where(sql<boolean>`tstzrange(${from ?? null}, ${to ?? null}) @> time`)
      .orderBy("windowStart")
      .orderBy(sql`params::text`)
      .limit(limit),
  );
}
