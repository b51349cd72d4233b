/** What a ledger consists of, as its database says. Tables that are not Creel's own may share the schema, and are left alone. */

import { z } from "zod";
import type { Session } from "../db/ledger.ts";
import { db, identifier, type Query, sql } from "../db/sql.ts";
import { TABLES } from "../schema/tables.ts";

export const tableSchema = z.object({
  name: z.string(),
  /** In their order, which is that of a row's text. */
  columns: z.array(z.object({ name: z.string(), type: z.string(), isGenerated: z.boolean() })),
});

export type Table = z.output<typeof tableSchema>;

/** Those of the ledger's tables that exist. It takes the place of a `from` item, and has `pg_class`'s columns. */
export const OWN_TABLES = sql`(
  select * from pg_class where oid in (select to_regclass(name) from unnest(${Object.keys(TABLES)}::text[]) as name)) as own`;

export function describeTables(session: Session): Promise<Table[]> {
  const columns = sql<Table["columns"]>`(
    select json_agg(json_build_object(
      'name', attname, 'type', format_type(atttypid, null), 'isGenerated', attgenerated <> '') order by attnum)
    from pg_attribute where attrelid = own.oid and attnum > 0 and not attisdropped)`;
  return session.rows(
    db
      .selectFrom(
        sql`(select relname::text as name, ${columns} as columns from ${OWN_TABLES})`.$castTo<Table>().as("t"),
      )
      .selectAll()
      .orderBy(sql`name collate "C"`),
  );
}

export function nameOf({ name }: Pick<Table, "name">): Query {
  return identifier(name);
}

/** The last value of each of the ledger's sequences that has given one, by name. */
export async function readSequences(session: Session): Promise<Record<string, string>> {
  const values = sql<Record<string, string>>`(
    select coalesce(json_object_agg(sequencename, last_value::text), '{}') from pg_sequences
    where schemaname = current_schema() and last_value is not null and not exists (
      select from pg_depend where objid = format('%I.%I', schemaname, sequencename)::regclass
        and refclassid = 'pg_class'::regclass and refobjid not in (select oid from ${OWN_TABLES})))`;
  return (await session.rows(db.selectNoFrom(values.as("values"))))[0]?.values ?? {};
}
