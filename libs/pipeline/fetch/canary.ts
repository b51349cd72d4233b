import { type Canary, lastAnswered, untried } from "../../ledger/domains/canaries.ts";
import { refusedTooLong } from "../../policy/fetch/triage.ts";
import { Attempt } from "./attempt.ts";
import type { PlanningTools } from "./plan-batch.ts";
import { planFor } from "./triage.ts";

/** As a plain page, so that no download is read, and never singled out, so that a 503 pauses the domain. */
function attemptAt({ claim, run }: Attempt, canary: Canary): Attempt {
  const plain = { kind: "page", isStart: false, stored: null, singledOut: false, wasRefused: false } as const;
  return new Attempt({ ...claim, ...canary, ...plain }, run);
}

/** What to ask a refusing domain for in place of `attempt`, where the run has anything better. */
export async function canaryFor({ backends, robots }: PlanningTools, attempt: Attempt): Promise<Attempt | null> {
  // Past the limit the run has given the domain up.
  if (attempt.isRobots || refusedTooLong(attempt, 1)) return null;
  const answered = await lastAnswered(backends.ledger, attempt.claim);
  if (answered) return attemptAt(attempt, answered);
  const fresh = await untried(backends.ledger, attempt.claim);
  const canary = fresh && attemptAt(attempt, fresh);
  return canary && (await planFor(canary, robots)).to === "send" ? canary : null;
}
