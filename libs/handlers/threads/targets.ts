import { UsageError } from "../../util/errors.ts";
import { isPlainObject } from "../../util/json.ts";

/** A target as a user wrote it, taken apart. `options` is null where it was only a URL. */
export function splitTarget(target: unknown): { url: string; options: object | null } {
  if (typeof target === "string" || target instanceof URL) return { url: String(target), options: null };
  if (isPlainObject(target) && (typeof target.url === "string" || target.url instanceof URL)) {
    const { url, ...options } = target;
    return { url: String(url), options };
  }
  const found =
    target instanceof Promise
      ? "a promise: await it first"
      : `a value of type ${target === null ? "null" : typeof target}`;
  throw new UsageError(`expected a URL, or an object with a "url", and got ${found}`);
}

/** A target's own options go before those that `follow` got for all, header by header. */
export function withShared(own: { headers?: unknown } | null, shared: { headers?: unknown } = {}): object {
  const headers = isPlainObject(own?.headers) && isPlainObject(shared.headers) && { ...shared.headers, ...own.headers };
  return { ...shared, ...own, ...(headers && { headers }) };
}

export function isMany(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

export function isStream(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
