/** Joins parts: those that one page emits for a key, and at a run's end those of all its pages. */
import type { EmittedRecord, MergedRecord, PartsOfRecord } from "../../model/results.ts";
import { joinValues } from "../../policy/merge/join-values.ts";
import { digest } from "../../util/digest.ts";
import { canonicalJson, type Json, type JsonObject, storableText, toJson } from "../../util/json.ts";
import { keyFieldsOf, toWhole } from "./emit.ts";
import type { LoadedSource } from "./loaded-source.ts";
import { withTypesRestored } from "./parts.ts";
import { describeUserError } from "./user-error.ts";

function join(source: LoadedSource, kind: string, parts: readonly string[]): { joined: Json; hasConflict: boolean } {
  let hasConflict = false;
  const values = parts.map((part): JsonObject => JSON.parse(part));
  // Parts that spell their key in two ways are not in conflict.
  for (const field of keyFieldsOf(source, kind, values[0] ?? {}))
    for (const later of values.slice(1)) delete later[field];
  const joined = joinValues(values, () => {
    hasConflict = true;
  });
  return { joined, hasConflict };
}

/** `first` with the parts that its page went on to emit for the same key. */
export function joinOnPage(
  source: LoadedSource,
  first: EmittedRecord,
  parts: string[],
): { record: EmittedRecord; hasConflict: boolean } {
  const { joined, hasConflict } = join(source, first.kind, parts);
  const data = JSON.stringify(toJson(withTypesRestored(joined), "data"));
  const version = digest(canonicalJson(joined));
  return { record: { ...first, data, version, part: JSON.stringify(joined) }, hasConflict };
}

export function mergeParts(source: LoadedSource, { kind, id, parts }: PartsOfRecord): MergedRecord {
  const { joined, hasConflict } = join(source, kind, parts);
  try {
    return { ...toWhole(source, kind, id, withTypesRestored(joined)), hasConflict };
  } catch (error) {
    return { kind, reason: storableText(`${kind}: its schema threw: ${describeUserError(error)}`), data: null };
  }
}
