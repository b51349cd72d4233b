import type { Ledger } from "../../ledger/db/ledger.ts";
import type { FetchOutcome } from "../../ledger/frontier/commit-fetches.ts";
import { earlierFetchErrors } from "../../ledger/frontier/replay.ts";
import { requestKey, variantOf } from "../../model/identity.ts";
import { skipped } from "../../model/request.ts";
import { goesToOnError } from "../../policy/fetch/on-error.ts";
import type { Attempt } from "./attempt.ts";

/**
 * An error with no response leaves nothing in the store, so a replay takes it from the request of the run that it
 * replays. That may have had no `onError` yet.
 */
export async function withReplayedError(
  ledger: Ledger,
  attempt: Attempt,
  outcome: FetchOutcome,
): Promise<FetchOutcome> {
  const { claim, details, hop } = attempt;
  if (!claim.site.offline || details.onError === undefined || !("cause" in outcome.next)) return outcome;
  const variant = variantOf(claim.kind, { ...details, onError: undefined });
  const plainKey = requestKey(hop?.trail[0] ?? claim.responseKey, variant, details.after !== undefined);
  const errors = await earlierFetchErrors(ledger, claim.id, plainKey);
  const error = errors.find(({ cause }) => goesToOnError(claim.kind, details, cause));
  return error ? attempt.end(skipped(error.cause, error.reason)) : outcome;
}
