/** An extraction is a preview of the built-in source `pages`: it is crawled like any run, and leaves only responses. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Catalog, CatalogEntry } from "../handlers/threads/catalog.ts";
import { type StartOutcome, startOutcomes } from "../ledger/reports/start-outcomes.ts";
import { discardPreviews } from "../ledger/retention/drop-runs.ts";
import { getRun } from "../ledger/runs/runs.ts";
import { startRun } from "../ledger/runs/start-run.ts";
import type { Action } from "../model/rendering.ts";
import { routeOf } from "../model/routes.ts";
import { isHttp } from "../model/scope.ts";
import { CreelError } from "../util/errors.ts";
import { type Coordination, codeOfRun } from "./context.ts";

export const EXTRACTORS = { plain: "pages.extract", guarded: "pages.guarded-extract" };
const CACHE_AGE = "24h";
const POLL_MS = 50;
const PATIENCE_MINUTES = 10;

const maybeText = z.string().nullable();

export const contentSchema = z.object({
  url: z.string().describe("As it was given"),
  kind: z.enum(["article", "page", "pdf", "office", "image", "text"]),
  title: maybeText,
  text: z.string(),
  markdown: z.string(),
  author: maybeText,
  date: maybeText,
  language: maybeText,
  anchors: z
    .array(z.object({ offset: z.number(), fragment: z.string() }))
    .optional()
    .describe("Where each page of a PDF, or each heading with an id, begins in the Markdown"),
  unreadPages: z
    .array(z.object({ page: z.number(), reason: z.string() }))
    .optional()
    .describe("Pages whose text is missing"),
});

export const failedSchema = z.object({ url: z.string(), error: z.string() });

export const extractionSchema = z.union([
  contentSchema.extend({
    finalUrl: z.string().describe("After redirects"),
    status: z.number(),
    fetchedAt: z.string(),
    sha256: z.string(),
    engine: z.string(),
    evaluated: z.array(z.unknown()).optional().describe("What each evaluate action gave"),
    screenshot: z.string().optional().describe("The SHA-256 of a PNG, which is at /v1/bodies/{sha256}"),
  }),
  failedSchema,
]);

export type Extraction = z.output<typeof extractionSchema>;

export interface ExtractOptions {
  selector?: string | undefined;
  engine?: string | undefined;
  screenshot: boolean;
  actions?: Action[] | undefined;
  fresh: boolean;
  guarded: boolean;
}

/** Responses are kept by a source's name, so what the address guard would refuse is never in a guarded caller's cache. */
export async function extractor(catalog: Catalog, guarded: boolean): Promise<CatalogEntry> {
  const entry = await catalog.builtIn(guarded ? EXTRACTORS.guarded : EXTRACTORS.plain);
  if (!entry) throw new CreelError('This installation lacks the built-in source "pages"');
  return entry;
}

function httpUrlOf(text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || !isHttp(url)) return undefined;
  url.hash = routeOf(url.hash);
  return url.href;
}

async function preview(
  { backends: { ledger }, catalog, nudge }: Coordination,
  urls: string[],
  { selector, engine, screenshot, actions = [], fresh, guarded }: ExtractOptions,
  clientGone: AbortSignal,
): Promise<StartOutcome[]> {
  const entry = await extractor(catalog, guarded);
  const params = await catalog.checkParams(entry, {
    urls: urls.join(" "),
    screenshot: String(screenshot),
    refresh: fresh ? "always" : CACHE_AGE,
    ...(selector !== undefined && { selector }),
    ...(engine !== undefined && { engine }),
    ...(actions.length > 0 && { actions: JSON.stringify(actions) }),
  });
  const code = codeOfRun(entry, params, guarded);
  // A click may send an order, so only the caller may repeat it.
  const settings = actions.length > 0 ? { ...code.settings, retries: 0 } : code.settings;
  const { id } = await startRun(ledger, { ...code, settings, mode: "preview" });
  try {
    nudge();
    const patience = AbortSignal.timeout(PATIENCE_MINUTES * 60_000);
    while (!clientGone.aborted && !patience.aborted && !(await getRun(ledger, id)).endedAt) await sleep(POLL_MS);
    const outcomes = await startOutcomes(ledger, id);
    // Where discovery itself failed, as for an engine that is not installed, its reason is every URL's.
    const common = outcomes.find(({ url }) => url === null)?.reason ?? null;
    return urls.map((url) => outcomes.find((found) => found.url === url) ?? { url, reason: common, record: null });
  } finally {
    await discardPreviews(ledger, id);
  }
}

/** One result for each URL, in their order. */
export async function extract(
  coordination: Coordination,
  given: string[],
  options: ExtractOptions,
  clientGone: AbortSignal,
): Promise<Extraction[]> {
  const urls = [...new Set(given.flatMap((text) => httpUrlOf(text) ?? []))];
  const outcomes = urls.length > 0 ? await preview(coordination, urls, options, clientGone) : [];
  return given.map((url) => {
    const href = httpUrlOf(url);
    const outcome = outcomes.find((found) => found.url === href);
    if (!outcome) return { url, error: "it is not a URL that begins with http:// or https://" };
    if (!outcome.record) return { url, error: outcome.reason ?? `no answer within ${PATIENCE_MINUTES} minutes` };
    const { data, ...response } = outcome.record;
    return extractionSchema.parse({ ...data, ...response, url });
  });
}
