import { Catalog } from "../handlers/threads/catalog.ts";
import { ThreadPool } from "../handlers/threads/thread-pool.ts";
import type { Settings } from "../util/settings.ts";

/** What a process loads and runs sources with. */
export interface SourceCode {
  threadPool: ThreadPool;
  catalog: Catalog;
}

export function openSourceCode(settings: Settings, onOutput: (text: string) => void): SourceCode {
  const threadPool = new ThreadPool({
    threads: settings.CREEL_PARSE_THREADS,
    memoryMb: settings.CREEL_HANDLER_MEMORY_MB,
    onOutput,
  });
  return { threadPool, catalog: new Catalog(threadPool, settings.CREEL_SOURCES, settings.CREEL_DATA_DIR) };
}
