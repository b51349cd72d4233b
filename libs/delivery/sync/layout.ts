/** Which table and column each kind and field has. A name, once given, stays. */
import { digest } from "../../util/digest.ts";
import { UsageError } from "../../util/errors.ts";
import {
  type Column,
  distinctNames,
  fieldColumn,
  ignoringCase,
  KEY_COLUMNS,
  provenanceColumns,
} from "../export/columns.ts";
import { commonType, type Fields, type FieldType } from "../export/fields.ts";
import type { Naming } from "./database.ts";

export const STATE_TABLE = "creel_sync";

const DIGEST_LENGTH = 8;

export interface TableLayout {
  kind: string;
  name: string;
  mark: string;
  hasUsage: boolean;
  fields: { field: string; name: string; type: FieldType }[];
}

/** Postgres would cut a long name silently, and two names might then be one. */
function fitting({ maxNameBytes }: Naming): (name: string) => string {
  return (name) => {
    if (Buffer.byteLength(name) <= maxNameBytes) return name;
    const { read } = new TextEncoder().encodeInto(name, new Uint8Array(maxNameBytes - DIGEST_LENGTH - 1));
    return `${name.slice(0, read)}_${digest(name).slice(0, DIGEST_LENGTH)}`;
  };
}

/** The names of the tables for kinds that have none yet. */
export function nameTables(kinds: string[], prefix: string, known: TableLayout[], naming: Naming): Map<string, string> {
  const taken = new Set([STATE_TABLE, ...known.map(({ name }) => ignoringCase(name))]);
  const isReserved = (name: string): boolean => taken.has(name) || name.startsWith("sqlite_");
  const wanted = kinds.map((kind) => prefix + kind);
  const names = distinctNames(wanted, "kind_", ignoringCase, isReserved, fitting(naming));
  return new Map(kinds.map((kind) => [kind, names.get(prefix + kind) ?? prefix + kind]));
}

export function columnsOf({ fields, hasUsage }: TableLayout): Column[] {
  const own = fields.map(({ field, name, type }) => fieldColumn(field, name, type));
  return [...KEY_COLUMNS, ...own, ...provenanceColumns(hasUsage)];
}

/** Whether the table's columns can take these values as they are. New fields need no more than new columns. */
export function canHold(table: TableLayout, seen: Fields): boolean {
  return table.fields.every(({ field, type }) => {
    const wider = commonType(type, seen.get(field) ?? "null");
    return wider === type || (type === "null" && wider === "string");
  });
}

export interface Sighting {
  fields: Fields;
  hasUsage: boolean;
  /** They are the fields of all the kind's records, so values of an earlier type are gone. */
  isWhole: boolean;
}

/** The layout that takes what was seen. `present` names the table's columns, the user's own too. */
export function extend(table: TableLayout, seen: Sighting, present: string[], naming: Naming): TableLayout {
  const kept = table.fields.map((column) => {
    const type = seen.fields.get(column.field) ?? "null";
    const common = commonType(column.type, type);
    return { ...column, type: seen.isWhole && common === "json" && type !== "null" ? type : common };
  });
  const known = new Set(kept.map(({ field }) => field));
  const fresh = [...seen.fields].filter(([field]) => !known.has(field));
  const ours = columnsOf({ ...table, hasUsage: true }).map(({ name }) => name);
  if (ours.length + fresh.length > naming.maxColumns) {
    throw new UsageError(
      `The kind ${JSON.stringify(table.kind)} needs more than the ${naming.maxColumns} columns that a table can have there. Nest the fields whose names vary under one field.`,
    );
  }
  const taken = new Set(["", ...naming.reservedColumns, ...ours, ...present].map(ignoringCase));
  const wanted = fresh.map(([field]) => field);
  const names = distinctNames(wanted, "data_", ignoringCase, (name) => taken.has(name), fitting(naming));
  return {
    ...table,
    hasUsage: table.hasUsage || seen.hasUsage,
    fields: [...kept, ...fresh.map(([field, type]) => ({ field, name: names.get(field) ?? field, type }))],
  };
}
