/** The checks that compare a kind's records with the last release's. Each gives a result only where it fails. */
import type { CheckResult } from "../../model/results.ts";
import { canonicalJson, isPlainObject, type Json, type JsonObject } from "../../util/json.ts";

/** Fewer records than this say nothing about what is usual. */
export const COMPARED_FROM = 20;
export const EXAMPLES = 3;

const EXAMPLE_LENGTH = 60;
const NESTED_LEVELS = 3;
const FEWEST_NUMBERS = 10;
/** A tenth of a price may have been rounded to the cent. */
const TENFOLD = 9.9;

/** A record's values, by their paths with dots. */
export type Fields = Map<string, Json>;

export interface Compared {
  id: string;
  before: Fields | null;
  after: Fields;
}

export interface Samples {
  kind: string;
  /** Of the run's records, each with its released version. */
  now: Compared[];
  released: Fields[];
  /** The source's code has changed, so a field that no record has any more was dropped on purpose. */
  hasNewCode: boolean;
}

export function fieldsOf(
  data: JsonObject,
  leftOut: readonly string[],
  prefix = "",
  fields: Fields = new Map(),
): Fields {
  for (const [name, value] of Object.entries(data)) {
    const path = prefix + name;
    if (leftOut.includes(path)) continue;
    if (isPlainObject(value) && path.split(".").length < NESTED_LEVELS) fieldsOf(value, leftOut, `${path}.`, fields);
    else fields.set(path, value);
  }
  return fields;
}

export function isFilled(value: Json | undefined): boolean {
  return value !== undefined && value !== null && value !== "" && !(Array.isArray(value) && value.length === 0);
}

export function shown(value: Json | undefined): string {
  const text = canonicalJson(value);
  return text.length > EXAMPLE_LENGTH ? `${text.slice(0, EXAMPLE_LENGTH).toWellFormed()}…` : text;
}

function examplesOf(records: Compared[], field: string): string[] {
  return records
    .slice(0, EXAMPLES)
    .map(
      ({ id, before, after }) => `${id}: ${before ? `${shown(before.get(field))} → ` : ""}${shown(after.get(field))}`,
    );
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

function emptied({ kind, now, released, hasNewCode }: Samples, field: string): CheckResult | null {
  const empty = now.filter(({ after }) => !isFilled(after.get(field)));
  const was = released.filter((fields) => isFilled(fields.get(field))).length / released.length;
  const is = 1 - empty.length / now.length;
  // A field that a minority had, such as a sale price, may rightly vanish.
  if (!((was >= 0.8 && is < 0.5) || (was > 0.5 && is < 0.1))) return null;
  const [top = field] = field.split(".");
  if (hasNewCode && now.every(({ after }) => !after.has(field) && after.get(top) !== null)) return null;
  const witnesses = empty.filter(({ before }) => !before || isFilled(before.get(field)));
  return {
    name: `${kind}.drift.${field}`,
    passed: false,
    detail: `"${field}" had a value in ${percent(was)} of the released ${kind} records, and now has one in ${percent(is)}`,
    examples: examplesOf(witnesses, field),
  };
}

function movedTenfold({ kind, now }: Samples, field: string): CheckResult | null {
  const ratios = now.flatMap((record) => {
    const [before, after] = [record.before?.get(field), record.after.get(field)];
    return typeof before === "number" && typeof after === "number" && before !== 0
      ? { record, ratio: Math.abs(after / before) }
      : [];
  });
  const moved = ratios.filter(({ ratio }) => ratio >= TENFOLD || ratio <= 1 / TENFOLD).map(({ record }) => record);
  if (ratios.length < FEWEST_NUMBERS || moved.length * 2 <= ratios.length) return null;
  return {
    name: `${kind}.drift.${field}`,
    passed: false,
    detail: `"${field}" has moved by a factor of ten or more in ${percent(moved.length / ratios.length)} of the ${kind} records`,
    examples: examplesOf(moved, field),
  };
}

export function fieldDrift(samples: Samples): CheckResult[] {
  if (samples.now.length < COMPARED_FROM || samples.released.length < COMPARED_FROM) return [];
  const fields = new Set(samples.released.flatMap((one) => [...one.keys()]));
  return [...fields].flatMap((field) => emptied(samples, field) ?? movedTenfold(samples, field) ?? []);
}
