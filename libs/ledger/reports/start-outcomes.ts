import type { JsonObject } from "../../util/json.ts";
import { isoTime } from "../db/clock.ts";
import { inHex, jsonObject } from "../db/expressions.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

export interface StartOutcome {
  /** The `url` in the request's data. Null for the run's discovery. */
  url: string | null;
  /** Why it failed, or why it is waiting. */
  reason: string | null;
  record: {
    data: JsonObject;
    finalUrl: string;
    status: number;
    fetchedAt: string;
    sha256: string;
    engine: string;
  } | null;
}

/** What became of each start request of a preview whose pages each emit one record, with the `url` of their data as its id. */
export function startOutcomes(session: Session, run: number): Promise<StartOutcome[]> {
  const asked = sql<string | null>`details::json #>> '{data,url}'`;
  return session.rows(
    db
      .selectFrom("requests")
      .select((request) => [
        asked.as("url"),
        "reason",
        request
          .selectFrom("citations as c")
          .innerJoin("outputs", "outputs.id", "c.output")
          .innerJoin("observations as o", "o.output", "c.output")
          .select(({ ref }) =>
            jsonObject({
              data: ref("draft", "->").key("data").$notNull(),
              finalUrl: ref("outputs.url"),
              status: ref("status"),
              sha256: inHex(ref("sha256")),
              fetchedAt: isoTime(ref("outputs.fetchedAt")),
              engine: ref("engine"),
            }).as("record"),
          )
          .where("c.run", "=", run)
          .whereRef("c.page", "=", "requests.key")
          .where(({ ref }) => ref("draft", "->>").key("id"), "=", asked)
          .as("record"),
      ])
      .where("run", "=", run)
      .where((request) => request("kind", "=", "discover").or("isStart", "=", true)),
  );
}
