import { z } from "zod";
import type { Session } from "../../../ledger/db/ledger.ts";
import {
  latestRelease,
  requireRelease,
  streamChanges,
  streamRecords,
  streamRelease,
} from "../../../ledger/records/read-records.ts";
import { reportSchema } from "../../../ledger/reports/report.ts";
import { USES } from "../../../model/usage.ts";
import { NotFoundError, UsageError } from "../../../util/errors.ts";
import { options } from "../../../util/validate.ts";
import { runId } from "../../context.ts";
import { describeSource } from "../../sources.ts";
import { unreleasedRun } from "../../unreleased.ts";
import { call } from "../call.ts";
import { data, flag, text } from "../fields.ts";

export const recordSchema = z.object({
  kind: z.string(),
  id: z.string(),
  data,
  provenance: z.object({
    source: z.string(),
    run: z.string(),
    url: z.string(),
    status: z.number(),
    fetchedAt: z.string(),
    sha256: z.string(),
    engine: z.string(),
    parserVersion: z.string(),
    creelVersion: z.string(),
    license: reportSchema.shape.license,
    usage: z
      .object({ ...Object.fromEntries(USES.map((use) => [use, z.boolean()])), "tdm-policy": z.string() })
      .partial()
      .optional()
      .describe("The uses that the site allows (true) or reserves (false)"),
  }),
});

export const changeSchema = z.object({
  change: z.enum(["added", "changed", "removed"]),
  kind: z.string(),
  id: z.string(),
  before: data.nullable(),
  after: data.nullable(),
});

/** Tells a reader that the release is older than the source's latest run. */
async function unreleasedHeader(session: Session, source: string): Promise<Record<string, string>> {
  const run = unreleasedRun(await describeSource(session, source));
  return run ? { "creel-unreleased-run": run.run } : {};
}

export const RECORD_CALLS = {
  exportRecords: call(
    {
      method: "GET",
      path: "/v1/sources/:source/export",
      summary: "Stream a source's records from one snapshot. The header creel-release names its release",
      input: options({
        source: text,
        kind: text.optional(),
        latest: flag,
        run: text.optional().describe("As that run's release left them"),
      }),
      output: recordSchema,
      answers: "lines",
    },
    async ({ backends: { ledger } }, { run, ...filter }) => {
      if (run !== undefined && filter.latest) throw new UsageError('Give "run" or "latest", not both');
      const wanted = run === undefined ? undefined : await requireRelease(ledger, filter.source, runId(run));
      const known = wanted ?? (await latestRelease(ledger, filter.source));
      if (!known && !filter.latest) throw new NotFoundError(`${filter.source} has no release yet`);
      const unreleased = wanted ? {} : await unreleasedHeader(ledger, filter.source);
      const batches = (wanted ? streamRelease(ledger, filter, wanted) : streamRecords(ledger, filter))[
        Symbol.asyncIterator
      ]();
      const first = await batches.next();
      async function* chunks() {
        try {
          for (let batch = first; !batch.done; batch = await batches.next())
            yield batch.value.map(({ release: _, ...record }) => record);
        } finally {
          await batches.return?.();
        }
      }
      return {
        headers: {
          "creel-release": (first.done ? known?.run.toString() : first.value[0]?.release) ?? "",
          ...unreleased,
        },
        chunks: chunks(),
      };
    },
  ),
  exportChanges: call(
    {
      method: "GET",
      path: "/v1/sources/:source/changes/export",
      summary: "Stream the changes of the latest release, of one run's, or of all since a released run",
      input: options({ source: text, since: text.optional(), of: text.optional() }),
      output: changeSchema,
      answers: "lines",
    },
    async ({ backends }, { source, since, of }) => {
      if (since !== undefined && of !== undefined) throw new UsageError('Give "since" or "of", not both');
      const [sinceRun, ofRun] = [since, of].map((run) => (run === undefined ? undefined : runId(run)));
      return {
        headers: await unreleasedHeader(backends.ledger, source),
        chunks: await streamChanges(backends.ledger, source, sinceRun, ofRun),
      };
    },
  ),
};
