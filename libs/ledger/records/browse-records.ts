/** Records and their versions a page at a time. Each page is a short walk along an index, wherever it begins. */

import type { Change } from "../../model/change.ts";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { NULL, undashed } from "../db/expressions.ts";
import type { Session } from "../db/ledger.ts";
import { db, join, literal, sql } from "../db/sql.ts";
import { ID_ORDER } from "./id-ranges.ts";
import { versionData } from "./observed.ts";
import { CHANGE_TYPE, type RecordFilter } from "./read-records.ts";
import { rowsOf, selectExported } from "./select-exported.ts";

export type RecordPlace = [kind: string, idStart: string, record: string];

export function pageRecords(
  session: Session,
  { source, kind, latest }: RecordFilter,
  after: RecordPlace | undefined,
  limit: number,
) {
  // A comparison that names a column which is held equal is no longer a place to start in the index.
  const [columns, place] =
    kind === undefined ? [sql`kind, ${ID_ORDER}, record`, after] : [sql`${ID_ORDER}, record`, after?.slice(1)];
  let rows = rowsOf(latest ? "records" : "released").where("source", "=", source);
  if (kind !== undefined) rows = rows.where("kind", "=", kind);
  if (place) rows = rows.where(sql<boolean>`(${columns}) > (${join(place)})`);
  return session.rows(
    selectExported(rows.select(ID_ORDER.as("idStart")).orderBy(columns).limit(limit))
      .select(sql<RecordPlace>`json_build_array(r.kind, r.id_start, r.record)`.as("place"))
      .orderBy(sql`r.kind, r.id_start, r.record`),
  );
}

export async function findRecord(
  session: Session,
  record: string,
  table: "records" | "released",
): Promise<ExportedRecord | undefined> {
  const [found] = await session.rows(selectExported(rowsOf(table).where("record", "=", record)));
  return found;
}

/** Of the version that a run saw last. One that came after the record's removal waits for a release. */
export async function stateOfLatest(session: Session, record: string): Promise<"released" | "removed" | "unreleased"> {
  const lastChange = db
    .selectFrom("changes")
    .leftJoin("releases", "releases.id", "changes.release")
    .select(sql<boolean>`after is null and coalesce(released_at > outputs.fetched_at, true)`.as("isRemoved"))
    .where("record", "=", record)
    .orderBy("release", "desc")
    .limit(1);
  const released = db.selectFrom("released").select("version").where("record", "=", record);
  const [latest] = await session.rows(
    db
      .selectFrom("records")
      .innerJoin("outputs", "outputs.id", "records.output")
      .select((row) => [row("version", "=", released).as("isReleased"), lastChange.as("isRemoved")])
      .where("record", "=", record),
  );
  return latest?.isReleased ? "released" : latest?.isRemoved ? "removed" : "unreleased";
}

const dataOf = (version: string) => versionData("events.record", version).$castTo<Change["after"]>();

export type VersionPlace = [at: string, release: number, version: string];

/**
 * A record's real sequence, newest first: each step of its releases, and the versions that no release took, which have no
 * `change`. A removal has no `data`, and `before` is what was released just before.
 */
export function pageVersions(session: Session, record: string, before: VersionPlace | undefined, limit: number) {
  const history = db.selectFrom("published_history as h").where("record", "=", record);
  const steps = history
    .leftJoin("releases", "releases.id", "h.release")
    .leftJoin("outputs", "outputs.id", "h.output")
    .select(({ eb, fn }) => {
      const neighbour = (side: "lag" | "lead", column: "version" | "release") =>
        fn.agg<string | null>(side, [column]).over((all) => all.orderBy("release"));
      return [
        "record",
        "version as after",
        neighbour("lag", "version").as("before"),
        "release",
        eb("restores", "is not", null).$castTo<boolean>().as("rollback"),
        fn.coalesce("releases.run", "restoresRun", "outputs.run").$notNull().as("run"),
        fn.coalesce("releasedAt", "outputs.fetchedAt").$notNull().as("at"),
        eb("version", "is not", null).and(neighbour("lead", "release"), "is", null).$castTo<boolean>().as("released"),
      ];
    });
  const unreleased = db
    .selectFrom("record_versions")
    .select(({ fn, selectFrom }) => {
      const start = selectFrom("runs").select("startedAt").whereRef("id", "=", "firstRun");
      return ["record", "version", "firstRun", fn<Date>("greatest", ["firstSeenAt", start]).as("at")];
    })
    .where("record", "=", record)
    .where("version", "not in", history.select("version").where("version", "is not", null));
  const events = db
    .with("steps", () => steps)
    .with("events", (query) =>
      query
        .selectFrom("steps")
        .selectAll()
        .select(CHANGE_TYPE.$castTo<Change["change"] | null>().as("change"))
        .unionAll(
          query
            .selectFrom(unreleased.as("unreleased"))
            .select(({ selectFrom }) => [
              "record",
              "version as after",
              selectFrom("steps")
                .select("after")
                .whereRef("steps.at", "<=", "unreleased.at")
                .orderBy("release", "desc")
                .limit(literal(1))
                .as("before"),
              literal(0).as("release"),
              literal(false).as("rollback"),
              "firstRun as run",
              "at",
              literal(false).as("released"),
              NULL.as("change"),
            ]),
        ),
    )
    .selectFrom("events");
  const version = sql<string>`coalesce(after, record)`;
  return session.rows(
    (before ? events.where(sql<boolean>`(at, release, ${version}) < (${join(before)})`) : events)
      .select(["change", "run", "at", "rollback", "released"])
      .select([dataOf("events.after").as("data"), dataOf("events.before").as("before")])
      .select(sql<VersionPlace>`json_build_array(at, release, ${undashed(version)})`.as("place"))
      .orderBy(sql`at desc, release desc, ${version} desc`)
      .limit(limit),
  );
}
