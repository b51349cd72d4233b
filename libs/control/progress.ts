import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "../ledger/reports/report.ts";
import { getRun } from "../ledger/runs/runs.ts";
import type { Coordination } from "./context.ts";
import { liveReport } from "./live-report.ts";

const POLL_MS = 250;
/** A report is repeated this often, so that no proxy takes a quiet stream for a dead one. */
const REPEAT_MS = 15_000;

/** A run's reports as they change. Where the coordinator is stopping, they cease with no "end". */
export async function* followRun(
  coordination: Coordination,
  first: Report,
  clientGone: AbortSignal,
): AsyncGenerator<{ event: "progress" | "end"; data: Report }> {
  const { backends, stopping } = coordination;
  let report = first;
  let last = { json: "", at: 0 };
  while (!report.endedAt) {
    const json = JSON.stringify(report);
    if (json !== last.json || performance.now() - last.at > REPEAT_MS) {
      last = { json, at: performance.now() };
      yield { event: "progress", data: report };
    }
    await sleep(POLL_MS);
    if (stopping.aborted || clientGone.aborted) return;
    report = await liveReport(coordination, await getRun(backends.ledger, Number(report.run)));
  }
  yield { event: "end", data: report };
}
