import { Catalog } from "../handlers/threads/catalog.ts";
import { Sandbox } from "../handlers/threads/thread-pool.ts";
import type { Settings } from "../util/settings.ts";

/** A process's means to load and run sources. */
export interface SourceCode {
  sandbox: Sandbox;
  catalog: Catalog;
}

export function openSourceCode(settings: Settings, onOutput: (text: string) => void): SourceCode {
  const sandbox = new Sandbox({
    threads: settings.CREEL_PARSE_THREADS,
    memoryMb: settings.CREEL_HANDLER_MEMORY_MB,
    onOutput,
  });
  return { sandbox, catalog: new Catalog(sandbox, settings.CREEL_SOURCES, settings.CREEL_DATA_DIR) };
}
