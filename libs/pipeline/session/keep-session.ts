import type { Run } from "../../ledger/runs/runs.ts";
import { forgetAttempts, markAttempts } from "../../ledger/sessions/login-attempts.ts";
import { readSession } from "../../ledger/sessions/sessions.ts";
import { glanceAt, tendSession } from "../../ledger/sessions/tend-session.ts";
import { requestCounts } from "../../model/counts.ts";
import type { CheckResult } from "../../model/results.ts";
import { LAPSED, SESSION_CHECK } from "../../model/session.ts";
import { seemToWork } from "../../policy/session/login-attempts.ts";
import { nextMove } from "../../policy/session/renewal.ts";
import type { Backends } from "../backends.ts";
import { wake, wakeDomains } from "../wake.ts";

/** Does what a run's session needs now. Gives how it stands, or the failed check that is to end the run. */
export async function keepSession(backends: Backends, run: Run): Promise<"live" | "renewing" | CheckResult> {
  const { ledger, log } = backends;
  const { session: settings } = run.settings;
  const row = settings && (await readSession(ledger, run.id));
  if (!settings || !row) return "live";
  const isQuiet = row.phase === "live" && !run.counts[`skipped.${LAPSED}`];
  if (isQuiet && nextMove(glanceAt(run, settings, row)).to === "wait") {
    if (requestCounts(run.counts).open > 0) return "live";
    if (!seemToWork(run.counts, row.proof !== null)) await markAttempts(ledger, run.id, false);
    // Without a login that ended, as when the time ran out during one, nothing has been learnt.
    else if (row.outcome !== null) await forgetAttempts(ledger, run);
    return "live";
  }
  const { move, queued } = (await tendSession(ledger, run, settings)) ?? {};
  if (!move || !queued || move.to === "wait") return "renewing";
  if (move.to === "fail") return { name: SESSION_CHECK, passed: false, detail: move.reason };
  if (move.to === "logIn") log.info("Logging in", { source: run.source, run: run.id });
  wakeDomains(backends, run.settings, queued);
  wake(backends, "parse", [{ run: run.id }]);
  return "renewing";
}
