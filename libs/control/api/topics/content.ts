import { z } from "zod";
import { actions } from "../../../handlers/source/action-schemas.ts";
import { requireRelease } from "../../../ledger/records/read-records.ts";
import { streamRevisions } from "../../../ledger/records/revisions.ts";
import { options } from "../../../util/validate.ts";
import { isGuarded, runId } from "../../context.ts";
import { extract, extractionSchema } from "../../extract.ts";
import { call } from "../call.ts";
import { data, flag, key, searchQuery, text, untrusted } from "../fields.ts";
import { page, pageOf, paging, readCursor } from "../paging.ts";
import { recordSchema } from "./records.ts";

export const CONTENT_CALLS = {
  extract: call(
    {
      method: "POST",
      path: "/v1/extract",
      summary:
        "Get the main content of pages or documents, in the order given. One that fails has an error in its place",
      audit: false,
      input: options({
        urls: z.array(text).min(1).max(100),
        selector: text.min(1).optional().describe("Only the elements that match this CSS selector"),
        engine: z.enum(["http", "browser", "auto"]).optional(),
        screenshot: flag.describe("Also keep a picture of each page, from the browser"),
        actions: actions
          .optional()
          .describe("Steps to take on each page in the browser, before it is read. They are not retried"),
        fresh: flag.describe("Ask the site, even where a response of the last 24 hours is stored"),
        untrusted,
      }),
      output: z.object({ items: z.array(extractionSchema) }),
    },
    async (coordination, { urls, untrusted, ...rest }, { signal }) => ({
      items: await extract(
        coordination,
        urls,
        { ...rest, guarded: isGuarded(coordination, { params: urls, untrusted }) },
        signal,
      ),
    }),
  ),
  search: call(
    {
      method: "GET",
      path: "/v1/sources/:source/search",
      summary: "Search the text of a source's released records, best first",
      input: options({
        source: text,
        query: searchQuery.describe('Words, "a phrase", or, -not'),
        kind: text.optional(),
        cursor: paging.cursor,
        limit: z.coerce.number().int().min(1).max(100).default(10),
      }),
      output: page(
        recordSchema.extend({
          score: z.number(),
          title: z.string().nullable(),
          snippet: z.string().describe("Plain text, with ** around the words that matched"),
        }),
      ),
    },
    async ({ backends }, { cursor, limit, ...search }) => {
      const { searchRecords } = await import("../../../ledger/records/search.ts");
      return pageOf(
        await searchRecords(backends.ledger, search, readCursor(cursor, z.tuple([z.number(), key])), limit + 1),
        limit,
        ({ place: _, ...hit }) => hit,
        ({ place }) => place,
      );
    },
  ),
  getSearchProgress: call(
    {
      method: "GET",
      path: "/v1/sources/:source/search/progress",
      summary: "Count the released records that are indexed. A search waits until it has indexed them all",
      input: options({ source: text }),
      output: z.object({ indexed: z.number(), records: z.number() }),
    },
    async ({ backends }, { source }) =>
      (await import("../../../ledger/records/search-index.ts")).indexProgress(backends.ledger, source),
  ),
  exportRevisions: call(
    {
      method: "GET",
      path: "/v1/sources/:source/revisions",
      summary: "Stream the records that changed since a released run, with their data then. A removed one has none now",
      input: options({ source: text, since: text, kind: text.optional() }),
      output: recordSchema.extend({ before: data.nullable() }),
      answers: "lines",
    },
    async ({ backends: { ledger } }, { since, ...filter }) => {
      const { id, run } = await requireRelease(ledger, filter.source);
      return {
        headers: { "creel-release": String(run) },
        chunks: await streamRevisions(ledger, filter, runId(since), id),
      };
    },
  ),
};
