import { z } from "zod";
import { reportSchema } from "../../../ledger/reports/report.ts";
import { options } from "../../../util/validate.ts";
import { prune, prunedSchema } from "../../prune.ts";
import { call } from "../call.ts";
import { duration, flag, text } from "../fields.ts";

export const UPKEEP_CALLS = {
  prune: call(
    {
      method: "POST",
      path: "/v1/prune",
      summary: "Drop old runs, and the responses and segments that nothing cites",
      input: options({
        source: text.optional(),
        keep: z.int().min(1).default(3),
        olderThan: duration.prefault("0"),
        grace: duration.prefault("1h"),
        dryRun: flag.describe("Only count what would go"),
        unknown: flag.describe("In an adopted store, also delete the segments that this ledger does not know"),
      }),
      output: prunedSchema,
    },
    (coordination, { keep, olderThan, grace, ...rest }) =>
      prune(coordination, { keepRuns: keep, olderThanMs: olderThan, graceMs: grace, ...rest }),
  ),
  adoptStore: call(
    {
      method: "POST",
      path: "/v1/store/adopt",
      summary: "Make this ledger the owner of its store, in place of another",
      input: options({}),
      output: z.object({ adopted: z.boolean().describe("False where it was the owner already") }),
    },
    async ({ ownership }) => ({ adopted: await ownership.adopt() }),
  ),
  doctor: call(
    {
      method: "POST",
      path: "/v1/doctor",
      summary: "Check the services, and the store against the ledger",
      input: options({ quick: flag }),
      output: z.object({ passed: z.boolean(), checks: reportSchema.shape.checks }),
    },
    async (coordination, { quick }) => {
      const { doctor } = await import("../../doctor.ts");
      const checks = await doctor(coordination, quick);
      return { passed: checks.every(({ passed }) => passed), checks };
    },
  ),
};
