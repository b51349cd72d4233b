import { knownSources } from "../../ledger/runs/runs.ts";
import {
  dueSchedules,
  fireSchedule,
  noteScheduleProblem,
  retireSchedules,
  vouchForSchedules,
} from "../../ledger/schedules/schedule-ticks.ts";
import type { ScheduleSpec } from "../../ledger/schedules/schedules.ts";
import { PeriodicTask } from "../../util/periodic-task.ts";
import { type Coordination, codeOfRun } from "../context.ts";
import { Setbacks } from "./setbacks.ts";

const EVERY_MS = 500;
/** Declaring looks at every source's file, which is most of an idle coordinator's work. */
const DECLARE_EVERY_MS = 1500;

/** Enters the schedules that the code in CREEL_SOURCES declares. */
export async function declareSchedules({ backends, catalog }: Coordination): Promise<ScheduleSpec[]> {
  const { entries, problems } = await catalog.glance(await knownSources(backends.ledger));
  const declared = entries.flatMap((entry) => {
    const { schedule, name } = entry.settings;
    return schedule ? [{ ...schedule, source: name, file: entry.bundle.file }] : [];
  });
  await vouchForSchedules(backends.ledger, declared, [...problems.keys()]);
  return declared;
}

/** Fires the ticks that are due. Only a coordinator that is a service does this. */
export function startScheduler(coordination: Coordination): PeriodicTask {
  const { backends, catalog, sourceNamed, nudge } = coordination;
  const { ledger, log } = backends;
  const setbacks = new Setbacks(log, "Schedule", (id, problem) => noteScheduleProblem(ledger, id, problem));
  let declared: ScheduleSpec[] = [];
  let declaredAt = Number.NEGATIVE_INFINITY;
  return new PeriodicTask(log, EVERY_MS, async (stopping) => {
    // No tick is fired on an old reading, since its schedule may have left the file.
    const isRecent = performance.now() - declaredAt < DECLARE_EVERY_MS;
    if (isRecent && (await dueSchedules(ledger, declared)).length === 0) return;
    const began = performance.now();
    declared = await declareSchedules(coordination);
    declaredAt = began;
    await retireSchedules(ledger);
    for (const { id, source, params, guarded } of await dueSchedules(ledger, declared)) {
      if (stopping.aborted) return;
      await setbacks.attempt(id, async () => {
        const entry = await sourceNamed(source);
        const code = codeOfRun(entry, await catalog.checkParams(entry, params), guarded);
        const run = await fireSchedule(ledger, id, { ...code, mode: "crawl" });
        if (!run) return;
        log.info("A schedule has started a run", { source, schedule: id, run: run.id });
        nudge();
      });
    }
  });
}
