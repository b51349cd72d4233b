/** A part waits as JSON for the others, and its kind's schema must then still get the dates and bigints that were emitted. */
import { isPlainObject, type Json } from "../../util/json.ts";

/** No stored text has a NUL, so no page can spell these. */
const DATE = "\0date ";
const BIGINT = "\0bigint ";

/** `stored` is what `emitted` is stored as. */
export function withTypesMarked(emitted: unknown, stored: Json): Json {
  if (emitted instanceof Date && stored !== null) return DATE + stored;
  if (typeof emitted === "bigint") return BIGINT + stored;
  if (Array.isArray(emitted) && Array.isArray(stored))
    return stored.map((item, index) => withTypesMarked(emitted[index], item));
  if (!isPlainObject(emitted) || !isPlainObject(stored)) return stored;
  return Object.fromEntries(Object.entries(stored).map(([name, item]) => [name, withTypesMarked(emitted[name], item)]));
}

export function withTypesRestored(marked: Json): unknown {
  if (Array.isArray(marked)) return marked.map(withTypesRestored);
  if (isPlainObject(marked))
    return Object.fromEntries(Object.entries(marked).map(([name, item]) => [name, withTypesRestored(item)]));
  if (typeof marked !== "string") return marked;
  if (marked.startsWith(DATE)) return new Date(marked.slice(DATE.length));
  return marked.startsWith(BIGINT) ? BigInt(marked.slice(BIGINT.length)) : marked;
}
