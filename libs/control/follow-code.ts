import type { Catalog } from "../handlers/threads/catalog.ts";
import { knownSources, listRuns } from "../ledger/runs/runs.ts";
import type { Backends } from "../pipeline/backends.ts";
import { PeriodicTask } from "../util/periodic-task.ts";
import { moveToCode } from "./runs.ts";

const EVERY_MS = 3000;

/**
 * Moves open runs to a source's new code. Each version does that once, as this process first sees it, so that
 * coordinators of two versions do not take a run back and forth during a rolling update.
 */
export function startFollowingCode(backends: Backends, catalog: Catalog): PeriodicTask {
  const seen = new Map<string, string>();
  return new PeriodicTask(backends.log, EVERY_MS, async () => {
    const homes = await knownSources(backends.ledger);
    const { entries, problems } = await catalog.scan(homes);
    for (const problem of problems.values()) backends.log.trouble(problem);
    for (const entry of entries.filter(({ settings, bundle }) => seen.get(settings.name) !== bundle.version)) {
      const source = entry.settings.name;
      const open = await listRuns(backends.ledger, { source, states: ["running", "paused"] }, null);
      // A run may have been started on a still newer save, and must not be taken back.
      if (open.length > 0 && (await catalog.named(source, homes)).bundle.version !== entry.bundle.version) continue;
      for (const run of open) await moveToCode({ backends }, run, entry);
      seen.set(source, entry.bundle.version);
    }
  });
}
