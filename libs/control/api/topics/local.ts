/** What commands ask of the owner of their data directory, which handles these itself. */
import { z } from "zod";
import { reportSchema } from "../../../ledger/reports/report.ts";
import { backfillSchema } from "../../../ledger/schedules/backfills.ts";
import { options } from "../../../util/validate.ts";
import { text } from "../fields.ts";

export const LOCAL_CALLS = {
  prepare: {
    method: "POST",
    path: "/local/prepare",
    summary: "Start the pipeline, and offer it a source with the environment of the command that wants it run",
    audit: false,
    input: options({ source: text, file: text.optional(), environment: z.record(z.string(), z.string().optional()) }),
    output: z.object({}),
  },
  attend: {
    method: "POST",
    path: "/local/runs/:run/attend",
    summary: "Say whether a command is waiting for a run",
    audit: false,
    input: options({ run: text, attended: z.boolean() }),
    output: reportSchema,
  },
  attendBackfill: {
    method: "POST",
    path: "/local/backfills/:backfill/attend",
    summary: "Say whether a command is waiting for a backfill",
    audit: false,
    input: options({ backfill: text, attended: z.boolean() }),
    output: backfillSchema,
  },
} as const;
