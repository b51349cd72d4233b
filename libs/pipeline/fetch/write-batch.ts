import type { SourceSettings } from "../../handlers/source/settings.ts";
import type { Queued } from "../../ledger/domains/sites.ts";
import { commitFetches, type FetchCommit, type FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { domainOf } from "../../model/domain.ts";
import { DEFERRED } from "../../model/freshness.ts";
import { type Ending, isCounted } from "../../model/request.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends } from "../backends.ts";
import { commitOrIsolate, throughOutages } from "../outages.ts";
import { wake, wakeDomains } from "../wake.ts";
import { type Fetched, packBatch } from "./pack-batch.ts";

/** A longer put would keep the only connection from renewing leases. */
const MAX_OVERLAPPED_BYTES = 1024 * 1024;

type SettingsByRun = ReadonlyMap<number, SourceSettings>;

/** The domains at which a run's outcomes leave work for a browser. */
function queuedForBrowser(outcomes: FetchOutcome[], run: number): Queued {
  const queued: Queued = new Map();
  for (const { claim, next } of outcomes) {
    if (claim.run !== run || !("browser" in next || (claim.browser && "hop" in next))) continue;
    const domain = "hop" in next ? domainOf(new URL(next.hop.url)) : claim.site.domain;
    queued.set(domain, (queued.get(domain) ?? 0) + 1);
  }
  return queued;
}

function wakeAfter(backends: Backends, settings: SettingsByRun, outcomes: FetchOutcome[], commit: FetchCommit): void {
  wake(
    backends,
    "parse",
    commit.toParse.map((run) => ({ run })),
  );
  for (const [run, ofRun] of settings) {
    // A request that has ended here may be what its session waits for.
    if (ofRun.session) wake(backends, "parse", [{ run }]);
    wakeDomains(backends, ofRun, commit.queued.get(run) ?? new Map());
    wakeDomains(backends, ofRun, queuedForBrowser(outcomes, run), "browser");
  }
}

function countOutcomes({ metrics }: Backends, settings: SettingsByRun, outcomes: FetchOutcome[]): void {
  for (const { claim, next } of outcomes.filter((outcome) => isCounted(outcome.claim.kind))) {
    const source = settings.get(claim.run)?.name;
    if (next.state === "waiting") metrics.retries.inc({ source, cause: next.cause });
    else if ((next.state === "skipped" && next.cause !== DEFERRED) || next.state === "failed")
      metrics.ended.inc({ source, outcome: next.state, cause: next.cause });
  }
}

function asFailure({ claim }: FetchOutcome, ending: Ending): FetchOutcome {
  if (isCounted(claim.kind)) return { claim, next: ending };
  return { claim, next: { state: "done" }, site: { event: "dead", origin: new URL(claim.url).origin, ending } };
}

/** Stores a batch's bodies, commits its outcomes, and wakes whatever that gives work to. */
export async function writeBatch(
  backends: Backends,
  signal: AbortSignal,
  batch: Fetched[],
  settings: SettingsByRun,
): Promise<void> {
  const { ledger, log, metrics } = backends;
  const { put, segmentBytes, ...packed } = await throughOutages(log, signal, () => packBatch(backends, batch));
  // Embedded, the first try's statements run while the disk syncs. On a fleet, others would wait for the runs' locks.
  let overlaps = ledger.hasOneConnection && segmentBytes <= MAX_OVERLAPPED_BYTES;
  const commit = async (outcomes: FetchOutcome[]): Promise<void> => {
    await throughOutages(log, signal, async () => {
      const stored = { put: put(), ...packed };
      if (!overlaps) await stored.put;
      overlaps = false;
      const wakeNext = (commit: FetchCommit): void => wakeAfter(backends, settings, outcomes, commit);
      await timed(metrics.ledgerSeconds, "commit_fetches", commitFetches(ledger, outcomes, stored, wakeNext));
    });
    countOutcomes(backends, settings, outcomes);
  };
  await commitOrIsolate(
    batch.map(({ outcome }) => outcome),
    commit,
    asFailure,
  );
}
