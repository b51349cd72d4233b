import type { ExportedRecord, Provenance } from "../../model/exported-record.ts";
import type { Fields, FieldType } from "./fields.ts";

export type ColumnType = Exclude<FieldType, "null"> | "timestamp";

export interface Column {
  name: string;
  type: ColumnType;
  /** Null where the record has no value. */
  valueIn(record: ExportedRecord): unknown;
}

/** Gives equal text for names that a format cannot tell apart. */
export type Fold = (name: string) => string;

export const ignoringCase: Fold = (name) => name.toLowerCase();

const KEY_COLUMNS: Column[] = [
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

/** `kind`, `id`, the data's fields, then the provenance. A field whose name is taken becomes `data_NAME`. */
export function columnsFor(fields: Fields, fold: Fold, hasUsage: boolean): Column[] {
  const provenance = hasUsage ? [...PROVENANCE_COLUMNS, USAGE_COLUMN] : PROVENANCE_COLUMNS;
  const reserved = new Set(["", ...[...KEY_COLUMNS, ...provenance].map(({ name }) => fold(name))]);
  const names = distinctNames([...fields.keys()], "data_", fold, (folded) => reserved.has(folded));
  const dataColumns = [...fields].map(
    ([field, type]): Column => ({
      name: names.get(field) ?? field,
      type: type === "null" ? "string" : type,
      valueIn: ({ data }) => (Object.hasOwn(data, field) ? data[field] : null),
    }),
  );
  return [...KEY_COLUMNS, ...dataColumns, ...provenance];
}

/** A new name for each of `wanted` that cannot have its own: the prefix before it, and if need be a number after. */
export function distinctNames(
  wanted: string[],
  prefix: string,
  fold: Fold,
  isReserved: (folded: string) => boolean,
): Map<string, string> {
  const taken = new Set<string>();
  function claim(name: string): boolean {
    const folded = fold(name);
    if (taken.has(folded) || isReserved(folded)) return false;
    taken.add(folded);
    return true;
  }
  const renamed = new Map<string, string>();
  for (const name of wanted.filter((name) => !claim(name))) {
    let candidate = prefix + name;
    for (let number = 2; !claim(candidate); number++) candidate = `${prefix}${name}_${number}`;
    renamed.set(name, candidate);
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
