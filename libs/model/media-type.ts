import { parseContentType } from "../util/text/content-type.ts";

export function mediaTypeOf(headers: Record<string, string>): string {
  return parseContentType(headers["content-type"]).essence;
}

/** HTML, XML, JSON and text are always read, as is a response that names no type. `accept` may hold wildcards. */
export function isAccepted(type: string, accept: readonly string[] = []): boolean {
  if (type === "" || /^text\/|^application\/(.*\+)?(xml|json|x-ndjson|jsonl)$/.test(type)) return true;
  return accept.some((wanted) => [type, "*/*", type.replace(/\/.*/, "/*")].includes(wanted));
}
