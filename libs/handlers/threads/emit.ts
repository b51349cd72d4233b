import { recordKey } from "../../model/identity.ts";
import type { EmittedRecord, Rejection } from "../../model/results.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { canonicalJson, isPlainObject, type Json, type JsonObject, storableText, toJson } from "../../util/json.ts";
import { isNearMiss } from "../../util/near-miss.ts";
import { describeIssues } from "../../util/validate.ts";
import { NAME_PATTERN } from "../source/definition.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { strippedFields } from "./stripped-fields.ts";

const MAX_RECORD_LENGTH = 32 * 1024 * 1024;
const MAX_REJECTED_LENGTH = 16 * 1024;

interface Accepted {
  record: EmittedRecord;
  /** The fields that the kind's schema left out. */
  stripped: string[];
}

class Rejected extends Error {}

function isMissing(value: Json | undefined): boolean {
  return value === undefined || value === null || value === "";
}

function spellId(value: Json): string {
  return typeof value === "string" ? value : canonicalJson(value);
}

function idOf(key: LoadedSource["records"][string]["key"], value: unknown, data: JsonObject): string {
  if (typeof key === "function") {
    const id = toJson(key(value), "the key");
    if (isMissing(id)) throw new Rejected("its key function gave no value");
    return spellId(id);
  }
  if (key === undefined) {
    const id = [data.id, data.url].find((field) => !isMissing(field));
    return id === undefined ? digest(canonicalJson(data)) : spellId(id);
  }
  const missing = [key].flat().find((field) => isMissing(data[field]));
  if (missing) throw new Rejected(`${missing}: the key field has no value`);
  return spellId(typeof key === "string" ? (data[key] ?? null) : key.map((field) => data[field] ?? null));
}

function storable(value: unknown): JsonObject {
  let data: Json;
  try {
    data = toJson(value, "data");
  } catch (error) {
    throw new Rejected(messageOf(error));
  }
  if (!isPlainObject(data))
    throw new Rejected(`a record is an object, and this is ${JSON.stringify(data).slice(0, 60)}`);
  return data;
}

function refuseMisspelling({ records }: LoadedSource, kind: string): void {
  const meant = kind === "file" ? undefined : Object.keys(records).find((declared) => isNearMiss(kind, declared));
  if (meant) {
    throw new Rejected(
      `this kind is not declared. Did you mean "${meant}"? If not, add "${kind}" to the source's records`,
    );
  }
}

function accept(source: LoadedSource, kind: string, emitted: unknown): Accepted {
  const declared = Object.hasOwn(source.records, kind) ? source.records[kind] : undefined;
  if (!declared) refuseMisspelling(source, kind);
  const parsed = declared?.schema?.safeParse(emitted);
  if (parsed && !parsed.success) throw new Rejected(describeIssues(parsed.error.issues.slice(0, 10)));
  const value = parsed ? parsed.data : emitted;
  const data = storable(value);
  const json = JSON.stringify(data);
  if (json.length > MAX_RECORD_LENGTH) throw new Rejected("its JSON is past the limit of 32 MiB for a record");
  const id = idOf(declared?.key, value, data);
  return {
    record: { record: recordKey(source.name, kind, id), version: digest(canonicalJson(data)), kind, id, data: json },
    stripped: declared?.schema ? strippedFields(declared.schema, emitted, value) : [],
  };
}

function keptCopy(emitted: unknown): string | null {
  try {
    const json = JSON.stringify(toJson(emitted, "data"));
    return json.length <= MAX_REJECTED_LENGTH ? json : null;
  } catch {
    return null;
  }
}

export function toRecord(source: LoadedSource, kind: unknown, emitted: unknown): Accepted | Rejection {
  if (typeof kind !== "string" || !NAME_PATTERN.test(kind)) {
    throw new UsageError(
      'emit takes a kind and then the data, as in emit("product", { name }). A kind has letters, digits, ".", "_" and "-"',
    );
  }
  try {
    return accept(source, kind, emitted);
  } catch (error) {
    if (!(error instanceof Rejected)) throw error;
    return { kind, reason: storableText(`${kind}: ${error.message}`), data: keptCopy(emitted) };
  }
}
