import { type Addition, hasOnlyAdded } from "../../model/additions.ts";
import { ConflictError, UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/validate.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Transaction } from "../db/ledger.ts";
import { keepAddition } from "../frontier/additions.ts";
import { isOpen, lockRun, lockSource } from "./run-lock.ts";
import type { Run } from "./runs.ts";
import { findOpenRun, type NewRun, openRun } from "./start-run.ts";

async function runToFeed(transaction: Transaction, code: Omit<NewRun, "mode">): Promise<Run & Started> {
  const open = await findOpenRun(transaction, code);
  // A crawl goes on as it is, with its own code and tuning.
  if (open?.mode === "crawl" && !hasOnlyAdded(open)) return open;
  return openRun(transaction, { ...code, mode: "crawl", onlyAdded: true });
}

/**
 * Gives the open run with these params, which now has the URLs, or else a new one of just those. A run ends under its
 * source's lock, so it either sees them and goes on, or has ended first.
 */
export function addToRun(starter: Starter, code: Omit<NewRun, "mode">, addition: Addition): Promise<Run & Started> {
  return starter.transaction(async (transaction) => {
    await lockSource(transaction, code.settings.name);
    const run = await runToFeed(transaction, code);
    const { handler } = addition;
    const { handlers = [] } = run.settings;
    if (!handlers.includes(handler))
      throw new UsageError(`${run.source} has no handler "${handler}". ${suggest(handler, handlers)}`);
    await lockRun(transaction, run.id, (locked) => {
      if (!isOpen(locked.state)) throw new ConflictError(`Run ${run.id} has just been ended. Add the URLs again`);
      return keepAddition(transaction, locked, addition);
    });
    return run;
  });
}
