/** The pages that served the last release, and gave a run nothing usable or much less. */

import { z } from "zod";
import { isoTime } from "../db/clock.ts";
import { inHex, jsonObject } from "../db/expressions.ts";
import { anyOf, lookUp } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { collectionOf, firstResponseKey } from "../records/observed.ts";
import type { Run } from "../runs/runs.ts";
import { failureSchema, RESPONSE_OF_REQUEST } from "./failures.ts";

/** Creel did not ask for these, so they say nothing of the site. */
const NOT_ASKED = ["maxPages", "maxSeconds", "maxDepth", "trap", "chain", "stopped", "cancelled", "deferred"];

const storedSchema = failureSchema.shape.response;

export const lostPageSchema = z.object({
  url: z.string(),
  cause: z.string().describe('As for a failed or skipped request, or "emptied"'),
  reason: z.string(),
  records: z.number().describe("How many it gave the release"),
  before: storedSchema.describe("The response that served the release"),
  after: storedSchema.describe("This run's response, if one was stored"),
});

export type LostPage = z.output<typeof lostPageSchema>;

const figure = (page: string, name: "recordCount" | "linkCount") =>
  sql<number>`coalesce(${sql.ref(`${page}.${name}`)}, 0)`;

const LOST_RECORDS = sql<boolean>`${figure("known", "recordCount")} > 0 and ${figure("requests", "recordCount")} = 0`;
/** A list that has lost its rows keeps its menus. */
const LOST_LINKS = sql<boolean>`${figure("known", "recordCount")} = 0 and ${figure("requests", "linkCount")} * 2 < ${figure("known", "linkCount")}`;

function withReleasedPage(run: Run) {
  const known = db
    .selectFrom("known_pages")
    .select(["url", "landedUrl", "status", "fetchedAt", "sha256", "recordCount", "linkCount"])
    .where("collection", "=", collectionOf(run))
    .where("responseKey", "=", firstResponseKey("requests"))
    .where("key", "=", sql.ref<string>("requests.key"))
    .where("sha256", "is not", null);
  return db.selectFrom("requests").crossJoinLateral(lookUp(known).as("known"));
}

/** Gives their requests. Lists come first, since other pages were lost with them. It reads all of the run's requests. */
export async function findLostPages(session: Session, run: Run): Promise<number[]> {
  const lost = await session.rows(
    withReleasedPage(run)
      .select("id")
      .where("run", "=", run.id)
      .where("probe", "is distinct from", "again")
      .where(
        sql<boolean>`case when cause is null then requests.record_count is not null and (${LOST_RECORDS} or probe is null and ${LOST_LINKS})
          else cause <> all(${NOT_ASKED}::text[]) end`,
      )
      .orderBy("depth")
      .orderBy(sql`requests.url collate "C"`),
  );
  return lost.map(({ id }) => id);
}

export async function describeLostPages(session: Session, run: Run, requests: number[]): Promise<LostPage[]> {
  const emptied = sql<string>`case when ${LOST_RECORDS} then 'it gave no records'
    else format('it led to %s pages, and now to %s', ${figure("known", "linkCount")}, ${figure("requests", "linkCount")}) end`;
  return session.rows(
    withReleasedPage(run)
      .select(({ fn, ref }) => [
        "requests.url",
        fn.coalesce("cause", sql.lit("emptied")).as("cause"),
        sql<string>`case when cause is null then ${emptied} else coalesce(reason, cause) end`.as("reason"),
        figure("known", "recordCount").as("records"),
        jsonObject({
          url: fn.coalesce("landedUrl", "known.url"),
          status: ref("known.status").$notNull(),
          sha256: inHex(ref("known.sha256")),
          fetchedAt: isoTime(ref("known.fetchedAt").$notNull()),
        }).as("before"),
        RESPONSE_OF_REQUEST.as("after"),
      ])
      .where("id", "=", anyOf(requests, "bigint"))
      .orderBy(sql`array_position(${requests}::bigint[], id)`),
  );
}
