import { dueWindows, noteBackfillProblem, startWindow } from "../../ledger/schedules/backfill-windows.ts";
import { PeriodicTask } from "../../util/periodic-task.ts";
import { type Coordination, codeOfRun } from "../context.ts";
import { Setbacks } from "./setbacks.ts";

const EVERY_MS = 250;

/** Starts backfills' windows with today's code, as the ones before them end. */
export function startBackfiller({
  backends: { ledger, log },
  catalog,
  sourceNamed,
  nudge,
}: Coordination): PeriodicTask {
  const setbacks = new Setbacks(log, "Backfill", (id, problem) => noteBackfillProblem(ledger, id, problem));
  return new PeriodicTask(log, EVERY_MS, async (stopping) => {
    for (const window of await dueWindows(ledger)) {
      if (stopping.aborted) return;
      await setbacks.attempt(window.backfill, async () => {
        const entry = await sourceNamed(window.source);
        const checked = await catalog.checkParams(entry, window.params);
        // A stored run is found by its params as they were, whatever today's defaults are.
        const params = window.mode === "reparse" ? window.params : checked;
        await startWindow(ledger, window, codeOfRun(entry, params, window.guarded));
        nudge();
      });
    }
  });
}
