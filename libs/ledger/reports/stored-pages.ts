import { z } from "zod";
import type { Json } from "../../util/json.ts";
import { inHex, jsonObject, jsonRows, textField } from "../db/expressions.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { recordId, recordsOfPage, versionData } from "../records/observed.ts";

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
  const records = recordsOfPage(run).select([
    "kind",
    recordId("o.record").as("id"),
    versionData("o.record", "o.version").as("data"),
  ]);
  return ledger.stream(
    db
      .selectFrom("requests")
      .innerJoin("responses", (join) =>
        join.onRef("responses.key", "=", "responseKey").onRef("responses.run", "=", "responseRun"),
      )
      .innerJoin("bodies", "bodies.sha256", "responses.sha256")
      .select(({ ref }) => [
        "requests.key",
        "requests.url",
        textField(ref("details"), "handler").$notNull().as("handler"),
        sql<Json>`${ref("details")}::json -> 'data'`.as("data"),
        jsonObject({
          url: ref("responses.url"),
          status: ref("status"),
          headers: ref("headers"),
          fetchedAt: ref("responses.fetchedAt").$castTo<string>(),
          sha256: inHex(ref("bodies.sha256")),
          engine: ref("engine"),
          attachments: ref("attachments"),
        }).as("response"),
        jsonRows(records).as("records"),
      ])
      .where("requests.run", "=", run)
      .where("kind", "=", "page")
      .where("status", "<", 300)
      .where("lost", "=", false)
      .where(({ or, and }) => or([and({ state: "done", cause: null }), and({ state: "failed", stage: "parse" })]))
      .orderBy(sql`requests.url collate "C"`)
      .orderBy("requests.key"),
  );
}
