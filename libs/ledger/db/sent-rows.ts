/** Many rows as parameters: an array for each column, in Postgres's binary format, which it reads at a third of JSON's cost. */

import type { AliasedRawBuilder, SelectType } from "kysely";
import type { Column } from "../schema/columns.ts";
import { join, raw, snakeCase, sql } from "./sql.ts";
import { derive, type Fillable } from "./statement-template.ts";

const POSTGRES_EPOCH_MS = Date.UTC(2000, 0, 1);
const HEADER_BYTES = 20;
const LENGTH_BYTES = 4;

interface Encoding {
  /** Of the type, in `pg_type`. */
  oid: number;
  mostBytes(value: never): number;
  /** Gives how many bytes it wrote. */
  write(target: Buffer, value: never, at: number): number;
}

const UTF8 = {
  mostBytes: (value: string) => 3 * value.length,
  write: (target: Buffer, value: string, at: number) => target.write(value, at),
};

/** By type. A `bytea` is given in hex, a `timestamptz` as an ISO time, and `json` as its text. */
const ENCODINGS: Record<string, Encoding> = {
  bool: {
    oid: 16,
    mostBytes: () => 1,
    write: (target, value: boolean, at) => target.writeUInt8(Number(value), at) - at,
  },
  int4: { oid: 23, mostBytes: () => 4, write: (target, value: number, at) => target.writeInt32BE(value, at) - at },
  int8: {
    oid: 20,
    mostBytes: () => 8,
    write: (target, value: number, at) => target.writeBigInt64BE(BigInt(value), at) - at,
  },
  float8: { oid: 701, mostBytes: () => 8, write: (target, value: number, at) => target.writeDoubleBE(value, at) - at },
  text: { oid: 25, ...UTF8 },
  json: { oid: 114, ...UTF8 },
  bytea: {
    oid: 17,
    mostBytes: (value: string) => value.length / 2,
    write: (target, value: string, at) => target.write(value, at, "hex"),
  },
  uuid: {
    oid: 2950,
    mostBytes: () => 16,
    write: (target, value: string, at) => target.write(value.replaceAll("-", ""), at, 16, "hex"),
  },
  timestamptz: {
    oid: 1184,
    mostBytes: () => 8,
    write: (target, value: string, at) =>
      target.writeBigInt64BE(BigInt(Date.parse(value) - POSTGRES_EPOCH_MS) * 1000n, at) - at,
  },
};

function binaryArray(
  { oid, mostBytes, write }: Encoding,
  rows: readonly Record<string, unknown>[],
  name: string,
): Buffer {
  let size = HEADER_BYTES + LENGTH_BYTES * rows.length;
  for (const { [name]: value } of rows) if (value !== undefined && value !== null) size += mostBytes(value as never);
  const array = Buffer.allocUnsafe(size);
  let at = 0;
  // Dimensions, whether any is null, the type, the number of values and the first index.
  for (const field of [1, 1, oid, rows.length, 1]) at = array.writeInt32BE(field, at);
  for (const { [name]: value } of rows) {
    const length = value === undefined || value === null ? -1 : write(array, value as never, at + LENGTH_BYTES);
    at = array.writeInt32BE(length, at) + Math.max(length, 0);
  }
  return array.subarray(0, at);
}

type Columns = Record<string, Pick<Column<unknown, unknown, unknown>, "type" | "typed">>;

export type SentRow<Described extends Columns> = { [Name in keyof Described]?: unknown };

export type SentRows<Described extends Columns> = AliasedRawBuilder<
  { [Name in keyof Described]: SelectType<Described[Name]["typed"]> },
  "given"
>;

/**
 * A table named `given`, in which what a row lacks is null. The planner cannot see the arrays, so it keeps one plan for
 * all batches, expects ten rows, and joins them to a table by its key.
 */
export function sentRows<Described extends Columns>(
  rows: Fillable<readonly SentRow<NoInfer<Described>>[]>,
  columns: Described,
): SentRows<Described> {
  const names = Object.keys(columns).map((name) => `"${snakeCase(name)}"`);
  const arrays = Object.entries(columns).map(([name, { type }]) => {
    const encoding = ENCODINGS[type];
    if (!encoding) throw new Error(`A column of type ${type} cannot be sent in rows`);
    return sql`${derive(rows, (all) => binaryArray(encoding, all, name))}::${raw(`${type}[]`)}`;
  });
  const unnested = raw(names.map((name) => `unnest(${name}) as ${name}`).join(", "));
  const table = sql`(select ${unnested} from (select ${join(arrays)} offset 0) as sent (${raw(names.join(", "))}))`;
  return table.as("given") as SentRows<Described>;
}
