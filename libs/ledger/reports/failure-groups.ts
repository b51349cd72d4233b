import { z } from "zod";
import { jsonObject, NULL } from "../db/expressions.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal } from "../db/sql.ts";
import { failureSchema, IS_FAILURE } from "./failures.ts";

export const failureGroupSchema = failureSchema.pick({ stage: true, cause: true }).extend({
  count: z.number(),
  example: failureSchema.pick({ url: true, reason: true }),
});

type FailureGroup = z.output<typeof failureGroupSchema>;

export function groupFailures(session: Session, run: number): Promise<FailureGroup[]> {
  const rejections = db.selectFrom("rejections").where("run", "=", run);
  const rejected = db
    .selectFrom(rejections.select(["request", "reason"]).orderBy("request").orderBy("position").limit(1).as("first"))
    .select([literal("validate").as("stage"), literal("rejected").as("cause"), "request", "reason"])
    .select(
      rejections
        .select(({ fn }) => fn.countAll<number>().as("count"))
        .$asScalar()
        .as("count"),
    );
  const found = db
    .selectFrom("ended_requests")
    .select(({ fn }) => ["stage", "cause", fn.min("id").as("request"), NULL.as("reason"), fn.countAll().as("count")])
    .where("run", "=", run)
    .where(IS_FAILURE)
    .groupBy(["stage", "cause"])
    .$castTo<Omit<FailureGroup, "example"> & { request: number; reason: string | null }>()
    .unionAll(rejected);
  return session.rows(
    db
      .selectFrom(found.as("found"))
      .select(["stage", "cause", "count"])
      .select(({ selectFrom }) =>
        selectFrom("requests")
          .select(({ fn, ref }) =>
            jsonObject({ url: ref("url"), reason: fn.coalesce("found.reason", "requests.reason").$notNull() }).as(
              "example",
            ),
          )
          .whereRef("id", "=", "found.request")
          .$asScalar()
          .as("example"),
      )
      .orderBy("count", "desc")
      .orderBy("stage")
      .orderBy("cause"),
  );
}
