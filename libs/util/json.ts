export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [field: string]: Json };

const MAX_DEPTH = 100;
const MAY_BE_REFUSED = /[\0\ud800-\udfff]/;

/** Replaces what Postgres refuses, NUL and lone surrogates, with U+FFFD. */
export function storableText(text: string): string {
  return MAY_BE_REFUSED.test(text) ? text.toWellFormed().replaceAll("\0", "\ufffd") : text;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The one way in which a user's value becomes stored JSON. Throws, naming `path`, for a value with no JSON form. */
export function toJson(value: unknown, path: string, depth = 0): Json {
  switch (typeof value) {
    case "string":
      return storableText(value);
    case "number":
      return Number.isFinite(value) ? value : null;
    case "boolean":
      return value;
    case "bigint":
      return value.toString();
    case "undefined":
      return null;
    case "object":
      return value === null ? null : objectToJson(value, path, depth);
    default:
      throw new TypeError(`${path} is a ${typeof value}, which cannot be stored`);
  }
}

function objectToJson(value: object, path: string, depth: number): Json {
  if (depth >= MAX_DEPTH) {
    throw new TypeError(`${path.slice(0, 80)}… contains itself, or is nested more than ${MAX_DEPTH} levels deep`);
  }
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (value instanceof Promise) throw new TypeError(`${path} is a promise: await it first`);
  if ("toJSON" in value && typeof value.toJSON === "function") return toJson(value.toJSON(), path, depth + 1);
  if (Array.isArray(value) || value instanceof Set) {
    const items: Json[] = [];
    for (const item of value) items.push(toJson(item, `${path}[${items.length}]`, depth + 1));
    return items;
  }
  const fields: JsonObject = {};
  for (const [given, item] of value instanceof Map ? value : Object.entries(value)) {
    if (item === undefined) continue;
    const name = storableText(String(given));
    const json = toJson(item, `${path}.${name}`, depth + 1);
    // Assigning to this name would set the prototype.
    if (name === "__proto__")
      Object.defineProperty(fields, name, { value: json, enumerable: true, writable: true, configurable: true });
    else fields[name] = json;
  }
  return fields;
}

/** The same text for equal values, whatever the order of their fields. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isPlainObject(value)) return JSON.stringify(value ?? null);
  let fields = "";
  for (const name of Object.keys(value).sort()) {
    if (value[name] !== undefined) fields += `${fields && ","}${JSON.stringify(name)}:${canonicalJson(value[name])}`;
  }
  return `{${fields}}`;
}
