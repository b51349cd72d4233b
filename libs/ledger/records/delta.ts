/** What brings a copy of a dataset level with the latest release. */

import type { ExportedRecord } from "../../model/exported-record.ts";
import { peek } from "../../util/peek.ts";
import { materialized, NULL } from "../db/expressions.ts";
import { anyRowOf, lookUp } from "../db/fragments.ts";
import type { Ledger } from "../db/ledger.ts";
import { db, literal } from "../db/sql.ts";
import { cursorAt, feedOf, readCursor } from "./feed.ts";
import { requireRelease } from "./read-records.ts";
import { asOfRelease, byKindAndId, rowsOf, selectExported } from "./select-exported.ts";

export type DeltaRow = ExportedRecord | { kind: string; id: string; data: null; provenance: null };

export interface DeltaHead {
  cursor: string;
  run: string;
  /** The rows are the whole dataset, and whatever else the copy has must go. */
  isWhole: boolean;
}

function touchedBetween(source: string, since: number, until: number) {
  const releases = db.selectFrom("releases").select("id").where("source", "=", source);
  const touched = db
    .selectFrom("history")
    .select("record")
    .distinct()
    .where("release", "=", anyRowOf(releases.where("id", ">", since).where("id", "<=", until)));
  return db
    .selectFrom(touched.as("touched"))
    .crossJoinLateral(({ ref }) => lookUp(rowsOf("records").where("record", "=", ref("touched.record"))).as("r"))
    .selectAll("r");
}

function streamRows(
  ledger: Ledger,
  source: string,
  since: number | undefined,
  { id: until, run }: { id: number; run: number },
) {
  const records =
    since === undefined ? rowsOf("records").where("source", "=", source) : touchedBetween(source, since, until);
  return ledger.stream(
    db
      .with(materialized("state"), () => asOfRelease(records, until))
      .with("delta", (query) => {
        const state = query.selectFrom("state");
        const kept = state
          .selectAll()
          .where("version", "is not", null)
          .$narrowType<{ version: string; output: number }>();
        const gone = state
          .select(["kind", "id", NULL.as("data"), NULL.as("provenance")])
          .where("version", "is", null)
          .where(literal(since !== undefined));
        return selectExported(kept, { usualRun: run }).$castTo<DeltaRow>().unionAll(gone);
      })
      .selectFrom("delta")
      .selectAll()
      .orderBy(byKindAndId("delta"))
      .$castTo<DeltaRow>(),
  );
}

/**
 * Each record that has been touched since the delta that gave the cursor, as it is now, or with no `data` if it is gone.
 * Unlike the feed, that includes changes of ignored fields. With no cursor, or one that retention has passed, it is all.
 */
export async function readDelta(
  ledger: Ledger,
  source: string,
  after: string | undefined,
): Promise<DeltaHead & { batches: AsyncIterableIterator<DeltaRow[]> }> {
  const start = after === undefined ? undefined : await readCursor(ledger, source, after);
  const { feed, droppedRelease } = await feedOf(ledger, source);
  const latest = await requireRelease(ledger, source);
  const cursor = await cursorAt(ledger, source, latest.id);
  const since = start?.release && start.release >= droppedRelease ? start.release : undefined;
  const { all: batches } = await peek(streamRows(ledger, source, since, latest));
  // Only now that the snapshot has been taken is it certain that retention did not come between.
  const now = await feedOf(ledger, source).catch(() => undefined);
  if (now?.feed === feed && now.droppedRelease <= (since ?? latest.id))
    return { cursor, run: String(latest.run), isWhole: since === undefined, batches };
  await batches.return?.();
  return readDelta(ledger, source, after);
}
