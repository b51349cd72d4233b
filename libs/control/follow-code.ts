import { isBuiltInFile } from "../handlers/source/built-in.ts";
import type { Catalog, CatalogEntry } from "../handlers/threads/catalog.ts";
import { knownSources, listRuns } from "../ledger/runs/runs.ts";
import type { Backends } from "../pipeline/backends.ts";
import { PeriodicTask } from "../util/periodic-task.ts";
import type { FleetVersions } from "./fleet-versions.ts";
import { moveToCode } from "./runs.ts";

const EVERY_MS = 3000;

/** Moves open runs to their source's new code. On a fleet, only a coordinator that has the newest code does so. */
export function startFollowingCode(backends: Backends, catalog: Catalog, versions?: FleetVersions): PeriodicTask {
  const { ledger, log } = backends;
  return new PeriodicTask(log, EVERY_MS, async () => {
    // Before the files are read, so that no run in the list was started on a later save.
    const open = await listRuns(ledger, { states: ["running", "paused"] }, null);
    const homes = await knownSources(ledger);
    const { entries, problems } = await catalog.glance(homes);
    for (const problem of problems.values()) log.trouble(problem);
    const own = new Map<string, CatalogEntry>(entries.map((entry) => [entry.settings.name, entry]));
    const builtIns = new Set(homes.filter(({ file }) => isBuiltInFile(file)).map(({ name }) => name));
    for (const { source } of open) {
      const builtIn = builtIns.has(source) && !own.has(source) && (await catalog.builtIn(source));
      if (builtIn) own.set(source, builtIn);
    }
    for (const entry of (await versions?.newestOf([...own.values()])) ?? own.values()) {
      for (const run of open.filter(({ source }) => source === entry.settings.name))
        await moveToCode({ backends }, run, entry).catch((error) => log.trouble(error, { source: run.source }));
    }
  });
}
