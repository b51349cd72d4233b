/** Lets `crawl(source)` find a source's code, which has to be loaded again in the threads that run it. */
import { fileURLToPath } from "node:url";

const files = new WeakMap<object, string>();

/** Set in a thread while it loads a source's file, where a call of `crawl` only says which source is meant. */
export const loading: { onCrawl?: (source: object) => void } = {};

export function noteDefiningFile(source: object, callee: (...parameters: never[]) => unknown): void {
  const { prepareStackTrace } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(trace, callee);
  const file = trace.stack?.[0]?.getFileName();
  Error.prepareStackTrace = prepareStackTrace;
  if (file) files.set(source, file.startsWith("file:") ? fileURLToPath(file) : file);
}

export function definingFile(source: object): string | undefined {
  return files.get(source);
}
