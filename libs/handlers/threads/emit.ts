import { recordKey } from "../../model/identity.ts";
import type { EmittedRecord, MergedRecord, Rejection } from "../../model/results.ts";
import { digest } from "../../util/digest.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { canonicalJson, isPlainObject, type Json, type JsonObject, storableText, toJson } from "../../util/json.ts";
import { isNearMiss } from "../../util/near-miss.ts";
import { describeIssues } from "../../util/validate.ts";
import { NAME_PATTERN } from "../source/definition.ts";
import { declaredFields } from "../source/params.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { withTypesMarked } from "./parts.ts";
import { strippedFields } from "./stripped-fields.ts";

const MAX_RECORD_LENGTH = 32 * 1024 * 1024;
const MAX_REJECTED_LENGTH = 16 * 1024;

interface Accepted {
  record: EmittedRecord;
  /** The fields that the kind's schema left out. */
  stripped: string[];
}

class Rejected extends Error {}

/** All that is wrong with it is that fields are missing. */
class Incomplete extends Rejected {}

function isMissing(value: Json | undefined): boolean {
  return value === undefined || value === null || value === "";
}

function spellId(value: Json): string {
  return typeof value === "string" ? value : canonicalJson(value);
}

function idOf(key: Kind["key"], value: unknown, data: JsonObject): string {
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

type Kind = LoadedSource["records"][string];

function kindOf({ records }: LoadedSource, kind: string): Kind | undefined {
  return Object.hasOwn(records, kind) ? records[kind] : undefined;
}

function recordOf({ name }: LoadedSource, kind: string, id: string, data: JsonObject): EmittedRecord {
  const json = JSON.stringify(data);
  if (json.length > MAX_RECORD_LENGTH) throw new Rejected("its JSON is past the limit of 32 MiB for a record");
  return { record: recordKey(name, kind, id), version: digest(canonicalJson(data)), kind, id, data: json };
}

function isAbsent(value: unknown, path: PropertyKey[]): boolean {
  return path.reduce<unknown>((within, step) => Object(within)[step], value) === undefined;
}

/** A merged record has its `id` from its parts. */
function accept(source: LoadedSource, kind: string, emitted: unknown, id?: string): Accepted {
  const declared = kindOf(source, kind);
  if (!declared) refuseMisspelling(source, kind);
  const parsed = declared?.schema?.safeParse(emitted);
  if (parsed && !parsed.success) {
    const { issues } = parsed.error;
    const Fault = issues.every(({ path }) => isAbsent(emitted, path)) ? Incomplete : Rejected;
    throw new Fault(describeIssues(issues.slice(0, 10)));
  }
  const value = parsed ? parsed.data : emitted;
  const data = storable(value);
  return {
    record: recordOf(source, kind, id ?? idOf(declared?.key, value, data), data),
    stripped: declared?.schema ? strippedFields(declared.schema, emitted, value) : [],
  };
}

/** None where the key is a function, or the data has neither an id nor a URL. */
export function keyFieldsOf(source: LoadedSource, kind: string, data: JsonObject): string[] {
  const key = kindOf(source, kind)?.key ?? ["id", "url"].find((field) => !isMissing(data[field])) ?? [];
  return typeof key === "function" ? [] : [key].flat();
}

/** The fields of its key as the schema will have them, so that parts meet which spell one key in two ways. */
function withKeyParsed({ schema }: Kind, keyFields: string[], emitted: object): object {
  const fields = schema && declaredFields(schema);
  const parsed = keyFields.flatMap((name) => {
    const value: unknown = Reflect.get(emitted, name);
    const result = value === undefined || value === null ? undefined : fields?.[name]?.safeParse(value);
    return result?.success ? [[name, result.data]] : [];
  });
  return parsed.length > 0 ? { ...emitted, ...Object.fromEntries(parsed) } : emitted;
}

/** Only its key is checked. The schema is for the whole. */
function acceptPart(source: LoadedSource, kind: string, declared: Kind, emitted: unknown): Accepted {
  const data = storable(emitted);
  const keyFields = keyFieldsOf(source, kind, data);
  const keyed = withKeyParsed(declared, keyFields, emitted as object);
  if (declared.key === undefined && keyFields.length === 0)
    throw new Rejected('a part needs a key to be merged by: give it an id or a url, or set the kind\'s "key"');
  const record = recordOf(source, kind, idOf(declared.key, keyed, storable(keyed)), data);
  return { record: { ...record, part: JSON.stringify(withTypesMarked(emitted, data)) }, stripped: [] };
}

function keptCopy(emitted: unknown): string | null {
  try {
    const json = JSON.stringify(toJson(emitted, "data"));
    return json.length <= MAX_REJECTED_LENGTH ? json : null;
  } catch {
    return null;
  }
}

function rejectionOf(error: unknown, kind: string, emitted: unknown): Rejection {
  if (!(error instanceof Rejected)) throw error;
  return { kind, reason: storableText(`${kind}: ${error.message}`), data: keptCopy(emitted) };
}

export function toRecord(source: LoadedSource, kind: unknown, emitted: unknown): Accepted | Rejection {
  if (typeof kind !== "string" || !NAME_PATTERN.test(kind)) {
    throw new UsageError(
      'emit takes a kind and then the data, as in emit("product", { name }). A kind has letters, digits, ".", "_" and "-"',
    );
  }
  const declared = kindOf(source, kind);
  try {
    return declared?.merge ? acceptPart(source, kind, declared, emitted) : accept(source, kind, emitted);
  } catch (error) {
    return rejectionOf(error, kind, emitted);
  }
}

export function toWhole(source: LoadedSource, kind: string, id: string, joined: unknown): MergedRecord {
  try {
    return accept(source, kind, joined, id);
  } catch (error) {
    return { ...rejectionOf(error, kind, joined), isIncomplete: error instanceof Incomplete };
  }
}
