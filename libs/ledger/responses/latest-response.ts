import { z } from "zod";
import { isSameExchange } from "../db/fragments.ts";
import type { Ledger } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

export const latestResponseSchema = z.object({
  url: z.string(),
  status: z.number(),
  headers: z.record(z.string(), z.string()),
  fetchedAt: z.string(),
  sha256: z.string().nullable().describe("Of the body; null where none was read"),
});

export type LatestResponse = z.output<typeof latestResponseSchema>;

type Keyed = LatestResponse & { key: string };

/** The newest of the responses with these keys, also after a POST, but for those whose body is gone. */
export async function latestResponse(ledger: Ledger, keys: string[]): Promise<Keyed | undefined> {
  const [found] = await ledger.rows(sql<Keyed>`
    select key, url, status, headers, to_json(fetched_at) as "fetchedAt", encode(sha256, 'hex') as sha256
    from unnest(${keys}::uuid[]) as wanted cross join lateral (
      select * from responses where ${isSameExchange(sql`wanted`)} offset 0
    ) as responses left join bodies using (sha256)
    where sha256 is null or not lost
    order by fetched_at desc limit 1`);
  return found;
}
