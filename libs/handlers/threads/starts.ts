import { addCount, type Counts } from "../../model/counts.ts";
import type { NewRequest } from "../../model/request.ts";
import { routeOf } from "../../model/routes.ts";
import { isHttp } from "../../model/scope.ts";
import { UsageError } from "../../util/errors.ts";
import type { LoadedSource } from "./loaded-source.ts";
import type { StartChunk } from "./protocol.ts";
import { RequestTemplate } from "./request-template.ts";
import { isMany, isStream, splitTarget } from "./targets.ts";

const STARTS_A_CHUNK = 5000;
const CHUNK_MS = 1000;
const MAX_STARTS = 50_000_000;

function startRequest(source: LoadedSource, target: unknown): NewRequest {
  const { url: written, options } = splitTarget(target);
  const url = URL.parse(written);
  if (!url || !isHttp(url))
    throw new UsageError(`the start URL "${written}" is not a URL that begins with http:// or https://`);
  const template = RequestTemplate.from(source, options ?? {}, "parse");
  url.hash = template.keepsRoutes ? routeOf(url.hash) : "";
  return template.at(url);
}

async function* flatten(start: unknown): AsyncGenerator<unknown> {
  if (!isMany(start) && !isStream(start)) yield start;
  else for await (const item of start) yield* isMany(item) || isStream(item) ? flatten(item) : [item];
}

/** Finds mistakes in start URLs that are written out, before any run is made. */
export function checkWrittenStarts(source: LoadedSource): void {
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
  let [starts, total, chunkBegan] = [[] as NewRequest[], 0, performance.now()];
  for await (const target of flatten(start)) {
    if (++total > MAX_STARTS) throw new UsageError(`start gave more than ${MAX_STARTS} requests. Does it never end?`);
    starts.push(startRequest(source, target));
    if (starts.length < STARTS_A_CHUNK && performance.now() - chunkBegan < CHUNK_MS) continue;
    // Twice the cap leaves room for starts that are duplicates or skipped.
    if (total > maxPages * 2) {
      addCount(counts, "partial.maxPages");
      break;
    }
    yield { starts, counts, last: false };
    [starts, chunkBegan] = [[], performance.now()];
  }
  return { starts, counts, last: true };
}
