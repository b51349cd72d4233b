import type { Provenance } from "../../model/exported-record.ts";
import { spool } from "../../net/spool.ts";
import { UsageError } from "../../util/errors.ts";
import { toBytes } from "./bytes.ts";

// With Creel's own columns, this still fits a spreadsheet.
const MAX_FIELDS = 16_000;
const NEWLINE = 10;

/** The narrowest type that holds all of a field's values. `json` is for nested and for mixed ones. */
export type FieldType = "null" | "boolean" | "integer" | "double" | "string" | "json";

/** In the order in which they were first seen. */
export type Fields = Map<string, FieldType>;
export type FieldsByKind = Map<string, Fields>;

/** A record, or a change of one. */
export interface Exportable {
  kind: string;
  provenance?: Provenance | null;
  data?: object | null;
  before?: object | null;
  after?: object | null;
}

export interface Survey<Row> extends AsyncDisposable {
  fields: FieldsByKind;
  /** Some record's provenance has a `usage`. */
  hasUsage: boolean;
  /** The same records again. */
  records: AsyncIterable<Row>;
}

/** Reads all the records to learn their fields, and keeps them meanwhile in a file with no name. */
export async function surveyFields<Row extends Exportable>(records: AsyncIterable<Row>): Promise<Survey<Row>> {
  const fields: FieldsByKind = new Map();
  const names = new Set<string>();
  let hasUsage = false;
  async function* lines() {
    for await (const record of records) {
      const ofKind: Fields = fields.get(record.kind) ?? new Map();
      fields.set(record.kind, ofKind);
      hasUsage ||= record.provenance?.usage !== undefined;
      for (const values of record.data ? [record.data] : [record.before, record.after]) {
        for (const [name, value] of Object.entries(values ?? {})) {
          widen(ofKind, name, typeOf(value));
          names.add(name);
        }
      }
      if (names.size > MAX_FIELDS) throw tooManyFields("The records have", MAX_FIELDS);
      yield `${JSON.stringify(record)}\n`;
    }
  }
  const file = await spool(toBytes(lines()));
  return { fields, hasUsage, records: parseLines(file.open), [Symbol.asyncDispose]: file.discard };
}

export function fieldsOfAllKinds(fieldsByKind: FieldsByKind): Fields {
  const all: Fields = new Map();
  for (const fields of fieldsByKind.values()) {
    for (const [name, type] of fields) widen(all, name, type);
  }
  return all;
}

export function tooManyFields(subject: string, limit: number): UsageError {
  return new UsageError(
    `${subject} more than ${limit} different fields, which is too many columns for this format. ` +
      "Use --format jsonl, or nest the fields whose names vary under one field.",
  );
}

function typeOf(value: unknown): FieldType {
  if (value === null || value === undefined) return "null";
  if (typeof value === "number") return Number.isSafeInteger(value) ? "integer" : "double";
  if (typeof value === "boolean") return "boolean";
  return typeof value === "string" ? "string" : "json";
}

/** The narrowest type that holds the values of both. */
export function commonType(one: FieldType, other: FieldType): FieldType {
  if (one === "null" || one === other) return other;
  if (other === "null") return one;
  return isNumber(one) && isNumber(other) ? "double" : "json";
}

function widen(fields: Fields, name: string, type: FieldType): void {
  fields.set(name, commonType(fields.get(name) ?? "null", type));
}

function isNumber(type: FieldType): boolean {
  return type === "integer" || type === "double";
}

async function* parseLines<Row>(open: () => AsyncIterable<Buffer>): AsyncGenerator<Row> {
  let unfinished: Buffer[] = [];
  for await (const chunk of open()) {
    const end = chunk.lastIndexOf(NEWLINE);
    if (end >= 0) {
      const text = Buffer.concat([...unfinished, chunk.subarray(0, end)]).toString();
      unfinished = [];
      for (const line of text.split("\n")) yield JSON.parse(line);
    }
    unfinished.push(chunk.subarray(end + 1));
  }
}
