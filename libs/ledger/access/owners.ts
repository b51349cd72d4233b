/** Which source a thing belongs to. */

import { anyOf } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

const TABLES = { run: "runs", schedule: "schedules", backfill: "backfills", subscription: "subscriptions" } as const;

export type Owned = keyof typeof TABLES;

export const OWNED = Object.keys(TABLES) as Owned[];

export async function sourceOf(session: Session, thing: Owned, id: number): Promise<string | undefined> {
  return (await session.rows(db.selectFrom(TABLES[thing]).select("source").where("id", "=", id)))[0]?.source;
}

/** Whether any of these sources got these bytes. Only the first test has an index, so the order matters. */
export async function isBodyOf(session: Session, sha256: string, sources: readonly string[]): Promise<boolean> {
  const body = Buffer.from(sha256, "hex");
  const isTheirs = sql`(select source from runs where runs.id = run) = ${anyOf(sources, "text")}`;
  const isCited = sql<boolean>`case
    when exists (select from responses
      where substr(sha256, 1, 6) = substr(${body}::bytea, 1, 6) and sha256 = ${body} and ${isTheirs}) then true
    when not exists (select from bodies where sha256 = ${body}) then false
    when exists (select from responses, json_each_text(attachments)
      where attachments is not null and value = ${body.toString("hex")} and ${isTheirs}) then true
    when exists (select from outputs where sha256 = ${body} and ${isTheirs}) then true
    else exists (select from record_versions join records using (record)
      where cites = ${body} and source = ${anyOf(sources, "text")}) end`;
  const [row] = await session.rows(db.selectNoFrom(isCited.as("isCited")));
  return row?.isCited ?? false;
}
