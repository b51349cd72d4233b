/** How the parts of a record become one. */
import type { Json } from "../../util/json.ts";

/**
 * Lists are joined in the order given, and objects field by field. Of other values the first that is not empty stands,
 * and `onConflict` hears if another differs.
 */
export function joinValues(values: readonly Json[], onConflict: () => void): Json {
  const filled = values.filter((value) => value !== null && value !== "");
  const [first] = filled;
  if (first === undefined) return values.includes("") ? "" : null;
  if (filled.length === 1) return first;
  if (typeof first !== "object") {
    if (filled.some((value) => value !== first)) onConflict();
    return first;
  }
  const alike = filled.filter((value) => typeof value === "object" && Array.isArray(value) === Array.isArray(first));
  if (alike.length < filled.length) onConflict();
  if (Array.isArray(first)) return alike.flat() as Json;
  const fields = new Map<string, Json[]>();
  for (const [name, value] of alike.flatMap((object) => Object.entries(object as object))) {
    if (!fields.has(name)) fields.set(name, []);
    fields.get(name)?.push(value);
  }
  return Object.fromEntries(Array.from(fields, ([name, ofField]) => [name, joinValues(ofField, onConflict)]));
}
