/** The audit list: who asked for what, and what came of it. */

import { z } from "zod";
import { OUTCOMES, type Outcome } from "../../model/access.ts";
import { isoTime } from "../db/clock.ts";
import { anyOf, inMs, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";

/** A schedule adds entries without end, and a ledger with a retention must not grow for ever. */
const KEEP_AUTOMATIC_MS = 90 * 24 * 3_600_000;

export const auditEntrySchema = z.object({
  entry: z.string(),
  at: z.string(),
  actor: z.string().describe("Such as token:ci, setting:CREEL_API_TOKEN, user:ada, schedule:3 or retention"),
  action: z.string().describe("The call's name, such as pauseRun"),
  source: z.string().nullable(),
  subject: z.string().nullable().describe('Such as "run 12" or "domain shop.example"'),
  details: z.record(z.string(), z.unknown()).describe("The call's other arguments"),
  outcome: z.enum(OUTCOMES).describe("Unfinished while it is under way, or if its coordinator died meanwhile"),
  note: z.string().nullable().describe("What it did, or why it failed or was refused"),
});

export type AuditEntry = z.output<typeof auditEntrySchema>;

export interface Act {
  actor: string;
  action: string;
  source?: string | undefined;
  subject?: string | undefined;
  details?: object;
  note?: string | undefined;
}

function insertion({ details = {}, ...act }: Act, outcome: Outcome, isAutomatic: boolean) {
  return db.insertInto("audit_entries").values({ ...act, details: JSON.stringify(details), outcome, isAutomatic });
}

/** For what a caller asks for. Gives the entry's id. */
export async function recordCall(session: Session, act: Act, outcome: Outcome): Promise<number> {
  const [entry] = await session.rows(insertion(act, outcome, false).returning("id"));
  if (!entry) throw new Error("The ledger returned no id for an audit entry");
  return entry.id;
}

export async function finishEntry(
  session: Session,
  id: number,
  ending: { outcome: Outcome } & Pick<Act, "subject" | "note">,
): Promise<void> {
  await session.rows(db.updateTable("audit_entries").set(ending).where("id", "=", id).where(WITHOUT_SYNC));
}

/** For what Creel has done by itself. */
export async function recordAutomatic(session: Session, act: Act): Promise<void> {
  // Skipping what is locked, two schedules that fire together do not wait for each other.
  const expired = db
    .selectFrom("audit_entries")
    .select("id")
    .where("isAutomatic", "=", literal(true))
    .where("at", "<", inMs(-KEEP_AUTOMATIC_MS))
    .limit(literal(100))
    .forUpdate()
    .skipLocked();
  await Promise.all([
    session.rows(insertion(act, "done", true)),
    session.rows(db.deleteFrom("audit_entries").where("id", "in", expired)),
  ]);
}

export function recordStart(
  session: Session,
  actor: string,
  run: { id: number; source: string },
  note?: string,
): Promise<void> {
  return recordAutomatic(session, { actor, note, action: "startRun", source: run.source, subject: `run ${run.id}` });
}

/** Who did what to a forgotten source stays on the list. The params that they gave are its data. */
export async function forgetAuditDetails(session: Session, source: string): Promise<void> {
  await session.rows(db.updateTable("audit_entries").set({ details: "{}", note: null }).where("source", "=", source));
}

export interface AuditFilter {
  sources: readonly string[] | undefined;
  actor?: string | undefined;
  action?: string | undefined;
  subject?: string | undefined;
  withinMs?: number | undefined;
  before?: number | undefined;
}

/** Newest first. */
export function listAudit(session: Session, filter: AuditFilter, limit: number): Promise<AuditEntry[]> {
  const { sources, actor, action, subject, withinMs, before } = filter;
  let entries = db
    .selectFrom("audit_entries")
    .select((eb) => [eb.cast<string>("id", "text").as("entry"), isoTime(eb.ref("at")).as("at")])
    .select(["actor", "action", "source", "subject", "details", "outcome", "note"])
    .orderBy("id", "desc")
    .limit(limit);
  if (sources) entries = entries.where("source", "=", anyOf(sources, "text"));
  if (actor !== undefined) entries = entries.where("actor", "=", actor);
  if (action !== undefined) entries = entries.where(sql<boolean>`starts_with(lower(action), lower(${action}))`);
  if (subject !== undefined) entries = entries.where("subject", "=", subject);
  if (withinMs !== undefined) entries = entries.where("audit_entries.at", ">=", inMs(-withinMs));
  if (before !== undefined) entries = entries.where("id", "<", before);
  return session.rows(entries);
}
