/**
 * Moves a run's session on by one step. Workers only end requests. All else happens here, under the run's exclusive
 * lock and from the ledger alone, so any parser may call it at any time, and a fleet logs in once.
 */

import { addCount } from "../../model/counts.ts";
import { endingFor, failed, skipped } from "../../model/request.ts";
import type { SessionSettings } from "../../model/session.ts";
import { mayTryAgain } from "../../policy/session/login-attempts.ts";
import { type Move, nextMove, type SessionEvidence } from "../../policy/session/renewal.ts";
import { NOW } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import type { Queued } from "../domains/sites.ts";
import { makeDomainsDue } from "../domains/wakeups.ts";
import { isOutOfTime, pastMaxSeconds } from "../frontier/time-budget.ts";
import { type LockedRun, withRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import * as lapses from "./lapsed-requests.ts";
import { forgetAttempts, markAttempts, readAttempts } from "./login-attempts.ts";
import { changeSession, clearCookies, domainsOf, isReplay, readSession, type SessionRow } from "./sessions.ts";
import { addSteps, checksFor, dropSteps, readSteps, type StoredStep } from "./steps.ts";

interface Renewal {
  transaction: Transaction;
  run: Run;
  locked: LockedRun;
  row: SessionRow;
  steps: StoredStep[];
  lapsed: lapses.LapsedRequest[];
}

type MoveTo<To extends Move["to"]> = Extract<Move, { to: To }>;

/** All that is known of a session without the run's lock. */
export function glanceAt(run: Run, settings: SessionSettings, row: SessionRow): SessionEvidence {
  return {
    ...{ settings, counts: run.counts, phase: row.phase, tries: row.tries, outcome: row.outcome },
    proxies: run.settings.proxies.length,
    isReplay: isReplay(run),
    wasProved: row.proof !== null,
    hasBearer: Boolean(row.tokens?.bearer),
    ...{ mayTryAgain: true, isBusy: false, steps: [], lapsed: null, trial: null },
  };
}

async function readTrial(session: Session, { trial }: SessionRow): Promise<SessionEvidence["trial"]> {
  if (trial === null) return null;
  const [ended] = await session.rows(db.selectFrom("ended_requests").select("cause").where("id", "=", trial));
  return ended ?? null;
}

async function logIn(renewal: Renewal, { isProved, switchesProxy }: MoveTo<"logIn">): Promise<Queued> {
  const { transaction, run, locked, row, steps } = renewal;
  dropSteps(transaction, locked, steps);
  if (isProved) await forgetAttempts(transaction, run);
  // A site that still knows the visitor would not show its form.
  await clearCookies(transaction, run.id);
  await changeSession(transaction, run.id, {
    phase: "login",
    tries: isProved ? 1 : row.tries + 1,
    proxy: row.proxy + Number(switchesProxy ?? false),
    ...{ tokens: null, loggedInAt: null, trial: null },
  });
  addCount(locked.counts, "logins");
  return addSteps(transaction, run, locked, row.login ? [row.login] : []);
}

async function finishLogin(renewal: Renewal, { outcome, formUrl }: MoveTo<"finishLogin">): Promise<Queued> {
  const { transaction, run, locked, row, steps, lapsed } = renewal;
  await markAttempts(transaction, run.id, true);
  const loginUrls = [...row.loginUrls.slice(0, 1), ...(formUrl ? [formUrl] : [])];
  await changeSession(transaction, run.id, { outcome, loginUrls, loggedInAt: NOW });
  const [trial] = lapsed;
  if (!trial) return resume(renewal, { to: "resume" });
  dropSteps(transaction, locked, steps);
  await changeSession(transaction, run.id, { phase: "trial", trial: trial.id });
  const queued = await lapses.askAgain(transaction, locked, [trial]);
  await lapses.putFirst(transaction, trial.id);
  return queued;
}

async function check({ transaction, run, locked, row, lapsed }: Renewal): Promise<Queued> {
  await changeSession(transaction, run.id, { phase: "check" });
  return addSteps(transaction, run, locked, await checksFor(transaction, row, lapsed[0]?.id ?? 0));
}

async function resume(renewal: Renewal, { isProved, refuses, proof }: MoveTo<"resume">): Promise<Queued> {
  const { transaction, run, locked, row, steps, lapsed } = renewal;
  dropSteps(transaction, locked, steps);
  if (isProved || proof) await forgetAttempts(transaction, run);
  await changeSession(transaction, run.id, {
    phase: "live",
    proof: proof ?? row.proof,
    trial: null,
    ...(isProved && { tries: 0, proof: row.trial }),
  });
  const isRefused = ({ id }: lapses.LapsedRequest) => refuses === "all" || (refuses === "trial" && id === row.trial);
  const cutOff = isReplay(run) ? await lapses.cutOffBefore(transaction, run, lapsed) : undefined;
  await lapses.giveUp(transaction, locked, lapsed.filter(isRefused), (request) =>
    isOutOfTime(locked) || cutOff?.has(request.id)
      ? pastMaxSeconds(run.settings.limits)
      : endingFor(request, skipped("login", `${request.reason}, although the run is logged in`)),
  );
  const rest = lapsed.filter((request) => !isRefused(request));
  await lapses.askAgain(transaction, locked, rest);
  if (row.phase === "live") return new Map();
  await makeDomainsDue(transaction, run.id);
  return new Map((await domainsOf(transaction, run.id)).map((domain) => [domain, Number.POSITIVE_INFINITY]));
}

/** The login's last requests stay, for `creel failures` and the console to show. */
async function fail({ transaction, run, locked, lapsed }: Renewal, { reason }: MoveTo<"fail">): Promise<void> {
  await markAttempts(transaction, run.id, false);
  await changeSession(transaction, run.id, { phase: "failed", outcome: reason, tokens: null, loggedInAt: null });
  await lapses.distrustLapsed(transaction, lapsed);
  await lapses.giveUp(transaction, locked, lapsed, (request) =>
    failed("login", `${request.reason}, and no login helps`),
  );
}

async function make(move: Move, renewal: Renewal): Promise<Queued> {
  switch (move.to) {
    case "logIn":
      return logIn(renewal, move);
    case "finishLogin":
      return finishLogin(renewal, move);
    case "check":
      return check(renewal);
    case "resume":
      return resume(renewal, move);
    case "drain":
      await changeSession(renewal.transaction, renewal.run.id, { phase: "draining" });
      break;
    case "fail":
      await fail(renewal, move);
      break;
  }
  return new Map();
}

/** Gives what was done, and what that has queued. Null where the run is not running. */
export function tendSession(
  ledger: Ledger,
  run: Run,
  settings: SessionSettings,
): Promise<{ move: Move; queued: Queued } | null> {
  return withRun(ledger, run.id, async (transaction, locked) => {
    const row = await readSession(transaction, run.id);
    if (!row || locked.state !== "running") return null;
    if (row.phase === "draining" && locked.counts["network.redirects"])
      await lapses.putRedirectsFirst(transaction, run.id);
    const [steps, lapsed, isBusy, trial, attempts] = await Promise.all([
      row.phase === "login" || row.phase === "check" ? readSteps(transaction, row) : [],
      lapses.readLapsed(transaction, run.id),
      lapses.isBusy(transaction, locked),
      readTrial(transaction, row),
      readAttempts(transaction, run.source),
    ]);
    const move = nextMove({
      ...glanceAt(run, settings, row),
      ...{ steps, isBusy, trial, counts: locked.counts, lapsed: lapsed[0] ?? null },
      mayTryAgain: mayTryAgain(attempts, run.id),
    });
    return { move, queued: await make(move, { transaction, run, locked, row, steps, lapsed }) };
  });
}
