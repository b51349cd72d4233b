/** SQL that the builder has no word for. Each takes checked expressions, and its type follows from theirs. */

import type { Expression, Selectable } from "kysely";
import type { Tables } from "../schema/tables.ts";
import { type db, join, literal, type Query, sql } from "./sql.ts";

export const NULL = sql<null>`null`;

/** For a fragment that stands in several statements: the columns of a table that they have. */
export function columnsOf<Table extends keyof Tables>(table: Table) {
  type Row = Selectable<Tables[Table]>;
  return <Name extends keyof Row & string>(name: Name): Query<Row[Name]> => sql.ref(`${table}.${name}`);
}

/** Null unless the condition holds. */
export function when<Value>(condition: Expression<unknown>, value: Expression<Value>): Query<Value | null> {
  return sql`case when ${condition} then ${value} end`;
}

/** An expression as a fragment. A subquery gets its brackets. */
export function nested<Row>(query: Expression<Row>): Query<Row> {
  return sql`${query}`;
}

/** For `with`: it is worked out once, whatever the planner thinks. */
export function materialized<Name extends string>(name: Name): Parameters<typeof db.with<Name, never>>[0] {
  return (named) => named(name).materialized();
}

/** The one column of a subquery's one row. */
export function scalar<Value>(query: Expression<Record<string, Value>>): Query<Value> {
  return sql`${query}`;
}

/** Whether a subquery has a row. Unlike `exists`, the planner cannot make a join of it, so it stays a look-up. */
export function hasRow(query: Expression<unknown>): Query<boolean> {
  return sql`((select true from ${query} as found limit 1) is not null)`;
}

export function jsonObject<Fields extends object>(
  fields: { [Name in keyof Fields]: Expression<Fields[Name]> },
): Query<Fields> {
  return sql`json_build_object(${join(Object.entries(fields).flatMap(([name, value]) => [literal(name), value]))})`;
}

/** A subquery's rows. Their names are not turned into camel case, so each should be one word. */
export function jsonRows<Row>(query: Expression<Row>): Query<Row[]> {
  return sql`(select coalesce(json_agg(found), '[]') from ${query} as found)`;
}

/** A field of JSON that is kept as text. */
export function textField(json: Expression<string>, name: string): Query<string | null> {
  return sql`(${json}::json ->> ${literal(name)})`;
}

export function inHex<Bytes extends Buffer | null>(bytes: Expression<Bytes>): Query<string | Exclude<Bytes, Buffer>> {
  return sql`encode(${bytes}, 'hex')`;
}

/** A uuid as the driver gives it, for inside JSON. */
export function undashed(key: Expression<string>): Query<string> {
  return sql`replace(${key}::text, '-', '')`;
}
