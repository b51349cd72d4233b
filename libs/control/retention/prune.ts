/** Each step is safe beside a crawl, and after a kill the next prune finishes the job. */
import { Mutex } from "async-mutex";
import { z } from "zod";
import { dropReports, pruneReleases } from "../../ledger/retention/drop-history.ts";
import { dropUnusedOutputs } from "../../ledger/retention/drop-records.ts";
import { deleteRunRows, finishDeletions, pendingDeletions, pruneRun } from "../../ledger/retention/drop-runs.ts";
import { type Expiry, expiryOf, storedRetentions } from "../../ledger/retention/expiry.ts";
import { knownSources } from "../../ledger/runs/runs.ts";
import type { Retention } from "../../model/retention.ts";
import { limitsOf } from "../../policy/retention/expiry.ts";
import type { Coordination } from "../context.ts";
import { type CollectOptions, collectedSchema, collectGarbage, forecastGarbage } from "./collect-garbage.ts";

export const DEFAULT_GRACE_MS = 3_600_000;
const DEFAULT_KEEP = 3;

/** Two at once would be safe, but would copy the same segments twice. */
export const pruning = new Mutex();

export const prunedSchema = z.object({ runs: z.number(), ...collectedSchema.shape });

export type Pruned = z.output<typeof prunedSchema>;

/** For the audit list. */
export function prunedNote({ runs, responses, bodies, segmentsDeleted }: Pruned): string {
  return `${runs} run(s), ${responses} response(s), ${bodies} body(ies), ${segmentsDeleted} segment(s)`;
}

/** By source: the one that it declares, or else the setting's. Its code in CREEL_SOURCES counts before its latest run. */
export async function retentions(
  { backends: { ledger }, catalog, retention: setting }: Coordination,
  source?: string,
): Promise<Map<string, Retention>> {
  const stored = await storedRetentions(ledger, source);
  const { entries } = await catalog.scan(await knownSources(ledger));
  const current = new Map(entries.map(({ settings }) => [settings.name, settings]));
  return new Map(stored.map((last) => [last.name, (current.get(last.name) ?? last).retention ?? setting]));
}

/** Gives the runs whose deletion is finished once the garbage has been collected. */
export async function deletePendingRuns({ backends: { ledger }, stopping }: Coordination): Promise<number[]> {
  const runs = await pendingDeletions(ledger);
  for (const run of runs) {
    stopping.throwIfAborted();
    await deleteRunRows(ledger, run);
  }
  return runs;
}

export async function dropExpired(
  coordination: Coordination,
  expiries: Expiry[],
  options: CollectOptions,
): Promise<Pruned> {
  const { ledger } = coordination.backends;
  for (const { source, runs } of expiries) for (const id of runs) await pruneRun(ledger, { id, source });
  const deleted = await deletePendingRuns(coordination);
  for (const { source, beforeRelease } of expiries)
    if (beforeRelease) await pruneReleases(ledger, source, beforeRelease);
  await dropUnusedOutputs(ledger);
  await dropReports(
    ledger,
    expiries.flatMap(({ source, dropsReports }) => (dropsReports ? source : [])),
  );
  const collected = await collectGarbage(coordination, options);
  await finishDeletions(ledger, deleted);
  return { runs: expiries.flatMap(({ runs }) => runs).length, ...collected };
}

export interface PruneOptions {
  source?: string | undefined;
  /** Either takes the place of every source's retention. */
  keep?: number | undefined;
  olderThanMs?: number | undefined;
  graceMs: number;
  dryRun: boolean;
  unknown: boolean;
}

export function prune(
  coordination: Coordination,
  { source, keep, olderThanMs, dryRun, ...rest }: PruneOptions,
): Promise<Pruned> {
  return pruning.runExclusive(async () => {
    const options = { ...rest, role: await coordination.ownership.role() };
    const asked = { keep: keep ?? DEFAULT_KEEP, olderThanMs: olderThanMs ?? 0, coversHistory: false };
    const followsRetention = keep === undefined && olderThanMs === undefined;
    const expiries: Expiry[] = [];
    for (const [name, retention] of await retentions(coordination, source))
      expiries.push(
        await expiryOf(coordination.backends.ledger, name, (followsRetention && limitsOf(retention)) || asked),
      );
    if (!dryRun) return dropExpired(coordination, expiries, options);
    const runs = expiries.flatMap(({ runs }) => runs);
    return { runs: runs.length, ...(await forecastGarbage(coordination.backends, runs, options)) };
  });
}
