import { z } from "zod";
import { listSegments } from "../backends/store/list-segments.ts";
import {
  adoptSegments,
  expiredRuns,
  forecastPrune,
  forgetSegments,
  markSegments,
  pruneBodies,
  pruneResponses,
  pruneRun,
  type Retention,
  segmentsPastGrace,
  unknownSegments,
} from "../ledger/retention/prune.ts";
import type { Backends } from "../pipeline/backends.ts";
import type { Coordination } from "./context.ts";
import { COPY_NOTICE } from "./store-ownership.ts";

/** An object that the ledger does not know may be one that a fetcher is about to commit. No lease lasts this long. */
const ORPHAN_AFTER_MS = 3_600_000;
const NAMES_A_STATEMENT = 1000;

export const prunedSchema = z.object({
  runs: z.number(),
  responses: z.number(),
  bodies: z.number(),
  segmentsMarked: z.number(),
  segmentsDeleted: z.number(),
  notes: z.array(z.string()).describe("Why segments were left alone"),
});

type Pruned = z.output<typeof prunedSchema>;

export interface PruneOptions extends Retention {
  graceMs: number;
  dryRun: boolean;
  /** Deletes unknown segments even where another ledger may have written them. */
  unknown: boolean;
}

/** Counts the segments that the ledger does not know. With `adopts`, enters them, so that they are found unused. */
async function findOrphans({ ledger, store }: Backends, adopts: boolean): Promise<number> {
  let found = 0;
  for await (const segments of listSegments(store)) {
    const settled = segments.filter(({ modifiedAt }) => Date.now() - modifiedAt.getTime() > ORPHAN_AFTER_MS);
    const names = await unknownSegments(ledger, settled);
    if (adopts) await adoptSegments(ledger, names);
    found += names.length;
  }
  return found;
}

async function deleteSegments({ ledger, store }: Backends, graceMs: number): Promise<number> {
  for (let deleted = 0; ; ) {
    const names = await segmentsPastGrace(ledger, graceMs, NAMES_A_STATEMENT);
    if (names.length === 0) return deleted;
    for (const name of names) await store.delete(name);
    await forgetSegments(ledger, names);
    deleted += names.length;
  }
}

/** Each step is safe beside a crawl, and after a kill the next prune finishes the job. */
export async function prune({ backends, ownership }: Coordination, options: PruneOptions): Promise<Pruned> {
  const { ledger } = backends;
  const { graceMs, dryRun } = options;
  const role = await ownership.role();
  const runs = await expiredRuns(ledger, options);
  const takesOrphans = role === "sole" || options.unknown;
  const orphans = role === "copy" ? 0 : await findOrphans(backends, takesOrphans && !dryRun);
  const pruned: Pruned = {
    runs: runs.length,
    responses: 0,
    bodies: 0,
    segmentsMarked: 0,
    segmentsDeleted: 0,
    notes: [],
  };
  if (role === "copy") pruned.notes.push(COPY_NOTICE);
  if (orphans > 0 && !takesOrphans) {
    pruned.notes.push(
      `${orphans} segment(s) that this ledger does not know are kept, since another may need them. "creel prune --unknown" deletes them`,
    );
  }

  if (dryRun) {
    const { responses, bodies, unused, pastGrace } = await forecastPrune(ledger, runs, graceMs);
    if (role === "copy") return { ...pruned, responses, bodies };
    const segmentsMarked = unused + (takesOrphans ? orphans : 0);
    const segmentsDeleted = pastGrace + (graceMs === 0 ? segmentsMarked : 0);
    return { ...pruned, responses, bodies, segmentsMarked, segmentsDeleted };
  }
  for (const run of runs) await pruneRun(ledger, run);
  pruned.responses = await pruneResponses(ledger);
  pruned.bodies = await pruneBodies(ledger);
  if (role === "copy") return pruned;
  pruned.segmentsMarked = await markSegments(ledger);
  pruned.segmentsDeleted = await deleteSegments(backends, graceMs);
  return pruned;
}
