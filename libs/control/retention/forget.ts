import { finishDeletions } from "../../ledger/retention/drop-runs.ts";
import { beginForgetting, deleteSourceRows, finishForgetting } from "../../ledger/retention/forget.ts";
import type { Coordination } from "../context.ts";
import { collectGarbage } from "./collect-garbage.ts";
import { deletePendingRuns, type Pruned, pruning } from "./prune.ts";

/** Deletes all of a source's data. Where it is interrupted, calling it again finishes the job. */
export function forget(coordination: Coordination, source: string): Promise<Pruned> {
  const { ledger } = coordination.backends;
  return pruning.runExclusive(async () => {
    const role = await coordination.ownership.role();
    const runs = await beginForgetting(ledger, source);
    const deleted = await deletePendingRuns(coordination);
    await deleteSourceRows(ledger, source);
    // Its pages may share a segment with any other source's.
    const collected = await collectGarbage(coordination, { role, graceMs: 0, leavesNoGarbage: true });
    await finishDeletions(ledger, deleted);
    await finishForgetting(ledger, source);
    return { runs, ...collected };
  });
}
