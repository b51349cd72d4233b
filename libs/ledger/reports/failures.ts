import { z } from "zod";
import { isoTime } from "../db/clock.ts";
import { columnsOf, inHex, jsonObject } from "../db/expressions.ts";
import { lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, type Query, sql } from "../db/sql.ts";

export const failureSchema = z.object({
  url: z.string(),
  stage: z.enum(["discover", "fetch", "parse", "validate"]),
  cause: z.string(),
  reason: z.string(),
  handler: z.string().nullable(),
  retries: z.number(),
  response: z
    .object({ url: z.string(), status: z.number(), fetchedAt: z.string(), sha256: z.string().nullable() })
    .nullable()
    .describe("The stored response, whose body is at /v1/bodies/{sha256}"),
  record: z.object({ kind: z.string(), data: z.unknown() }).nullable().describe("The record that was rejected"),
});

export type Failure = z.output<typeof failureSchema>;

const ofRequest = columnsOf("requests");

/** Of a row of `requests`. */
export const RESPONSE_OF_REQUEST = db
  .selectFrom("responses")
  .select(({ ref }) =>
    jsonObject({
      url: ref("url"),
      status: ref("status"),
      sha256: inHex(ref("sha256")),
      fetchedAt: isoTime(ref("fetchedAt")),
    }).as("response"),
  )
  .where("key", "=", ofRequest("responseKey"))
  .where("run", "=", ofRequest("responseRun").$notNull());

/** Of `ended_requests`. A site's robots.txt fails its pages, not itself. */
export const IS_FAILURE = sql<boolean>`state = 'failed' and (select kind <> 'robots' from discovered_requests where id = ended_requests.id)`;

/** A request's id and a place among its rejections, where -1 is the request itself. */
export type FailurePlace = [request: number, position: number];

/** A run's failed requests and rejected records, in the order of their requests. */
export async function listFailures(
  session: Session,
  run: number,
  [request, position]: FailurePlace,
  limit: number,
  only: { stage?: string | undefined; cause?: string | undefined } = {},
): Promise<{ place: FailurePlace; failure: Failure }[]> {
  const isWanted = (stage: Query, cause: Query) =>
    sql<boolean>`${only.stage ? sql`${stage} = ${only.stage}` : true} and ${only.cause ? sql`${cause} = ${only.cause}` : true}`;
  const failed = db
    .selectFrom("ended_requests")
    .select(["id as request", sql<number>`-1`.as("position"), "stage", "cause", "reason"])
    .select(sql<Failure["record"]>`null::json`.as("record"))
    .where("run", "=", run)
    .where(IS_FAILURE)
    .where("id", ">", request)
    .where(isWanted(sql`stage`, sql`cause`))
    .orderBy("id")
    .limit(limit);
  const rejected = db
    .selectFrom("rejections")
    .select(["request", "position", literal("validate").as("stage"), literal("rejected").as("cause"), "reason"])
    .select(({ ref }) => jsonObject({ kind: ref("kind"), data: ref("data") }).as("record"))
    .where("run", "=", run)
    .where(({ eb, refTuple, tuple }) => eb(refTuple("request", "position"), ">", tuple(request, position)))
    .where(isWanted(literal("validate"), literal("rejected")))
    .orderBy("request")
    .orderBy("position")
    .limit(limit);
  const found = db
    .selectFrom(failed.as("failed"))
    .selectAll()
    .$castTo<Pick<Failure, "stage" | "cause" | "reason" | "record"> & { request: number; position: number }>()
    .unionAll(db.selectFrom(rejected.as("rejected")).selectAll());
  const rows = await session.rows(
    db
      .selectFrom(found.as("found"))
      .crossJoinLateral((row) =>
        lookUp(row.selectFrom("requests").selectAll().whereRef("id", "=", "found.request")).as("requests"),
      )
      .select(["request", "position", "url", "details", "attempts as retries", "record"])
      .select([RESPONSE_OF_REQUEST.as("response"), "found.stage", "found.cause", "found.reason"])
      .orderBy("request")
      .orderBy("position")
      .limit(limit),
  );
  return rows.map(({ request, position, details, url, stage, cause, reason, ...rest }) => ({
    place: [request, position],
    failure: { url, stage, reason, cause, handler: JSON.parse(details).handler || null, ...rest },
  }));
}
