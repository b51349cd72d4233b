import type { Expression } from "kysely";
import { jsonObject } from "../db/expressions.ts";
import { inMs } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { SEGMENTS_WITH_GARBAGE, type SegmentUse } from "./compaction.ts";
import { BODY_IS_UNCITED, RESPONSE_IS_IN_USE } from "./drop-responses.ts";
import { UNUSED_SEGMENTS } from "./segments.ts";

/** The responses and bodies that would go, the segments that would be marked, and those that are already due. */
interface Forecast {
  responses: number;
  bodies: number;
  unused: number;
  pastGrace: number;
  withGarbage: SegmentUse[];
}

/**
 * Changes and locks nothing: each table is shadowed by what would be left of it, under the prune's own conditions.
 * The bodies that only the dropped releases cite are not counted.
 */
export async function forecastPrune(session: Session, runs: number[], graceMs: number): Promise<Forecast> {
  const runsNotYet = (ended: "endedAt" | "prunedAt") => db.selectFrom("runs").select("id").where(ended, "is", null);
  const outputsIn = (table: "known_pages" | "history" | "records") => db.selectFrom(table).select("output");
  const cited = outputsIn("known_pages")
    .union([outputsIn("history"), outputsIn("records")])
    .union(db.selectFrom("citations").select("output").where("run", "in", runsNotYet("prunedAt")));
  const responses = db.selectFrom("responses");
  const count = (rows: Expression<unknown>) => sql<number>`(select count(*) from ${rows} as counted)`;
  const [forecast] = await session.rows(
    db
      .with("runs", () => db.selectFrom("runs").selectAll().where("id", "<>", sql<number>`all(${runs}::integer[])`))
      .with("unused", () => responses.select("segment").where(({ not }) => not(RESPONSE_IS_IN_USE)))
      .with(
        (named) => named("responses").notMaterialized(),
        () => responses.selectAll().where(RESPONSE_IS_IN_USE),
      )
      .with("outputs", () =>
        db
          .selectFrom("outputs")
          .select("sha256")
          .where((eb) => eb("run", "in", runsNotYet("endedAt")).or("id", "in", cited)),
      )
      .with("uncited", () => db.selectFrom("bodies").select(["sha256", "segment"]).where(BODY_IS_UNCITED))
      .with("bodies", (query) =>
        query
          .selectFrom("bodies")
          .selectAll()
          .where(({ not, exists, selectFrom }) =>
            not(exists(selectFrom("uncited").select("segment").whereRef("uncited.sha256", "=", "bodies.sha256"))),
          ),
      )
      .with("segments", (query) => {
        const spoilt = query
          .selectFrom("unused")
          .select("segment")
          .union(query.selectFrom("uncited").select("segment"));
        return query
          .selectFrom("segments")
          .select((eb) => [
            "id",
            "name",
            "markedAt",
            eb("id", "in", spoilt).or(eb.ref("hasGarbage")).$castTo<boolean>().as("hasGarbage"),
          ]);
      })
      .selectNoFrom(({ selectFrom }) => [
        count(selectFrom("unused").selectAll()).as("responses"),
        count(selectFrom("uncited").selectAll()).as("bodies"),
        count(UNUSED_SEGMENTS).as("unused"),
        count(selectFrom("segments").select("id").where("markedAt", "<=", inMs(-graceMs))).as("pastGrace"),
        selectFrom(SEGMENTS_WITH_GARBAGE.as("uses"))
          .select(({ fn, ref }) =>
            fn.jsonAgg(jsonObject({ name: ref("name"), liveBytes: ref("liveBytes") })).as("uses"),
          )
          .as("withGarbage"),
      ]),
  );
  if (!forecast) throw new Error("The ledger gave no forecast");
  return { ...forecast, withGarbage: forecast.withGarbage ?? [] };
}
