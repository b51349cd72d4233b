import { fileURLToPath } from "node:url";
import { addCount, type Counts } from "../../model/counts.ts";
import type { NewRequest } from "../../model/request.ts";
import { routeOf } from "../../model/routes.ts";
import { isHttp } from "../../model/scope.ts";
import { NO_HANDLER, SESSION_PRIORITY } from "../../model/session.ts";
import { UsageError } from "../../util/errors.ts";
import type { LoadedSource } from "./loaded-source.ts";
import type { SessionStart, StartChunk } from "./protocol.ts";
import { RequestTemplate } from "./request-template.ts";
import { isMany, isStream, splitTarget } from "./targets.ts";

const STARTS_A_CHUNK = 5000;
const CHUNK_MS = 1000;
const MAX_STARTS = 50_000_000;

function requestAt(written: string, template: RequestTemplate, what: string): NewRequest {
  const url = URL.parse(written);
  if (!url || !isHttp(url))
    throw new UsageError(`${what} "${written}" is not a URL that begins with http:// or https://`);
  url.hash = template.keepsRoutes ? routeOf(url.hash) : "";
  return template.at(url);
}

function startRequest(source: LoadedSource, target: unknown): NewRequest {
  const { url, options } = splitTarget(target);
  return requestAt(url, RequestTemplate.from(source, options ?? {}, "parse"), "the start URL");
}

function loginRequest(source: LoadedSource, target: unknown): NewRequest {
  const { url, options } = splitTarget(target);
  const { kind, details } = RequestTemplate.from(
    source,
    options ?? {},
    "login" in source.handlers ? "login" : NO_HANDLER,
  );
  if (kind !== "page") throw new UsageError(`session.login must ask for a page, and not for a ${kind}`);
  const template = new RequestTemplate(source, kind, { ...details, after: { session: "login" } }, SESSION_PRIORITY);
  return requestAt(url, template, "session.login");
}

export function sessionStart(source: LoadedSource, params: unknown): SessionStart {
  const { login, cookies } = source.session ?? {};
  const [target, file] = [login, cookies].map((given) => (typeof given === "function" ? given(params) : given));
  return {
    login: login === undefined ? null : loginRequest(source, target),
    cookieFile: cookies === undefined ? null : file instanceof URL ? fileURLToPath(file) : String(file),
  };
}

async function* flatten(start: unknown): AsyncGenerator<unknown> {
  if (!isMany(start) && !isStream(start)) yield start;
  else for await (const item of start) yield* isMany(item) || isStream(item) ? flatten(item) : [item];
}

/** Finds mistakes in start URLs that are written out, before any run is made. */
export function checkWrittenStarts(source: LoadedSource): void {
  const { login } = source.session ?? {};
  if (login !== undefined && typeof login !== "function") loginRequest(source, login);
  if (typeof source.start === "function") return;
  for (const target of [source.start].flat()) if (!isMany(target) && !isStream(target)) startRequest(source, target);
}

export async function* startChunks(
  source: LoadedSource,
  params: unknown,
  maxPages = MAX_STARTS,
): AsyncGenerator<StartChunk, StartChunk> {
  const start = typeof source.start === "function" ? await source.start(params) : source.start;
  const counts: Counts = {};
  let [starts, total, toSend, chunkBegan] = [[] as NewRequest[], 0, 0, performance.now()];
  for await (const target of flatten(start)) {
    if (++total > MAX_STARTS) throw new UsageError(`start gave more than ${MAX_STARTS} requests. Does it never end?`);
    const request = startRequest(source, target);
    starts.push(request);
    if (!request.isRefreshable) toSend += 1;
    if (starts.length < STARTS_A_CHUNK && performance.now() - chunkBegan < CHUNK_MS) continue;
    // Twice the cap leaves room for starts that are duplicates or skipped.
    if (toSend > maxPages * 2) {
      addCount(counts, "partial.maxPages");
      break;
    }
    yield { starts, counts, last: false };
    [starts, chunkBegan] = [[], performance.now()];
  }
  return { starts, counts, last: true };
}
