import type { Ledger } from "../db/ledger.ts";
import { db, join, literal, sql } from "../db/sql.ts";
import { nameOf, type Table } from "./catalogue.ts";

/** A row as Postgres writes it as text, which loses nothing. Or, with no table, the name of a segment that is in use. */
export interface SnapshotLine {
  table: number | null;
  text: string;
}

/**
 * Table by table, and then the segments. It is one statement, and so of one moment. Its result is set aside at once, so
 * however slowly it is read, it holds up neither vacuum nor the embedded ledger's one connection.
 */
export function streamSnapshot(ledger: Ledger, tables: Table[]): AsyncIterable<SnapshotLine[]> {
  const rows = tables.map(
    (table, index) => sql`select ${literal(index)} as "table", (t.*)::text as text from ${nameOf(table)} t`,
  );
  const segments = sql`select null, name from segments where marked_at is null`;
  const lines = sql<SnapshotLine>`(${join([...rows, segments], " union all ")})`;
  return ledger.stream(db.selectFrom(lines.as("lines")).selectAll());
}
