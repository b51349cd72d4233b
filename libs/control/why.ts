import { z } from "zod";
import type { Ledger } from "../ledger/db/ledger.ts";
import { startHostsAt } from "../ledger/domains/sites.ts";
import { findVerdicts } from "../ledger/records/verdicts.ts";
import { tracedRequestSchema, traceRecords, traceUrl } from "../ledger/reports/trace.ts";
import { findRun, type Run } from "../ledger/runs/runs.ts";
import { normaliseUrl, responseKey } from "../model/identity.ts";
import { bareHost, isHttp, type OutOfScope, Scope } from "../model/scope.ts";

export const whySchema = tracedRequestSchema.partial().extend({
  source: z.string(),
  run: z.string(),
  parserVersion: z.string(),
  state: z
    .string()
    .describe("done, skipped, failed or open; out-of-scope or unknown where the run has no such request"),
  reason: z.string().nullable(),
  record: z.unknown().optional().describe("The record that was asked about, with its provenance"),
  verdicts: z
    .array(
      z.object({
        kind: z.string(),
        id: z.string(),
        verdict: z.enum(["removed", "unconfirmed", "unlinked"]),
        reason: z.string(),
        run: z.string(),
        since: z.string().nullable().describe("Since when releases have kept it in doubt"),
      }),
    )
    .describe("Why that record, or those that the URL used to give, were kept or removed"),
  others: z.array(tracedRequestSchema).describe("Further requests for the URL, with other handlers or data"),
});

export type Why = z.output<typeof whySchema>;

type Trace = Omit<Why, "verdicts">;

const OUT_OF_SCOPE: Record<OutOfScope, string> = {
  scheme: "it is not an HTTP URL",
  domain: "its host is out of scope",
  exclude: "scope.exclude matches it",
  include: "scope.include does not match it",
};

function about(run: Run): Pick<Why, "source" | "run" | "parserVersion" | "others"> {
  return { source: run.source, run: String(run.id), parserVersion: run.parserVersion, others: [] };
}

async function whyUrl(ledger: Ledger, run: Run, url: URL): Promise<Trace> {
  url.hash = "";
  const [first, ...others] = await traceUrl(ledger, run.id, url.href, responseKey(run.source, normaliseUrl(url), {}));
  if (first) return { ...about(run), ...first, others };
  const { scope } = run.settings;
  const isOffsite = !scope.domains && (await startHostsAt(ledger, run.id, [bareHost(url)])).length === 0;
  const refusal =
    new Scope(scope).refusal(url, { leadsToPages: false }) ?? (isOffsite && !run.prunedAt ? "domain" : null);
  if (refusal) return { ...about(run), url: url.href, state: "out-of-scope", reason: OUT_OF_SCOPE[refusal] };
  const reason = run.prunedAt ? "the run's requests have been pruned" : "no handler of this run followed a link to it";
  return { ...about(run), url: url.href, state: "unknown", reason };
}

async function trace(ledger: Ledger, run: Run, subject: string): Promise<Trace> {
  const url = URL.parse(subject);
  const ofUrl = url && isHttp(url) ? await whyUrl(ledger, run, url) : null;
  if (ofUrl?.path) return ofUrl;
  const [found] = await traceRecords(ledger, run.source, subject);
  if (!found)
    return (
      ofUrl ?? { ...about(run), state: "unknown", reason: `"${subject}" is neither an HTTP URL nor the id of a record` }
    );
  const [request, ...others] = found.requests;
  const origin = (await findRun(ledger, Number(found.record.provenance.run))) ?? run;
  return {
    ...about(origin),
    state: "done",
    reason: null,
    url: found.record.provenance.url,
    ...request,
    others,
    record: found.record,
  };
}

/** What became of a URL in a run, or where the record with that id came from, and why it was kept or removed. */
export async function why(ledger: Ledger, run: Run, subject: string): Promise<Why> {
  const url = URL.parse(subject);
  const key = url && isHttp(url) ? responseKey(run.source, normaliseUrl(url), {}) : null;
  return {
    ...(await trace(ledger, run, subject)),
    verdicts: await findVerdicts(ledger, run, { id: subject, responseKey: key }),
  };
}
