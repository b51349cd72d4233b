import { expect, onTestFinished, test } from "vitest";
import { LEDGER_SIDES } from "../../../test/support/ledgers.ts";
import { snakeCase, sql } from "../db/sql.ts";
import { TABLES } from "./tables.ts";

const line = (table, column, { type, isNullable, hasDefault }) =>
  `${table}.${column} ${type}${isNullable ? " nullable" : ""}${hasDefault ? " defaulted" : ""}`;

test.each(LEDGER_SIDES)("the typed schema describes every column of a migrated ledger in %s", async (_, open) => {
  const { ledger, close } = await open();
  onTestFinished(close);
  const stored = await ledger.rows(sql`
    select relname, attname, regexp_replace(typname, '^_(.*)', '\\1[]') as type, not attnotnull as is_nullable,
      atthasdef or attidentity <> '' as has_default
    from pg_class join pg_attribute on attrelid = pg_class.oid join pg_type on pg_type.oid = atttypid
    where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and not relispartition and attnum > 0`);
  const described = Object.entries(TABLES).flatMap(([table, columns]) =>
    Object.entries(columns).map(([name, column]) => line(table, snakeCase(name), column)),
  );
  expect(described.sort()).toEqual(stored.map((column) => line(column.relname, column.attname, column)).sort());
});
