import { z } from "zod";
import type { Json } from "../../util/json.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { observationsOf, versionData } from "../records/observed.ts";

const json = z.unknown() as z.ZodType<Json>;

export const storedPageSchema = z.object({
  key: z.string().describe("The same for the same request in another run"),
  url: z.string(),
  handler: z.string(),
  data: json,
  response: z.object({
    url: z.string(),
    status: z.number(),
    headers: z.record(z.string(), z.string()),
    fetchedAt: z.string(),
    sha256: z.string(),
    engine: z.string(),
    attachments: z
      .object({ screenshot: z.string(), captured: z.string(), evaluated: z.string() })
      .partial()
      .nullable()
      .describe("The SHA-256 of each body that is stored beside a rendered page"),
  }),
  records: z.array(z.object({ kind: z.string(), id: z.string(), data: z.record(z.string(), json) })),
});

/** A response that went to a handler, with what the handler was told and the records that it gave. */
export type StoredPage = z.output<typeof storedPageSchema>;

/** Those of a run's pages whose bodies the store still has, by URL. */
export function streamStoredPages(ledger: Ledger, run: number): AsyncIterable<StoredPage[]> {
  const response = sql<
    StoredPage["response"]
  >`json_build_object('url', responses.url, 'status', status, 'headers', headers,
    'fetchedAt', responses.fetched_at, 'sha256', encode(responses.sha256, 'hex'), 'engine', engine, 'attachments', attachments)`;
  const records = sql<StoredPage["records"]>`(
    select coalesce(json_agg(json_build_object('kind', o.kind, 'id', (select id from records where record = o.record),
      'data', ${versionData("o.record", "o.version")})), '[]')
    from citations c ${observationsOf("c.output")} where (c.run, c.page) = (${run}, requests.key))`;
  return ledger.stream(
    db
      .selectFrom("requests")
      .innerJoin("responses", (join) =>
        join.onRef("responses.key", "=", "responseKey").onRef("responses.run", "=", "responseRun"),
      )
      .innerJoin("bodies", "bodies.sha256", "responses.sha256")
      .select(["requests.key", "requests.url", sql<string>`details::json ->> 'handler'`.as("handler")])
      .select([sql<Json>`details::json -> 'data'`.as("data"), response.as("response"), records.as("records")])
      .where("requests.run", "=", run)
      .where("kind", "=", "page")
      .where("status", "<", 300)
      .where("lost", "=", false)
      .where(({ or, and }) => or([and({ state: "done", cause: null }), and({ state: "failed", stage: "parse" })]))
      .orderBy(sql`requests.url collate "C"`)
      .orderBy("requests.key"),
  );
}
