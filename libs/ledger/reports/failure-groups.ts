import { z } from "zod";
import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { failureSchema, IS_FAILURE } from "./failures.ts";

export const failureGroupSchema = failureSchema.pick({ stage: true, cause: true }).extend({
  count: z.number(),
  example: failureSchema.pick({ url: true, reason: true }),
});

export function groupFailures(session: Session, run: number) {
  return session.rows(sql<z.output<typeof failureGroupSchema>>`
    select found.stage, found.cause, count,
      (select json_build_object('url', url, 'reason', coalesce(found.reason, reason)) from requests where id = found.request) as example
    from (
      select stage, cause, count(*), min(id) as request, null as reason from ended_requests
      where run = ${run} and ${IS_FAILURE} group by stage, cause
      union all
      (select 'validate', 'rejected', (select count(*) from rejections where run = ${run}), request, reason
       from rejections where run = ${run} order by request, position limit 1)
    ) as found
    order by count desc, stage, cause`);
}
