/** Asks the ledger what the decision on a response needs to know. */
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { type Head, leavesHost, redirectTarget } from "../../policy/fetch/redirects.ts";
import * as responses from "../../policy/fetch/responses.ts";
import type { Attempt } from "./attempt.ts";

/** Whether a redirect to `to` leads to another host that is in the run's scope. */
export async function isOtherStartHost(attempt: Attempt, to: URL): Promise<boolean> {
  return leavesHost(attempt, to) && attempt.run.hasHostInScope(to);
}

export async function afterResponse(attempt: Attempt, head: Head, how: responses.Provenance): Promise<FetchOutcome> {
  const to = redirectTarget(attempt, head);
  const isStartHost = to !== null && (await isOtherStartHost(attempt, to));
  return attempt.outcome(responses.afterResponse(attempt, head, how, isStartHost));
}
