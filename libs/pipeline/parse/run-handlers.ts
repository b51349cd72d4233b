import type { Bundle } from "../../handlers/source/bundle.ts";
import type { Pacing, PageTask } from "../../handlers/threads/protocol.ts";
import { SourceThrew, ThreadDied } from "../../handlers/threads/thread.ts";
import type { Isolation, Threads } from "../../handlers/threads/thread-pool.ts";
import type { ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import { addStrike, clearStrikes, type ParseClaim } from "../../ledger/frontier/claim-parses.ts";
import type { Run } from "../../ledger/runs/runs.ts";
import { failed } from "../../model/request.ts";
import { emptyResult, type PageResult } from "../../model/results.ts";
import { free } from "../../util/free.ts";
import type { Backends } from "../backends.ts";

/**
 * A thread hands its batch back after a slice, so that slow handlers spread over threads and commit as they go. A
 * message for each page would cost a tenth of a quick handler's time.
 */
const PACING: Pacing = { sliceMs: 500, gatherMs: 20 };

export interface PageInHand {
  claim: ParseClaim;
  task: PageTask;
}

export interface RunCode {
  run: Run;
  bundle: Bundle;
  threadPool: Threads;
}

export function isLimited({ settings: { limits } }: Run): boolean {
  return limits.maxPages !== undefined || limits.maxDepth !== undefined;
}

function failureOf(fault: ThreadDied | SourceThrew): PageResult {
  const limit = fault instanceof ThreadDied && fault.timedOut ? " (limits.handlerSeconds)" : "";
  return emptyResult({ ...failed("handler", `the handler was stopped: ${fault.message}${limit}`), stage: "parse" });
}

/** Gives the results of some of the pages, at least one, and frees their bodies. A page that stops its thread fails alone. */
export function runHandlers(backends: Backends, code: RunCode, pages: PageInHand[]): Promise<ParsedPage[]> {
  const isolation = pages.some(({ claim }) => claim.strikes > 0) ? "alone" : "shared";
  return runInThread(backends, code, pages, isolation).finally(() => free(pages.map(({ task }) => task.member)));
}

async function runInThread(
  backends: Backends,
  code: RunCode,
  pages: PageInHand[],
  isolation: Isolation,
): Promise<ParsedPage[]> {
  const { run, bundle, threadPool } = code;
  const results: PageResult[] = [];
  const stop = await threadPool.use(async (thread) => {
    await thread.select(bundle);
    await thread.prepareToParse();
    const suspects = pages.map(({ claim }) => claim).filter(({ suspect }) => suspect);
    for (const claim of suspects) await addStrike(backends.ledger, claim);
    const limits = { seconds: run.settings.limits.handlerSeconds, onPage: (page: PageResult) => results.push(page) };
    const { encoding } = run.settings;
    const ofRun = { encoding, isCapped: run.settings.limits.maxPages !== undefined, isLimited: isLimited(run) };
    const stop = await thread
      .call("parse", [run.params, pages.map(({ task }) => ({ ...ofRun, ...task })), PACING], limits)
      .catch((fault) => {
        if (!(fault instanceof ThreadDied || fault instanceof SourceThrew)) throw fault;
        return { fault, culprit: pages[Math.max(fault instanceof ThreadDied ? fault.page : 0, results.length)] };
      });
    // Before the next suspect runs, which may kill the process ahead of this one's commit.
    for (const claim of suspects) await clearStrikes(backends.ledger, claim);
    return stop;
  }, isolation);
  const parsed = pages.flatMap(({ claim }, place) => (results[place] ? [{ claim, result: results[place] }] : []));
  if (!stop?.culprit) return parsed;
  const { fault, culprit } = stop;
  if (threadPool.isClosed) throw fault;
  const failure = { claim: culprit.claim, result: failureOf(fault) };
  if (fault instanceof ThreadDied && fault.timedOut) return [...parsed, { ...failure, stoppage: "timeout" }];
  if (isolation === "afresh") return [...parsed, failure];
  // An earlier page may have left the thread short of memory, or set the timer that threw.
  backends.log.trouble(`A handler of ${run.source} stopped its thread at ${culprit.claim.url}: ${fault.message}`);
  return [...parsed, ...(await runInThread(backends, code, [culprit], "afresh"))];
}
