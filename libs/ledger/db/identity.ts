import type { Session } from "./ledger.ts";
import { db, sql } from "./sql.ts";

/** The same in every backup and copy of a ledger. */
export async function ledgerId(session: Session): Promise<string> {
  const [known] = await session.rows(db.selectFrom("ledger_identity").select("id"));
  if (known) return known.id;
  // A ledger that has runs but no id yet is known by its first, so that the copies made of it earlier agree with it.
  await session.rows(sql`
    insert into ledger_identity (id)
    select coalesce(md5((extract(epoch from min(started_at)) * 1e6)::bigint::text)::uuid, gen_random_uuid())
    from runs where mode <> 'preview'
    on conflict do nothing`);
  return ledgerId(session);
}

/** Differs once a dump of the ledger has been restored into another database. */
export async function databaseId(session: Session): Promise<string> {
  const id = sql<string>`(
    select system_identifier || '/' || oid from pg_control_system(), pg_database where datname = current_database())`;
  const [row] = await session.rows(db.selectNoFrom(id.as("id")));
  return row?.id ?? "";
}
