/** The entry point of a thread that runs sources' code. It is ended from outside when that code hangs. */

import { setFlagsFromString } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import { InvalidFields, UsageError } from "../../util/errors.ts";
import { free } from "../../util/free.ts";
import { onTimeRequest } from "../../util/time-allowance.ts";
import { settingsOf } from "../source/settings.ts";
import { essentialParams, type LoadedSource, loadSource, parseParams } from "./loaded-source.ts";
import { runOwnChecks } from "./own-checks.ts";
import {
  bundleId,
  type Calls,
  type FromThread,
  pageSender,
  type SentPage,
  type StartChunk,
  type ThreadData,
  type ToThread,
} from "./protocol.ts";
import { checkWrittenStarts, sessionStart, startChunks } from "./starts.ts";
import { EXIT_OUT_OF_MEMORY } from "./thread.ts";
import { systemThreadId } from "./thread-clock.ts";
import { allowMeasuring, heldBytes } from "./thread-memory.ts";
import { describeUserError } from "./user-error.ts";

Error.stackTraceLimit = 30;
allowMeasuring();
// Once V8 has seen a tree outlive a collection, it may make parts of all later ones in its old space, where they keep the rest alive.
setFlagsFromString("--no-allocation-site-pretenuring");

globalThis.fetch = () => {
  throw new UsageError(
    "fetch is not available in a source, where it would pass by the rate limit and the store: use follow",
  );
};

const { memoryBytes, progress, systemId }: ThreadData = workerData;
Atomics.store(systemId, 0, systemThreadId());
onTimeRequest((seconds) => Atomics.store(progress, 1, Math.max(seconds, Atomics.load(progress, 1))));
const sources = new Map<string, LoadedSource>();
let selected: LoadedSource | undefined;
let handling: typeof import("./handle-page.ts") | undefined;
let starts: AsyncGenerator<StartChunk, StartChunk> | undefined;

function source(): LoadedSource {
  if (!selected) throw new Error("No source has been loaded in this thread");
  return selected;
}

function post(message: FromThread): void {
  parentPort?.postMessage(message);
}

const calls: { [Name in keyof Calls]: (...parameters: Parameters<Calls[Name]>) => Promise<ReturnType<Calls[Name]>> } = {
  async load(bundle) {
    selected = await loadSource(bundle);
    checkWrittenStarts(selected);
    sources.set(bundleId(bundle), selected);
    return settingsOf(selected);
  },
  async select(id) {
    selected = sources.get(id);
  },
  async checkParams(params) {
    try {
      return { params: essentialParams(source(), params) };
    } catch (error) {
      if (error instanceof InvalidFields) return { message: error.message, faults: error.faults };
      throw error;
    }
  },
  async beginStarts(params, maxPages) {
    starts = startChunks(source(), parseParams(source(), params), maxPages);
  },
  async nextStarts() {
    if (!starts) throw new Error("Discovery has not begun in this thread");
    return (await starts.next()).value;
  },
  addedLinks: async (addition) => (await import("./added-links.ts")).addedLinks(source(), addition),
  async sessionStart(params) {
    return sessionStart(source(), parseParams(source(), params));
  },
  async prepareToParse() {
    handling = await import("./handle-page.ts");
  },
  async parse(params, tasks, { sliceMs, gatherMs } = { sliceMs: Infinity, gatherMs: 0 }) {
    const { handlePage } = handling ?? (await import("./handle-page.ts"));
    const parsed = parseParams(source(), params);
    // Calls that end before the watchdog's first tick may leave memory behind too.
    if (heldBytes() > memoryBytes) process.exit(EXIT_OUT_OF_MEMORY);
    const began = performance.now();
    const toSent = pageSender();
    const gathered: SentPage[] = [];
    let postedAt = began;
    for (const [place, task] of tasks.entries()) {
      Atomics.store(progress, 0, place);
      Atomics.store(progress, 1, 0);
      gathered.push(toSent(await handlePage(source(), task, parsed)));
      const now = performance.now();
      const isLast = place === tasks.length - 1 || now - began > sliceMs;
      if (!isLast && now - postedAt < gatherMs) continue;
      post({ pages: gathered.splice(0) });
      postedAt = now;
      if (isLast) break;
    }
    free(tasks.map(({ member }) => member));
  },
  trace: async (params, task, swaps) =>
    (await import("./trace-page.ts")).tracePage(source(), task, parseParams(source(), params), swaps),
  async merge(records) {
    const { mergeParts } = await import("./merge-parts.ts");
    return records.map((parts) => mergeParts(source(), parts));
  },
  runChecks(params, figures, names) {
    return runOwnChecks(source(), { ...figures, params: parseParams(source(), params) }, names);
  },
};

parentPort?.on("message", async ({ call, parameters }: ToThread) => {
  try {
    post({ returned: await (calls[call] as (...given: unknown[]) => Promise<unknown>)(...parameters) });
  } catch (error) {
    post({ threw: describeUserError(error) });
  }
});
