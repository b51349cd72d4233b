import { z } from "zod";
import type { Json } from "../../util/json.ts";
import type { Ledger } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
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
  }),
  records: z.array(z.object({ kind: z.string(), id: z.string(), data: z.record(z.string(), json) })),
});

/** A response that went to a handler, with what the handler was told and the records that it gave. */
export type StoredPage = z.output<typeof storedPageSchema>;

/** Those of a run's pages whose bodies the store still has, by URL. */
export function streamStoredPages(ledger: Ledger, run: number): AsyncIterable<StoredPage[]> {
  return ledger.stream(sql<StoredPage>`
    select requests.key, requests.url, details::json ->> 'handler' as handler, details::json -> 'data' as data,
      json_build_object('url', responses.url, 'status', status, 'headers', headers,
        'fetchedAt', responses.fetched_at, 'sha256', encode(sha256, 'hex')) as response,
      coalesce(given.records, '[]') as records
    from requests
    join responses on (responses.key, responses.run) = (response_key, response_run)
    join bodies using (sha256)
    cross join lateral (
      select json_agg(json_build_object('kind', kind, 'id', (select id from records where record = o.record),
        'data', ${versionData("o.record", "o.version")})) as records
      from citations c ${observationsOf("c.output")} where (c.run, c.page) = (${run}, requests.key)
    ) as given
    where requests.run = ${run} and kind = 'page' and status < 300 and not lost
      and (state = 'done' and cause is null or state = 'failed' and stage = 'parse')
    order by requests.url collate "C", requests.key`);
}
