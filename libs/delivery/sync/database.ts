import type { ColumnType } from "../export/columns.ts";

export interface TableColumn {
  name: string;
  type: ColumnType;
}

export interface FoundTable {
  columns: string[];
  /** The names of its constraints, which is how a sync knows the tables that it has made. */
  marks: string[];
}

/** What the layout of tables depends on. */
export interface Naming {
  maxColumns: number;
  maxNameBytes: number;
  /** In lower case. */
  reservedColumns: readonly string[];
}

/** One connection to a database that is synced. All its work happens in the transaction that `begin` opens. */
export interface Database extends AsyncDisposable {
  readonly naming: Naming;
  readonly types: Record<ColumnType, string>;
  /** Waits until no other sync is writing there. */
  begin(onWait: () => void): Promise<void>;
  commit(): Promise<void>;
  /** A table's name, as a statement needs it. */
  table(name: string): string;
  /** Parameters are written `$1`, and are numbered in the order in which they first appear. */
  query<Row>(sql: string, values?: string[]): Promise<Row[]>;
  /** Finds anything that has the name, a view too. */
  find(name: string): Promise<FoundTable | undefined>;
  /** Gives a column another type, and leaves it empty. */
  retype(table: string, column: TableColumn): Promise<void>;
  /** Adds the rows, or updates those whose `id` is there. Each has a value for each column. */
  upsert(table: { name: string; mark: string }, columns: TableColumn[], rows: unknown[][]): Promise<void>;
  /** A query for the texts in a JSON array that is the parameter `$1`, as `value`. */
  readonly listed: string;
}
