import { z } from "zod";
import { inHex } from "../db/expressions.ts";
import { isSameExchange, lookUp } from "../db/fragments.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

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
  const ofExchange = db.selectFrom("responses").selectAll().where(isSameExchange(sql`wanted`));
  const [found] = await ledger.rows(
    db
      .selectFrom(sql`unnest(${keys}::uuid[])`.as("wanted"))
      .crossJoinLateral(lookUp(ofExchange).as("response"))
      .leftJoin("bodies", "bodies.sha256", "response.sha256")
      .select(["key", "url", "status", "headers"])
      .select(({ ref }) => [
        sql<string>`to_json(${ref("fetchedAt")})`.as("fetchedAt"),
        inHex(ref("response.sha256")).as("sha256"),
      ])
      .where((row) => row.or([row("response.sha256", "is", null), row("lost", "=", false)]))
      .orderBy("response.fetchedAt", "desc")
      .limit(1),
  );
  return found;
}
