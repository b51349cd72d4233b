/**
 * The words in which tables are described. The product imports only the types that follow from a description, and
 * `tables.test.ts` holds the description to the migrated database.
 */

import type { ColumnType } from "kysely";

/** `Read` is what the driver gives, `Write` what it takes, and `Omitted` is `undefined` where an insert may leave it out. */
export class Column<Read, Write = Read, Omitted = never> {
  declare readonly typed: ColumnType<Read, Write | Omitted, Write>;

  constructor(
    /** As Postgres's `pg_type` names it, with `[]` after an array's. */
    readonly type: string,
    readonly isNullable = false,
    readonly hasDefault = false,
  ) {}

  get nullable(): Column<Read | null, Write | null, undefined> {
    return new Column(this.type, true, this.hasDefault);
  }

  /** It has a default, or is an identity. */
  get defaulted(): Column<Read, Write, undefined> {
    return new Column(this.type, this.isNullable, true);
  }

  get array(): Column<Read[], readonly Write[]> {
    return new Column(`${this.type}[]`);
  }
}

export const boolean = new Column<boolean>("bool");
export const integer = new Column<number>("int4");
export const bigint = new Column<number>("int8");
export const float8 = new Column<number>("float8");
export const text = new Column<string>("text");
/** Read as 32 hex digits, with no dashes. */
export const uuid = new Column<string>("uuid");
export const bytea = new Column<Buffer, Uint8Array>("bytea");
export const timestamptz = new Column<Date>("timestamptz");
export const tsvector = new Column<string>("tsvector");

export const oneOf = <Word extends string>() => new Column<Word>("text");
/** Written as text, since the driver would take a JSON array for one of Postgres's own. */
export const json = <Value>() => new Column<Value, string>("json");
export const jsonb = <Value>() => new Column<Value, string>("jsonb");

/** Described tables, as kysely wants them. */
export type Typed<Described extends Record<string, Record<string, { typed: unknown }>>> = {
  [Table in keyof Described]: { [Name in keyof Described[Table]]: Described[Table][Name]["typed"] };
};
