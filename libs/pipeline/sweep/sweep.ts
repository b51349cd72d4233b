import type { FetchQueue } from "../../ledger/db/fragments.ts";
import { takeDueDomains } from "../../ledger/domains/wakeups.ts";
import { continueCutoffs } from "../../ledger/frontier/cutoffs.ts";
import { endStalledSessions, reviveRequests, runsForParsers } from "../../ledger/frontier/sweep.ts";
import { spendTime } from "../../ledger/frontier/time-budget.ts";
import { PeriodicTask } from "../../util/periodic-task.ts";
import type { Backends } from "../backends.ts";
import { fetchJobsFor } from "../wake.ts";
import { BrowserSweep } from "./browser-sweep.ts";

const SWEEP_EVERY_MS = 500;
/** How long one sweep works on the requests of runs that were cut off. */
const CUTOFFS_FOR_MS = 500;
const DOMAINS_A_SWEEP = 20_000;
/** While more jobs than this wait, most due domains are among them, so a sweep looks at no more than this. */
const BACKLOG = 250;
/** After a gap this long between sweeps, workers may not have reached the ledger either. */
const OUTAGE_MS = 2500;
/** They then get this long to renew their leases. Each must first find out for itself that a connection has gone silent. */
const SETTLE_MS = 3500;

/**
 * Re-creates, from the ledger alone, every job that should exist. It is the one way back from a lost worker, an empty
 * Redis and an embedded restart, and it is what ends the waits of retries and pauses.
 */
export function startSweep(backends: Backends, browserLack?: string): PeriodicTask {
  const { ledger, queue, metrics, log } = backends;
  const browserSweep = new BrowserSweep(backends, browserLack);
  let [lastSweptAt, steadySince] = [0, 0];
  let hasBacklog = false;
  return new PeriodicTask(log, SWEEP_EVERY_MS, async (signal) => {
    const parsing = await runsForParsers(ledger);
    await endStalledSessions(ledger);
    const now = performance.now();
    if (now - lastSweptAt > OUTAGE_MS) steadySince = now;
    const { lost } = await reviveRequests(ledger, now - steadySince >= SETTLE_MS ? "lapsed" : "none");
    await spendTime(ledger);
    const domains = await takeDueDomains(ledger, hasBacklog ? BACKLOG : DOMAINS_A_SWEEP);
    const jobsFor = (wanted: FetchQueue) =>
      domains
        .filter((due) => due.queue === wanted)
        .flatMap((due) => fetchJobsFor(due.domain, due, Number.POSITIVE_INFINITY));
    try {
      if (lost > 0) log.info("Took back requests whose worker had gone silent", { requests: lost });
      metrics.lostLeases.inc(lost);
      await queue.wake(
        "discover",
        parsing.filter(({ discovered }) => !discovered).map(({ run }) => ({ run })),
      );
      await queue.wake(
        "parse",
        parsing.filter(({ discovered }) => discovered).map(({ run }) => ({ run })),
      );
      hasBacklog = domains.length > 0 && (await queue.status("fetch")).waiting > BACKLOG;
      await queue.wake("fetch", jobsFor("fetch"));
      await browserSweep.run(jobsFor("browser"));
      const busyUntil = performance.now() + CUTOFFS_FOR_MS;
      await continueCutoffs(ledger, () => !signal.aborted && performance.now() < busyUntil);
    } finally {
      lastSweptAt = performance.now();
    }
  });
}
