/** The checks on what a run could not confirm. Each gives a result only where it fails. */
import type { CheckResult } from "../../model/results.ts";
import { COMPARED_FROM, EXAMPLES } from "./drift.ts";
import type { KnownPage } from "./page-states.ts";
import type { Verdict } from "./verdict.ts";

const MOST_UNCONFIRMED = 0.1;

/** Those that someone has released by hand before do not hold a run again. */
export function unconfirmedCheck(
  kind: string,
  verdicts: readonly (Verdict & { of: { id: string; isAccepted: boolean } })[],
  released: number,
): CheckResult | null {
  const unconfirmed = verdicts.filter(({ verdict, of }) => verdict === "unconfirmed" && !of.isAccepted);
  if (released < COMPARED_FROM || unconfirmed.length <= released * MOST_UNCONFIRMED) return null;
  return {
    name: `${kind}.unconfirmed`,
    passed: false,
    detail: `the site did not confirm ${unconfirmed.length} of the ${released} ${kind} records that were last released`,
    examples: unconfirmed.slice(0, EXAMPLES).map(({ of, reason }) => `${of.id}: ${reason}`),
  };
}

export function samePageCheck(twins: readonly KnownPage[]): CheckResult {
  return {
    name: "samePage",
    passed: false,
    detail: `${twins.length} pages that differed now show one and the same page, which gives records of its own`,
    examples: twins.slice(0, EXAMPLES).map(({ url }) => url),
  };
}
