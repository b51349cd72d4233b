import { z } from "zod";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { REFUSED_CALLS } from "../../model/rendering.ts";
import type { Hop, RequestDetails } from "../../model/request.ts";
import { columnsOf, jsonRows } from "../db/expressions.ts";
import { listOf, lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, type Query, sql } from "../db/sql.ts";
import { recordId, recordsOfPage } from "../records/observed.ts";
import { rowsOf, selectExported } from "../records/select-exported.ts";
import { failureSchema, RESPONSE_OF_REQUEST } from "./failures.ts";

const MOST_SHOWN = 100;

export const tracedRequestSchema = z.object({
  url: z.string(),
  state: z.string().describe("done, skipped, failed, or open"),
  cause: z.string().nullable(),
  reason: z.string().nullable(),
  handler: z.string(),
  depth: z.number(),
  probe: z
    .enum(["direct", "again"])
    .nullable()
    .describe("No link led to it: Creel asked directly for a page of the last release, or again for a list"),
  redirectedTo: z.string().nullable(),
  response: failureSchema.shape.response,
  refusedCalls: z
    .array(z.object({ url: z.string(), cause: z.string(), reason: z.string() }))
    .describe("The first ten of a rendered page's own requests that were not sent"),
  foundOn: z.string().nullable().describe("The page that led to it; null for a start URL"),
  path: z.array(z.string()).describe("The URLs from its start URL to itself"),
  records: z.array(z.object({ kind: z.string(), id: z.string() })),
  rejected: z.array(z.object({ kind: z.string(), reason: z.string() })).describe("Its records that were rejected"),
});

export type TracedRequest = z.output<typeof tracedRequestSchema>;

async function trace(session: Session, run: number, condition: Query<boolean>): Promise<TracedRequest[]> {
  const state = sql<string>`case when state in ('done', 'skipped', 'failed') then state else 'open' end`;
  const ofRequest = columnsOf("requests");
  const refused = db
    .selectFrom("responses")
    .select(({ ref }) => ref("headers", "->>").key(REFUSED_CALLS).as("calls"))
    .where("key", "=", ofRequest("responseKey"))
    .where("run", "=", ofRequest("responseRun").$notNull())
    .where("engine", "=", "browser");
  const path = db
    .withRecursive("ancestry(url, parent, steps)", (query) =>
      db
        .selectNoFrom([ofRequest("url").as("url"), ofRequest("parent").as("parent"), literal<number>(0).as("steps")])
        .unionAll(
          query
            .selectFrom("ancestry")
            .crossJoinLateral(({ selectFrom }) =>
              lookUp(
                selectFrom("requests as r").select(["r.url", "r.parent"]).whereRef("r.id", "=", "ancestry.parent"),
              ).as("up"),
            )
            .select((eb) => ["up.url", "up.parent", eb("steps", "+", 1).as("steps")]),
        ),
    )
    .selectFrom("ancestry")
    .select("url")
    .orderBy("steps", "desc");
  const records = recordsOfPage(run)
    .select(["kind", recordId("o.record").as("id")])
    .orderBy("kind")
    .orderBy("id");
  const rejected = db
    .selectFrom("rejections")
    .select(["kind", "reason"])
    .where("run", "=", run)
    .where("request", "=", ofRequest("id"))
    .orderBy("position");
  const requests = db.selectFrom("requests").selectAll().where("run", "=", run).where("kind", "<>", "robots");
  const rows = await session.rows(
    db
      .selectFrom(requests.where(condition).orderBy("id").limit(MOST_SHOWN).as("requests"))
      .select(["url", state.as("state"), "cause", "reason", "depth", "probe", "details", "hop"])
      .select([RESPONSE_OF_REQUEST.as("response"), refused.as("refused"), listOf(path).as("path")])
      .select([jsonRows(records.limit(MOST_SHOWN)).as("records"), jsonRows(rejected.limit(MOST_SHOWN)).as("rejected")]),
  );
  return rows.map(({ details, hop, refused, ...row }) => ({
    ...row,
    handler: (JSON.parse(details) as RequestDetails).handler,
    redirectedTo: hop ? (JSON.parse(hop) as Hop).url : null,
    refusedCalls: refused ? JSON.parse(decodeURIComponent(refused)) : [],
    foundOn: row.path.at(-2) ?? null,
  }));
}

/** The requests that were made for a URL, or that a redirect took through it. */
export function traceUrl(session: Session, run: number, url: string, responseKey: string): Promise<TracedRequest[]> {
  return trace(
    session,
    run,
    sql`(url = ${url} or response_key = ${responseKey}::uuid or strpos(hop, ${responseKey}::text) > 0)`,
  );
}

/** The released records with an id, or where none is released the latest, each with the request that gave it. */
export async function traceRecords(
  session: Session,
  source: string,
  id: string,
): Promise<{ record: ExportedRecord; requests: TracedRequest[] }[]> {
  const ranked = (table: "released" | "records", rank: number) =>
    rowsOf(table).select(literal(rank).as("rank")).where("source", "=", source).where("id", "=", id);
  const either = db.selectFrom(ranked("released", 0).unionAll(ranked("records", 1)).as("either"));
  const best = either.selectAll().distinctOn("record").orderBy("record").orderBy("rank");
  const rows = await session.rows(selectExported(best).select("cited.page as requestKey"));
  return Promise.all(
    rows.map(async ({ requestKey, ...record }) => ({
      record,
      requests: await trace(session, Number(record.provenance.run), sql`key = ${requestKey}::uuid`),
    })),
  );
}
