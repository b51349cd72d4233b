import { z } from "zod";
import { isoTime } from "../db/clock.ts";
import type { Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";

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

/** Of a row of `requests`. */
export const RESPONSE_OF_REQUEST = sql`(
  select json_build_object('url', url, 'status', status, 'sha256', encode(sha256, 'hex'),
    'fetchedAt', ${isoTime(sql`fetched_at`)})
  from responses where (key, run) = (requests.response_key, requests.response_run))`;

/** Of `ended_requests`. A site's robots.txt fails its pages, not itself. */
export const IS_FAILURE = sql`state = 'failed' and (select kind <> 'robots' from discovered_requests where id = ended_requests.id)`;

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
    sql`${only.stage ? sql`${stage} = ${only.stage}` : true} and ${only.cause ? sql`${cause} = ${only.cause}` : true}`;
  const rows = await session.rows(sql<
    Omit<Failure, "handler"> & { request: number; position: number; details: string }
  >`
    select request, position, url, details, attempts as retries, record, ${RESPONSE_OF_REQUEST} as response,
      case when record is null then stage else 'validate' end as stage,
      case when record is null then cause else 'rejected' end as cause, coalesce(found.reason, requests.reason) as reason
    from (
      (select id as request, -1 as position, null as reason, null::json as record from ended_requests
       where run = ${run} and ${IS_FAILURE} and id > ${request}
         and ${isWanted(sql`stage`, sql`cause`)} order by id limit ${limit})
      union all
      (select request, position, reason, json_build_object('kind', kind, 'data', data) from rejections
       where run = ${run} and (request, position) > (${request}, ${position})
         and ${isWanted(sql`'validate'`, sql`'rejected'`)} order by request, position limit ${limit})
    ) as found
    cross join lateral (select * from requests where id = found.request offset 0) as requests
    order by request, position limit ${limit}`);
  return rows.map(({ request, position, details, url, stage, cause, reason, ...rest }) => ({
    place: [request, position],
    failure: { url, stage, reason, cause, handler: JSON.parse(details).handler || null, ...rest },
  }));
}
