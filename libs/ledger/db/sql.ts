import pg from "pg";
import { raw, Sql } from "sql-template-tag";

export { join, raw } from "sql-template-tag";

/** A statement, or a part of one. `Row` is what it gives, with its columns' names in camel case. */
export type Query<Row = unknown> = Sql & { readonly row?: Row };

/** Each value becomes a parameter, unless it is SQL itself. */
export function sql<Row = unknown>(strings: TemplateStringsArray, ...values: unknown[]): Query<Row> {
  return new Sql(strings, values);
}

/** A constant that the planner can see. */
export function literal(value: number | boolean): Query {
  return raw(String(value));
}

export function identifier(name: string): Query {
  return raw(pg.escapeIdentifier(name));
}
