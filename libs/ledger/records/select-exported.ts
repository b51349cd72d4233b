/** Records as consumers get them, with their data and provenance. */
import type { Expression, Selectable } from "kysely";
import type { Provenance } from "../../model/exported-record.ts";
import type { Usage } from "../../model/usage.ts";
import { isoTime } from "../db/clock.ts";
import { inHex, jsonObject, nested } from "../db/expressions.ts";
import { lookUp } from "../db/fragments.ts";
import { db, literal, sql } from "../db/sql.ts";
import type { Tables } from "../schema/tables.ts";

/** As `records` and `released` have it. */
type RecordRow = Selectable<Tables["released"]>;

type Citation = Pick<
  Selectable<Tables["outputs"]>,
  "run" | "url" | "status" | "engine" | "fetchedAt" | "sha256" | "page" | "usage"
>;

const LATEST_CITATION = sql<Citation>`citation_of(r.record, r.version, r.output)`;

/** With the usage of a record that was merged from pages which differ in theirs. */
const VERSION = db
  .selectFrom("record_versions as v")
  .select(({ selectFrom }) => [
    "data",
    "cites",
    selectFrom("merged_versions as m")
      .select(({ fn }) => fn.min("usage").as("usage"))
      .whereRef("m.record", "=", "v.record")
      .whereRef("m.version", "=", "v.version")
      .as("usage"),
  ])
  .where("v.record", "=", sql.ref<string>("r.record"))
  .where("v.version", "=", sql.ref<string>("r.version"));

/** A look-up for each record. Given a join, the planner may go through all the records once for each run. */
function citedRun(usualRun: number) {
  const runs = db.selectFrom("runs");
  const usual = runs.select(({ ref }) => ref("settings", "->").key("license").as("license")).where("id", "=", usualRun);
  return runs
    .select(["parserVersion", "creelVersion"])
    .select(({ eb, ref }) =>
      eb
        .case("id")
        .when(usualRun)
        .then(usual.$asScalar())
        .else(ref("settings", "->").key("license"))
        .end()
        .as("license"),
    )
    .where("id", "=", sql.ref<number>("cited.run"));
}

interface Citing {
  citation?: Expression<Citation>;
  /** The run that most of many rows cite. Its settings are then parsed once, and not for each. */
  usualRun?: number;
}

/** The rows are named `r`. */
export function selectExported(rows: Expression<RecordRow>, { citation = LATEST_CITATION, usualRun = 0 }: Citing = {}) {
  return db
    .selectFrom(nested(rows).as("r"))
    .crossJoinLateral(nested(citation).as("cited"))
    .crossJoinLateral(lookUp(VERSION).as("version"))
    .crossJoinLateral(lookUp(citedRun(usualRun)).as("runs"))
    .select(({ eb, ref, fn, cast }) => {
      const facts = {
        source: ref("r.source"),
        run: cast<string>("cited.run", "text"),
        url: ref("cited.url"),
        status: ref("cited.status"),
        fetchedAt: isoTime(ref("cited.fetchedAt")),
        sha256: inHex(fn.coalesce("version.cites", "cited.sha256")),
        engine: ref("cited.engine"),
        parserVersion: ref("runs.parserVersion"),
        creelVersion: ref("runs.creelVersion"),
        license: ref("runs.license"),
      };
      const usage = fn.coalesce("version.usage", "cited.usage");
      const provenance = eb
        .case()
        .when(usage, "is", null)
        .then(jsonObject<Provenance>(facts))
        .else(jsonObject<Provenance>({ ...facts, usage: cast<Usage>(usage, "json") }));
      return ["r.kind", "r.id", "version.data", provenance.end().as("provenance")];
    });
}

/** Each record that had a history by then, as `last` has it: with no version if it was removed. */
export function asOfRelease(records: Expression<Omit<RecordRow, "version" | "output">>, release: number) {
  return db
    .selectFrom(nested(records).as("known"))
    .crossJoinLateral(({ selectFrom }) =>
      selectFrom("history")
        .select(["version", "output"])
        .whereRef("history.record", "=", "known.record")
        .where("release", "<=", release)
        .orderBy("release", "desc")
        .limit(literal(1))
        .as("last"),
    )
    .select(["record", "source", "kind", "id", "last.version", "last.output"]);
}

export function rowsOf(table: "records" | "released") {
  return db.selectFrom(table).select(["record", "source", "kind", "id", "version", "output"]);
}

/** Of the rows that `name` stands for. */
export function byKindAndId(name: string) {
  return sql`${sql.ref(`${name}.kind`)} collate "C", ${sql.ref(`${name}.id`)} collate "C"`;
}
