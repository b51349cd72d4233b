import { z } from "zod";
import type { Ledger, Session } from "../../../ledger/db/ledger.ts";
import { cursorAt } from "../../../ledger/records/feed.ts";
import { latestRelease, type RecordFilter, requireRelease } from "../../../ledger/records/read-records.ts";
import { releaseOf } from "../../../ledger/records/release-series.ts";
import {
  recordsIn,
  streamLatestRelease,
  streamRecords,
  streamRelease,
} from "../../../ledger/records/stream-records.ts";
import { reportSchema } from "../../../ledger/reports/report.ts";
import { FORMAT_NAMES } from "../../../model/format-names.ts";
import { USES, type Use } from "../../../model/usage.ts";
import { NotFoundError, UsageError } from "../../../util/errors.ts";
import { flatten, peek } from "../../../util/peek.ts";
import { options, suggest } from "../../../util/validate.ts";
import { runId } from "../../context.ts";
import { describeSource } from "../../sources.ts";
import { unreleasedRun } from "../../unreleased.ts";
import { call } from "../call.ts";
import { data, flag, refuseSeveral, releaseId, searchQuery, text } from "../fields.ts";

const ALLOWED_USES = Object.fromEntries(USES.map((use) => [use, z.boolean()])) as Record<Use, z.ZodBoolean>;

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
      .object({ ...ALLOWED_USES, "tdm-policy": z.string() })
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
export async function unreleasedHeader(session: Session, source: string): Promise<Record<string, string>> {
  const run = unreleasedRun(await describeSource(session, source));
  return run ? { "creel-unreleased-run": run.run } : {};
}

/** A file with no records would hide a misspelt kind. */
export async function requireKind(session: Session, source: string, kind: string | undefined): Promise<void> {
  if (kind === undefined) return;
  const { kinds } = await describeSource(session, source);
  if (!kinds.includes(kind)) throw new UsageError(`${source} has no kind "${kind}". ${suggest(kind, kinds)}`);
}

/** The release that a call names by its run or by its own id, if it names one. */
export async function namedRelease(
  session: Session,
  source: string,
  { run, release }: { run?: string | undefined; release?: number | undefined },
): Promise<{ id: number; run: number } | undefined> {
  if (run !== undefined) return requireRelease(session, source, runId(run));
  return release === undefined ? undefined : releaseOf(session, source, release);
}

/** A search may first have to index the release, which a download does not wait for to begin. */
async function* streamMatches(ledger: Ledger, filter: RecordFilter, query: string | undefined) {
  if (query === undefined) return yield* streamRecords(ledger, filter);
  const { matchingRecords } = await import("../../../ledger/records/search.ts");
  yield* streamRecords(ledger, filter, await matchingRecords(ledger, filter.source, query));
}

export const RECORD_CALLS = {
  exportRecords: call(
    {
      method: "GET",
      path: "/v1/sources/:source/export",
      summary: "Stream a source's records, all of one release. The header creel-release names its release",
      input: options({
        source: text,
        kind: text.optional(),
        latest: flag,
        run: text.optional().describe("As that run's release left them"),
        release: releaseId.optional().describe("As that release left them, which may be a rollback"),
        query: searchQuery.optional().describe("Only the released records that this search finds"),
        format: z.enum(FORMAT_NAMES).exclude(["files"]).optional().describe("Answer with a file in this format"),
        omitReserved: text
          .transform((list) => list.split(",").map((use) => use.trim().toLowerCase()))
          .pipe(z.array(z.enum(USES)))
          .optional()
          .describe(`Leave out what a site reserves for any of these, separated by commas: ${USES.join(", ")}`),
      }),
      output: recordSchema,
      answers: "lines",
    },
    async ({ backends }, { run, release: asked, query, format, omitReserved, ...filter }) => {
      const { ledger } = backends;
      const { source, kind } = filter;
      refuseSeveral({ run, release: asked, query, latest: filter.latest || undefined });
      const wanted = await namedRelease(ledger, source, { run, release: asked });
      const known = wanted ?? (await latestRelease(ledger, filter.source));
      if (!known && !filter.latest) throw new NotFoundError(`${filter.source} has no release yet`);
      const unreleased = wanted ? {} : await unreleasedHeader(ledger, filter.source);
      if (format) await requireKind(ledger, source, kind);
      const isWhole = known && !filter.latest && query === undefined;
      const release = known?.run.toString() ?? null;
      const cursor = isWhole && (await cursorAt(ledger, source, known.id).catch(() => undefined));
      const headers = { "creel-release": release ?? "", ...(cursor && { "creel-cursor": cursor }), ...unreleased };
      const stream = wanted ? streamRelease : streamLatestRelease;
      const chunks = recordsIn(
        isWhole ? stream(ledger, filter, known) : streamMatches(ledger, filter, query),
        omitReserved,
      );
      if (!format) return { headers, chunks: (await peek(chunks)).all };
      const { downloadRecords } = await import("../../../delivery/download.ts");
      const label = [kind, asked && `release-${asked}`].filter(Boolean).join("-");
      const file = await downloadRecords(backends, { source, release, records: flatten(chunks) }, format, label);
      return { ...file, headers: { ...headers, ...file.headers } };
    },
  ),
};
