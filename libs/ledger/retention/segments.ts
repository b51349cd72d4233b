/** The ledger's list of the store's segments: one that nothing uses is marked, and later deleted. */

import { anyOf, inMs, NOW } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

export async function unknownSegments(session: Session, stored: readonly { name: string }[]): Promise<string[]> {
  const rows = await session.rows(sql<{ name: string }>`
    select name from unnest(${stored.map(({ name }) => name)}::text[]) as stored (name)
    where not exists (select from segments where segments.name = stored.name)`);
  return rows.map(({ name }) => name);
}

/** Enters objects that were stored by a process which died before its commit. */
export async function adoptSegments(session: Session, names: readonly string[]): Promise<void> {
  await session.rows(sql`insert into segments (name) select unnest(${names}::text[]) on conflict do nothing`);
}

export const UNUSED_SEGMENTS = sql<{ name: string }>`
  select name from segments where marked_at is null
  except select segment from bodies except select segment from responses`;

/** Nothing new can refer to a marked segment, since only a body's row leads to one. */
export async function markSegments(ledger: Ledger): Promise<number> {
  let marked = 0;
  for await (const unused of ledger.stream(UNUSED_SEGMENTS)) {
    const names = unused.map(({ name }) => name);
    await ledger.rows(db.updateTable("segments").set({ markedAt: NOW }).where("name", "=", anyOf(names, "text")));
    marked += unused.length;
  }
  return marked;
}

export async function segmentsPastGrace(session: Session, graceMs: number, limit: number): Promise<string[]> {
  const rows = await session.rows(
    db.selectFrom("segments").select("name").where("markedAt", "<=", inMs(-graceMs)).limit(limit),
  );
  return rows.map(({ name }) => name);
}

export async function forgetSegments(session: Session, names: readonly string[]): Promise<void> {
  await session.rows(db.deleteFrom("segments").where("name", "=", anyOf(names, "text")));
}
