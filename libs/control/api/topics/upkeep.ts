import { z } from "zod";
import { reportSchema } from "../../../ledger/reports/report.ts";
import { options } from "../../../util/validate.ts";
import type { Coordination } from "../../context.ts";
import { forget } from "../../retention/forget.ts";
import { DEFAULT_GRACE_MS, type Pruned, prune, prunedNote, prunedSchema } from "../../retention/prune.ts";
import { call } from "../call.ts";
import { duration, flag, text } from "../fields.ts";

const verdict = z.object({ passed: z.boolean(), checks: reportSchema.shape.checks });
const progress = z.object({ bodies: z.object({ checked: z.int(), total: z.int() }) });

async function* examine(coordination: Coordination, quick: boolean) {
  const { doctor } = await import("../../doctor.ts");
  for await (const step of doctor(coordination, quick)) yield [step];
}

export const UPKEEP_CALLS = {
  prune: call(
    {
      method: "POST",
      path: "/v1/prune",
      summary: "Drop old runs, and the responses and segments that nothing cites",
      audit: (pruned: Pruned) => ({ note: prunedNote(pruned) }),
      input: options({
        source: text.optional(),
        keep: z
          .int()
          .min(1)
          .optional()
          .describe("Default 3. With neither this nor olderThan, a source's retention applies"),
        olderThan: duration.optional(),
        grace: duration.optional().describe("Default 1h"),
        dryRun: flag.describe("Only count what would go"),
        unknown: flag.describe("In an adopted store, also delete the segments that this ledger does not know"),
      }),
      output: prunedSchema,
    },
    (coordination, { olderThan, grace = DEFAULT_GRACE_MS, ...rest }) =>
      prune(coordination, { olderThanMs: olderThan, graceMs: grace, ...rest }),
  ),
  forgetSource: call(
    {
      method: "DELETE",
      path: "/v1/sources/:source",
      summary: "Delete all of a source's data, and free its name. Refused while it has an open run",
      // It rewrites segments that other sources share.
      scope: "fleet",
      audit: (pruned: Pruned) => ({ note: prunedNote(pruned) }),
      input: options({ source: text }),
      output: prunedSchema,
    },
    (coordination, { source }) => forget(coordination, source),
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
  backUp: call(
    {
      method: "POST",
      path: "/v1/backup",
      summary: "Stream a consistent copy of the ledger and the store, as a tar file for creel restore",
      // It holds every source's cookies.
      needs: "admin",
      input: options({}),
      output: z.unknown(),
      answers: "bytes",
    },
    async ({ backends, ownership }) => {
      await backends.store.check();
      await ownership.role();
      const { takeBackup } = await import("../../backup/take-backup.ts");
      return { headers: { "content-type": "application/x-tar" }, chunks: takeBackup(backends) };
    },
  ),
  doctor: call(
    {
      method: "POST",
      path: "/v1/doctor",
      summary: "Check the services, and the store against the ledger",
      // It must answer while the ledger is down.
      audit: false,
      input: options({ quick: flag }),
      output: verdict,
    },
    async (coordination, { quick }) => {
      let last: unknown;
      for await ([last] of examine(coordination, quick));
      return verdict.parse(last);
    },
  ),
  watchDoctor: call(
    {
      method: "POST",
      path: "/v1/doctor/progress",
      summary: "The same checks, as lines that count the bodies checked so far, and last the verdict",
      audit: false,
      input: options({ quick: flag }),
      output: z.union([progress, verdict]),
      answers: "lines",
    },
    async (coordination, { quick }) => ({ chunks: examine(coordination, quick) }),
  ),
};
