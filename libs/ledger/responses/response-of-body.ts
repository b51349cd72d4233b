import { z } from "zod";
import { isoTime } from "../db/clock.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

const headers = z.record(z.string(), z.string());

export const bodyResponseSchema = z.object({
  url: z.string(),
  status: z.number(),
  fetchedAt: z.string(),
  source: z.string(),
  run: z.string().describe("The run that fetched it. Later ones may have reused it"),
  request: z.object({ method: z.string(), headers }).nullable().describe("Without anything that could be a secret"),
});

export type BodyResponse = z.output<typeof bodyResponseSchema>;

/** Tells apart the responses that have one body. */
export interface WantedResponse {
  url?: string | undefined;
  /** It was fetched or reused by this run. */
  run?: number | undefined;
  fetchedAt?: Date | undefined;
  sources?: readonly string[] | undefined;
}

/** The newest response with this body that fits. */
export async function responseOfBody(
  session: Session,
  sha256: string,
  { url, run, fetchedAt, sources }: WantedResponse,
): Promise<(BodyResponse & { headers: Record<string, string> }) | undefined> {
  const body = Buffer.from(sha256, "hex");
  let found = db
    .selectFrom("responses")
    .innerJoin("runs", "runs.id", "responses.run")
    .select(["url", "status", "headers", "request", "source"])
    .select((eb) => [isoTime(eb.ref("fetchedAt")).as("fetchedAt"), eb.cast<string>("run", "text").as("run")])
    .where(sql<boolean>`substr(sha256, 1, 6) = substr(${body}::bytea, 1, 6)`)
    .where("sha256", "=", body)
    .limit(1);
  if (url !== undefined) found = found.where(sql<boolean>`hashtext(url) = hashtext(${url})`).where("url", "=", url);
  if (fetchedAt) found = found.where("responses.fetchedAt", "=", fetchedAt);
  if (sources) found = found.where("source", "in", sources);
  if (run !== undefined) {
    // Not a filter, since a run that was retried may have reused what a later one fetched.
    found = found
      .where("source", "=", db.selectFrom("runs").select("source").where("id", "=", run))
      .orderBy(sql`responses.run <= ${run}`, "desc");
  }
  return (await session.rows(found.orderBy("responses.fetchedAt", "desc")))[0];
}
