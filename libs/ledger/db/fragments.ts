import type { Expression } from "kysely";
import { EXCHANGE_DIGITS } from "../../model/identity.ts";
import { identifier, literal, type Query, raw, sql } from "./sql.ts";
import { derive, type Fillable } from "./statement-template.ts";

/** Many rows as one parameter, named `given`. `columns` is SQL: `name type, …`. */
export function given(rows: Fillable<readonly object[]>, columns: string): Query {
  return sql`json_to_recordset(${derive(rows, JSON.stringify)}::json) as given(${raw(columns)})`;
}

/** As `given`, to join to a table by its key. The planner expects a tenth of the rows, and so does not read a small table whole. */
export function givenKeys(rows: readonly object[], columns: string): Query {
  return sql`(select * from ${given(rows, columns)} limit (select ${rows.length}::integer)) as given`;
}

/** For `= any(…)`, with the list hidden from the planner: one that it can see makes it plan every call anew. */
export function anyOf<Value>(values: Fillable<readonly Value[]>, type: string): Query<Value> {
  return sql`any((select ${values}::${raw(type)}[])::${raw(type)}[])`;
}

/** For a lateral join, which is then a look-up for each row whatever the statistics say: Postgres cannot flatten an `offset`. */
export function lookUp<Builder extends { offset(rows: Query<number>): Builder }>(query: Builder): Builder {
  return query.offset(literal(0));
}

/** A subquery's one column, as a list. */
export function listOf<Value>(query: Expression<Record<string, Value>>): Query<Value[]> {
  return sql`to_json(array${query})`;
}

/** For `= any(…)`: the subquery runs first and once, so each of its rows is a look-up whatever the statistics say. */
export function anyRowOf<Value>(query: Expression<Record<string, Value>>): Query<Value> {
  return sql`any(array${query})`;
}

export const NOW = sql<Date>`now()`;

export function inMs(milliseconds: Fillable<number> | Query): Query<Date> {
  return sql`now() + ${milliseconds}::float8 * interval '1 ms'`;
}

export function msBetween(from: Query, to: Query): Query<number> {
  return sql`greatest(0, extract(epoch from ${to} - ${from}) * 1000)::float8`;
}

/** For a statement whose loss in a crash costs nothing, so that it does not wait for the disk. */
export const WITHOUT_SYNC = sql<boolean>`(select set_config('synchronous_commit', 'off', true)) is not null`;

/** Of a row of `runs`: it only replays stored responses. A preview with no run to replay is an extraction, and fetches. */
export function isOffline(runs: string): Query<boolean> {
  return raw(`(${runs}.mode <> 'crawl' and (${runs}.reuses <> '{}' or ${runs}.mode = 'import'))`);
}

/** Of `responses`: it answers the same exchange as that key, before or after any POST. */
export function isSameExchange(key: Query): Query<boolean> {
  const digits = sql`left(replace(${key}::text, '-', ''), ${literal(EXCHANGE_DIGITS)})`;
  return sql`key between rpad(${digits}, 32, '0')::uuid and rpad(${digits}, 32, 'f')::uuid`;
}

/** Of `runs`: workers may take its work. */
export const RUN_IS_ACTIVE = sql<boolean>`runs.state = 'running' and runs.attended`;

/** The two queues of fetch jobs: the plain one, and that of the fetchers with a browser. */
export type FetchQueue = "fetch" | "browser";

/** Of `frontier`. Not a parameter, so that a plan can count on it. */
export function isFor(queue: FetchQueue): Query<boolean> {
  return sql`browser = ${literal(queue === "browser")}`;
}

/** Of `domains`: when the sweep next wakes it in that queue. */
export function wakeAt(queue: FetchQueue): Query<Date | null> {
  return identifier(queue === "browser" ? "browser_wake_at" : "wake_at");
}
