import { SourceThrew, ThreadDied } from "../../handlers/threads/thread.ts";
import { addQueued, type Queued } from "../../ledger/domains/sites.ts";
import { readAddition } from "../../ledger/frontier/additions.ts";
import { addStrike, clearStrikes, type ParseClaim } from "../../ledger/frontier/claim-parses.ts";
import { commitStarts } from "../../ledger/frontier/commit-parses.ts";
import { isOutOfTime } from "../../ledger/frontier/time-budget.ts";
import { getRun } from "../../ledger/runs/runs.ts";
import { failed } from "../../model/request.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { UsageError } from "../../util/errors.ts";
import type { Backends } from "../backends.ts";
import { throughOutages } from "../outages.ts";
import type { RunCode } from "../parse/run-handlers.ts";
import { beginSession } from "../session/open-session.ts";

/** The run's discovery has no place among its requests, unless it fails: then it counts as one. */
export function failedDiscovery(reason: string, what = "start"): PageResult {
  const result = emptyResult({ ...failed("discovery", `${what} failed: ${reason}`), stage: "discover" });
  return { ...result, counts: { discovered: 1, "failed.discovery": 1 } };
}

/**
 * Runs the source's `start`, committing its requests in chunks. Nothing is fetched before it ends, since the start
 * URLs make the default scope. Or it reads a batch of added URLs. Gives null where the lease was lost.
 */
export function discover(
  backends: Backends,
  { run, bundle, threadPool }: RunCode,
  claim: ParseClaim,
  signal: AbortSignal,
): Promise<{ result: PageResult; queued: Queued } | null> {
  return threadPool.use(async (thread) => {
    await thread.select(bundle);
    const limits = { seconds: run.settings.limits.handlerSeconds };
    const queued: Queued = new Map();
    const addition = await throughOutages(backends.log, signal, () =>
      readAddition(backends.ledger, run.id, claim.page),
    );
    let isOnTrial = claim.suspect;
    if (isOnTrial) await addStrike(backends.ledger, claim);
    try {
      if (addition) return { result: await thread.call("addedLinks", [addition], limits), queued };
      await thread.call("beginStarts", [run.params, run.settings.limits.maxPages], limits);
      for (;;) {
        const { starts, counts, last } = await thread.call("nextStarts", [], limits);
        // A long discovery meets many deaths that are not its fault, so its first chunk clears it.
        if (isOnTrial) await clearStrikes(backends.ledger, claim);
        isOnTrial = false;
        const added = await throughOutages(backends.log, signal, () =>
          commitStarts(backends.ledger, run, claim, starts),
        );
        if (!added) return null;
        addQueued(queued, added);
        backends.metrics.discovered.inc({ source: run.source }, starts.length);
        if (last && run.settings.session) {
          const start = await thread.call("sessionStart", [run.params], limits);
          if (!(await throughOutages(backends.log, signal, () => beginSession(backends.ledger, run, claim, start))))
            return null;
        }
        if (last) return { result: { ...emptyResult(), counts }, queued };
        if (run.settings.limits.maxSeconds === undefined) continue;
        if (isOutOfTime(await throughOutages(backends.log, signal, () => getRun(backends.ledger, run.id))))
          return { result: { ...emptyResult(), counts: { ...counts, "partial.maxSeconds": 1 } }, queued };
      }
    } catch (error) {
      const isOwnFault = error instanceof SourceThrew || error instanceof ThreadDied || error instanceof UsageError;
      if (threadPool.isClosed || !isOwnFault) throw error;
      return { result: failedDiscovery(error.message, addition && "adding URLs"), queued };
    }
  });
}
