/** Statements are built and compiled by kysely, and run by a `Session`. Builders and raw fragments nest in each other. */

import type { CompiledQuery, RawBuilder } from "kysely";
import pg from "pg";
import type { Tables } from "../schema/tables.ts";
import { DefaultQueryExecutor, PostgresAdapter, PostgresQueryCompiler, QueryCreator, sql } from "./kysely.ts";

export { sql };

/** Raw SQL: a statement, or a part of one. Nothing checks `Result`, so a statement that gives rows is better built with `db`. */
export type Query<Result = unknown> = RawBuilder<Result>;

/** What a session runs: a builder from `db`, or raw SQL. Its rows have their columns' names in camel case. */
export interface Statement<Row = unknown> {
  /** Its plan is not to depend on its values. */
  readonly hasOnePlan?: boolean;
  compile(compiler: typeof COMPILER): CompiledQuery<Row>;
}

const snakeNames = new Map<string, string>();
const camelNames = new Map<string, string>();

export function snakeCase(name: string): string {
  const snake = snakeNames.get(name) ?? name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  snakeNames.set(name, snake);
  return snake;
}

export function camelCase(name: string): string {
  const camel = camelNames.get(name) ?? name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  camelNames.set(name, camel);
  return camel;
}

/** Renames as it writes, where kysely's `CamelCasePlugin` would copy the whole tree of each statement first. */
class SnakeCaseCompiler extends PostgresQueryCompiler {
  protected override sanitizeIdentifier(name: string): string {
    return super.sanitizeIdentifier(snakeCase(name));
  }
}

const executor = new DefaultQueryExecutor(new SnakeCaseCompiler(), new PostgresAdapter(), {
  provideConnection: () => Promise.reject(new Error("A builder has no connection. Give it to a session's `rows`")),
});

const COMPILER = { getExecutor: () => executor };

/** Builds statements over the typed schema, as in `session.rows(db.selectFrom("runs").select("paramsKey"))`. */
export const db = new QueryCreator<Tables>({ executor });

export function compile(statement: Statement): { text: string; values: unknown[] } {
  const { sql: text, parameters } = statement.compile(COMPILER);
  return { text, values: parameters as unknown[] };
}

export function raw<Result = unknown>(text: string): Query<Result> {
  return sql.raw(text);
}

/** Each item becomes a parameter, unless it is SQL itself. */
export function join<Result = unknown>(items: readonly unknown[], separator = ", "): Query<Result> {
  return sql.join(items, raw(separator)).$castTo();
}

/** A constant that the planner can see, as it must to use a partial index. Each value makes a prepared statement of its own. */
export function literal<const Value extends number | boolean | string>(value: Value): Query<Value> {
  return sql.lit(value);
}

/** A name exactly as given. */
export function identifier<Result = unknown>(name: string): Query<Result> {
  return raw(pg.escapeIdentifier(name));
}
