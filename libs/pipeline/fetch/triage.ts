import type { FetchClaim } from "../../ledger/frontier/claim-fetches.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { triage, triageByRobots } from "../../policy/fetch/triage.ts";
import type { Attempt } from "./attempt.ts";
import type { RobotsCache } from "./robots-cache.ts";

export type Plan =
  | { to: "settle"; outcome: FetchOutcome }
  | { to: "reuse"; stored: NonNullable<FetchClaim["stored"]> }
  | { to: "send"; crawlDelayMs: number };

/** Triages a request, and reads robots.txt only where the answer depends on it. */
export async function planFor(attempt: Attempt, robots: RobotsCache): Promise<Plan> {
  const plan = triage(attempt, Date.now()) ?? triageByRobots(attempt, await robots.rulesFor(attempt));
  return plan.to === "settle" ? { to: "settle", outcome: attempt.outcome(plan.decision) } : plan;
}
