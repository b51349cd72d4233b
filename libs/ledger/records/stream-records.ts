/** Whole datasets, by kind and id, for exports. */

import type { Expression, SqlBool } from "kysely";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { isReserved, type Use } from "../../model/usage.ts";
import { NotFoundError } from "../../util/errors.ts";
import { hasRow } from "../db/expressions.ts";
import { anyOf, lookUp } from "../db/fragments.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type IdRange, idRanges } from "./id-ranges.ts";
import { recordsGivenBy } from "./observed.ts";
import type { RecordFilter } from "./read-records.ts";
import { asOfRelease, byKindAndId, rowsOf, selectExported } from "./select-exported.ts";

type Records = AsyncIterable<ExportedRecord[]>;
type Which = Omit<RecordFilter, "latest">;
type ReleaseIds = { id: number; run: number };

/** But for those whose site reserves any of the uses in `omitReserved`. */
export async function* recordsIn(batches: Records, omitReserved: readonly Use[] = []): Records {
  for await (const batch of batches) {
    const free = batch.filter(({ provenance }) => !isReserved(provenance.usage, omitReserved));
    if (free.length > 0) yield free;
  }
}

/** From one snapshot, which is all set aside before the first record comes. */
export function streamRecords(ledger: Ledger, { source, kind, latest }: RecordFilter, only?: string[]): Records {
  let rows = rowsOf(latest ? "records" : "released").where("source", "=", source);
  if (kind !== undefined) rows = rows.where("kind", "=", kind);
  if (only) rows = rows.where("record", "=", anyOf(only, "uuid"));
  return ledger.stream(selectExported(rows).orderBy(byKindAndId("r")));
}

/**
 * Gives the records and true, or none and false where `holds` was no longer so in their snapshot. Once false, it must
 * stay false.
 */
async function* streamWhile(ledger: Ledger, holds: Expression<SqlBool>, records: ReturnType<typeof selectExported>) {
  let hasAny = false;
  for await (const batch of ledger.stream(records.where(holds).orderBy(byKindAndId("r")))) {
    hasAny = true;
    yield batch;
  }
  return hasAny || (await ledger.rows(sql`select where ${holds}`)).length > 0;
}

/** Reads a range at a time, and so begins at once. Should another release come meanwhile, the rest is still of this one. */
export async function* streamLatestRelease(ledger: Ledger, which: Which, release: ReleaseIds): Records {
  const latest = db.selectFrom("releases").select("id").where("source", "=", which.source).orderBy("id", "desc");
  const isLatest = sql<boolean>`${latest.limit(literal(1))} = ${release.id}`;
  for await (const range of idRanges(ledger, which.source, which.kind)) {
    const records = selectExported(rowsOf("released").where(range.includes), { usualRun: release.run });
    if (!(yield* streamWhile(ledger, isLatest, records))) return yield* streamRelease(ledger, which, release, range);
  }
}

/** Of `r`: the run's response to its `page`, or else the first to give it. */
function citationIn(run: number) {
  const usage = db.selectFrom("outputs").select("usage").where("id", "=", sql.ref<number>("r.seenOutput"));
  const first = db
    .selectFrom("outputs")
    .select(["run", "url", "status", "engine", "fetchedAt", "sha256", "page", "usage"])
    .where("id", "=", sql.ref<number>("r.output"));
  return db
    .selectFrom("requests as q")
    .innerJoin("responses as s", (on) => on.onRef("s.key", "=", "q.responseKey").onRef("s.run", "=", "q.responseRun"))
    .select(["q.run", "s.url", "s.status", "s.engine", "s.fetchedAt", "s.sha256", "q.key as page", usage.as("usage")])
    .where("q.run", "=", run)
    .where("q.key", "=", sql.ref<string>("r.page"))
    .where("s.sha256", "is not", null)
    .$narrowType<{ sha256: Buffer }>()
    .unionAll(first)
    .limit(literal(1));
}

/** The dataset as a release left it. A record cites that run's response, or where that is pruned, the first to give it. */
export async function* streamRelease(ledger: Ledger, which: Which, release: ReleaseIds, start?: IdRange): Records {
  const { source, kind } = which;
  let records = rowsOf("records").where("source", "=", source);
  if (kind !== undefined) records = records.where("kind", "=", kind);
  if (start) records = records.where(sql<boolean>`(${byKindAndId("records")}) >= (${start.kind}, ${start.from})`);
  const seen = recordsGivenBy(release.run).select(["record", "version", "page", "c.output as seenOutput"]);
  const rows = db
    .selectFrom(asOfRelease(records, release.id).where("last.version", "is not", null).as("dataset"))
    // Only a hash or a merge can serve a full join, and a nested loop here would be quadratic.
    .fullJoin(seen.as("seen"), (on) =>
      on.onRef("seen.record", "=", "dataset.record").onRef("seen.version", "=", "dataset.version"),
    )
    .selectAll("dataset")
    .select(["page", "seenOutput"])
    .$narrowType<{ record: string; source: string; kind: string; id: string; version: string; output: number }>();
  const exported = selectExported(lookUp(rows), { citation: citationIn(release.run), usualRun: release.run }).where(
    "r.id",
    "is not",
    null,
  );
  // Retention drops a release before its records.
  const isKept = hasRow(db.selectFrom("releases").select("id").where("id", "=", release.id));
  if (!(yield* streamWhile(ledger, isKept, exported)))
    throw new NotFoundError(`Retention has dropped release ${release.id} of ${source} while it was being read`);
}
