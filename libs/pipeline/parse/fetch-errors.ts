import type { ParseClaim, ParsedPage } from "../../ledger/frontier/claim-parses.ts";
import { spoilsResponse } from "../../model/results.ts";
import { goesToOnError } from "../../policy/fetch/on-error.ts";

/**
 * Some errors show only once a response has been read, as a block page does. Pages that have an `onError` for theirs
 * are parsed again with it. Like `parse`, this gives only some of the pages where time runs out.
 */
export async function withErrorsHandled(
  pages: ParsedPage[],
  parse: (claims: ParseClaim[]) => Promise<ParsedPage[]>,
): Promise<ParsedPage[]> {
  const spoiling = new Map<ParseClaim, boolean>();
  for (const { claim, result } of pages) {
    const { ending } = result;
    if (ending?.stage !== "fetch" || !goesToOnError(claim.kind, JSON.parse(claim.details), ending.cause)) continue;
    claim.error = { cause: ending.cause, reason: ending.reason };
    spoiling.set(claim, spoilsResponse(result));
  }
  if (spoiling.size === 0) return pages;
  const handled = await parse([...spoiling.keys()]);
  for (const { claim, result } of handled) if (spoiling.get(claim)) result.isResponseSpoilt = true;
  return [...pages.filter(({ claim }) => !spoiling.has(claim)), ...handled];
}
