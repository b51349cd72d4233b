/** A run's exact numbers of records. They are those of the last release's run, corrected for the outputs that differ. */

import type { Expression } from "kysely";
import { addCount, countsOf } from "../../model/counts.ts";
import { jsonRows, materialized } from "../db/expressions.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { giversOf, observationsIn } from "./observed.ts";

/** The run of the collection's last release, if its citations still are what its counts were taken from. */
function baseOf({ id, source, paramsKey }: Run) {
  const releases = db.selectFrom("releases").select(["run", "releasedAt"]);
  const last = releases.where("source", "=", source).where("paramsKey", "=", paramsKey).orderBy("id", "desc");
  return db
    .selectFrom(last.limit(literal(1)).as("last"))
    .innerJoin("runs", "runs.id", "last.run")
    .select(["runs.id", "runs.counts"])
    .where("runs.id", "<>", id)
    .whereRef("endedAt", "<=", "releasedAt")
    .where("prunedAt", "is", null)
    .where("readsAnew", "=", literal(true));
}

function citedBy(run: number | Expression<number>) {
  return db
    .selectFrom("citations")
    .select("output")
    .where("run", "=", run)
    .where("probe", "is distinct from", literal("direct"));
}

/** How many more records of each kind have over that many versions in the run than in the base. */
function moreWithOver(versions: number) {
  return sql<number>`sum((now > ${literal(versions)})::integer - (before > ${literal(versions)})::integer)`;
}

function differenceFromBase(run: Run) {
  return db
    .with("base", () => baseOf(run))
    .with(materialized("sides"), (query) =>
      query
        .selectFrom(citedBy(run.id).as("now"))
        .fullJoin(
          citedBy(query.selectFrom("base").select("id").$asScalar()).as("before"),
          "before.output",
          "now.output",
        )
        .select((eb) => [
          eb.fn.coalesce("now.output", "before.output").as("output"),
          eb("now.output", "is not", null).as("isNow"),
          eb("before.output", "is not", null).as("wasBefore"),
        ]),
    )
    .with(materialized("moved"), (query) =>
      query
        .selectFrom("sides")
        .crossJoinLateral(observationsIn("sides.output").as("o"))
        .select(["record", "version", "kind", "isNow", "wasBefore"])
        .whereRef("isNow", "<>", "wasBefore"),
    )
    .with("seen", (query) => {
      const both = query
        .selectFrom("sides")
        .select("output")
        .where((eb) => eb.and([eb.ref("isNow"), eb.ref("wasBefore")]));
      const staying = query
        .selectFrom(query.selectFrom("moved").select("record").distinct().as("touched"))
        .crossJoinLateral(giversOf(run.id, "touched.record").as("giver"))
        .select(["record", "version", "kind", literal(true).as("isNow"), literal(true).as("wasBefore")])
        .where(({ exists }) => exists(both))
        .where("giver.output", "in", both);
      return query.selectFrom("moved").selectAll().unionAll(staying);
    })
    .with("versions", (query) =>
      query
        .selectFrom("seen")
        .select(({ fn }) => [
          "record",
          "kind",
          fn<boolean>("bool_or", ["isNow"]).as("isNow"),
          fn<boolean>("bool_or", ["wasBefore"]).as("wasBefore"),
        ])
        .groupBy(["record", "kind", "version"]),
    )
    .with("counted", (query) =>
      query
        .selectFrom("versions")
        .select(({ fn, ref }) => [
          "kind",
          fn.countAll().filterWhere(ref("isNow")).as("now"),
          fn.countAll().filterWhere(ref("wasBefore")).as("before"),
        ])
        .groupBy(["record", "kind"]),
    )
    .selectNoFrom(({ selectFrom }) => [
      selectFrom("base").select("counts").as("base"),
      jsonRows(
        selectFrom("counted")
          .select(["kind", moreWithOver(0).as("records"), moreWithOver(1).as("conflicts")])
          .groupBy("kind"),
      ).as("kinds"),
    ]);
}

/** Gives the run's counts with its exact numbers of records, by kind, and of conflicts. It reads, and locks nothing. */
export async function withExactRecords(session: Session, run: Run): Promise<Run> {
  const [difference] = await session.rows(differenceFromBase(run));
  const base = difference?.base ?? {};
  const records = countsOf(base, "kind");
  const counts = Object.fromEntries(Object.entries(run.counts).filter(([name]) => !name.startsWith("kind.")));
  counts.conflicts = (counts.conflictsInPages ?? 0) + (base.conflicts ?? 0) - (base.conflictsInPages ?? 0);
  for (const { kind, records: more, conflicts } of difference?.kinds ?? []) {
    addCount(records, kind, more);
    counts.conflicts += conflicts;
  }
  for (const [kind, count] of Object.entries(records)) if (count > 0) counts[`kind.${kind}`] = count;
  return { ...run, counts };
}
