import { fieldOf } from "../../model/change.ts";
import type { ExportedRecord, Provenance } from "../../model/exported-record.ts";
import type { Pieces } from "./bytes.ts";
import type { Fields, FieldType } from "./fields.ts";

export type ColumnType = Exclude<FieldType, "null"> | "timestamp";

export interface Column<Row = ExportedRecord> {
  name: string;
  type: ColumnType;
  /** Null where the record has no value. */
  valueIn(row: Row): unknown;
}

export const SQLITE_TYPES: Record<ColumnType, string> = {
  boolean: "BOOLEAN",
  integer: "INTEGER",
  double: "REAL",
  string: "TEXT",
  timestamp: "TEXT",
  json: "TEXT",
};

/** A name, for SQL. */
export function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Gives equal text for names that a format cannot tell apart. */
export type Fold = (name: string) => string;

/** Writes rows as one table, whose columns follow from the names that the format can tell apart. */
export type TableWriter = <Row>(rows: AsyncIterable<Row>, columnsOf: (fold: Fold) => Column<Row>[]) => Pieces;

export const ignoringCase: Fold = (name) => name.toLowerCase();

export const KEY_COLUMNS: Column[] = [
  { name: "kind", type: "string", valueIn: (record) => record.kind },
  { name: "id", type: "string", valueIn: (record) => record.id },
];

const PROVENANCE_COLUMNS: Column[] = [
  provenanceColumn("source"),
  provenanceColumn("run"),
  provenanceColumn("url"),
  provenanceColumn("status", "integer"),
  provenanceColumn("fetchedAt", "timestamp"),
  provenanceColumn("sha256"),
  provenanceColumn("engine"),
  provenanceColumn("parserVersion"),
  provenanceColumn("creelVersion"),
  licenseColumn("license", "name"),
  licenseColumn("licenseUrl", "url"),
  licenseColumn("licenseAttribution", "attribution"),
];

const USAGE_COLUMN: Column = {
  name: "provenance_usage",
  type: "json",
  valueIn: ({ provenance }) => provenance.usage ?? null,
};

export function provenanceColumns(hasUsage: boolean): Column[] {
  return hasUsage ? [...PROVENANCE_COLUMNS, USAGE_COLUMN] : PROVENANCE_COLUMNS;
}

export function fieldColumn(field: string, name: string, type: FieldType): Column {
  return { name, type: type === "null" ? "string" : type, valueIn: ({ data }) => fieldOf(data, field) ?? null };
}

/** `kind`, `id`, the data's fields, then the provenance. A field whose name is taken becomes `data_NAME`. */
export function columnsFor(fields: Fields, fold: Fold, hasUsage: boolean): Column[] {
  const provenance = provenanceColumns(hasUsage);
  const reserved = new Set(["", ...[...KEY_COLUMNS, ...provenance].map(({ name }) => fold(name))]);
  const names = distinctNames([...fields.keys()], "data_", fold, (folded) => reserved.has(folded));
  const dataColumns = [...fields].map(([field, type]) => fieldColumn(field, names.get(field) ?? field, type));
  return [...KEY_COLUMNS, ...dataColumns, ...provenance];
}

/**
 * A new name for each of `wanted` that cannot have its own: the prefix before it, and if need be a number after. `fit`
 * shortens a name that is too long.
 */
export function distinctNames(
  wanted: string[],
  prefix: string,
  fold: Fold,
  isReserved: (folded: string) => boolean,
  fit = (name: string): string => name,
): Map<string, string> {
  const taken = new Set<string>();
  function claim(name: string): boolean {
    const folded = fold(fit(name));
    if (taken.has(folded) || isReserved(folded)) return false;
    taken.add(folded);
    return true;
  }
  const renamed = new Map(wanted.filter((name) => fit(name) !== name).map((name) => [name, fit(name)]));
  for (const name of wanted.filter((name) => !claim(name))) {
    let candidate = prefix + name;
    for (let number = 2; !claim(candidate); number++) candidate = `${prefix}${name}_${number}`;
    renamed.set(name, fit(candidate));
  }
  return renamed;
}

function provenanceColumn(field: keyof Provenance, type: ColumnType = "string"): Column {
  return { name: `provenance_${field}`, type, valueIn: ({ provenance }) => provenance[field] };
}

function licenseColumn(name: string, field: "name" | "url" | "attribution"): Column {
  return {
    name: `provenance_${name}`,
    type: "string",
    valueIn: ({ provenance }) => provenance.license?.[field] ?? null,
  };
}
