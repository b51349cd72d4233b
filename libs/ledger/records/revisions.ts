import type { Revision } from "../../model/exported-record.ts";
import type { Ledger } from "../db/ledger.ts";
import { literal, sql } from "../db/sql.ts";
import { versionData } from "./observed.ts";
import { netChanges, requireRelease } from "./read-records.ts";
import { rowsOf, selectExported } from "./select-exported.ts";

/** The records that differ between the release of `sinceRun` and the release `until`, by kind and id. */
export async function streamRevisions(
  ledger: Ledger,
  { source, kind }: { source: string; kind?: string | undefined },
  sinceRun: number,
  until: number,
): Promise<AsyncIterable<Revision[]>> {
  const since = await requireRelease(ledger, source, sinceRun);
  const rowIn = (table: "released" | "records") => rowsOf(table).where("record", "=", sql.ref<string>("c.record"));
  const row = rowIn("released").unionAll(rowIn("records")).limit(literal(1));
  const revisions = netChanges(source, sql`id > ${since.id} and id <= ${until}`)
    .crossJoinLateral(selectExported(row).as("seen"))
    .select(["c.kind", "c.id", sql<Revision["data"]>`coalesce(${versionData("c.record", "c.after")}, '{}')`.as("data")])
    .select(["provenance", versionData("c.record", "c.before").as("before")]);
  return ledger.stream(kind === undefined ? revisions : revisions.where("c.kind", "=", kind));
}
