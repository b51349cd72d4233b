/** A run's pace over time, read from when each of its requests was last answered. */

import { z } from "zod";
import { ledgerNow } from "../db/clock.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { IS_COUNTED } from "../frontier/request-states.ts";
import type { Run } from "../runs/runs.ts";

const MOST_STEPS = 60;

export const throughputSchema = z.object({
  from: z.string().describe("When the first step begins"),
  stepSeconds: z.number(),
  steps: z.array(z.object({ requests: z.number(), failed: z.number().describe("Those of the requests that failed") })),
});

export async function throughputOf(session: Session, run: Run): Promise<z.output<typeof throughputSchema>> {
  const seconds = ((run.endedAt ?? (await ledgerNow(session))).getTime() - run.startedAt.getTime()) / 1000;
  // Doubling keeps the steps still from one reading to the next.
  const stepSeconds = 2 ** Math.ceil(Math.log2(Math.max(1, seconds / MOST_STEPS)));
  const from = run.startedAt.toISOString();
  const stepOfRequest = sql<number>`floor(extract(epoch from fetched_at - ${from}::timestamptz) / ${stepSeconds}::integer)::integer`;
  const rows = await session.rows(
    db
      .selectFrom("requests")
      .select(({ fn }) => [
        stepOfRequest.as("step"),
        fn.countAll<number>().as("requests"),
        fn.countAll<number>().filterWhere("state", "=", "failed").as("failed"),
      ])
      .where("run", "=", run.id)
      .where(IS_COUNTED)
      .where("fetchedAt", "is not", null)
      .where("state", "not in", ["waiting", "queued", "fetching"])
      .groupBy("step"),
  );
  const byStep = new Map(rows.map(({ step, ...counts }) => [step, counts]));
  const length = Math.floor(seconds / stepSeconds) + 1;
  return {
    from,
    stepSeconds,
    steps: Array.from({ length }, (_, step) => byStep.get(step) ?? { requests: 0, failed: 0 }),
  };
}
