/** The changes that releasing a run would make, one by one. Their data is read apart, for the few that are shown. */
import type { Change } from "../../model/change.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { integer, uuid } from "../schema/columns.ts";
import { recordId, versionData } from "./observed.ts";
import { pendingChanges } from "./pending-changes.ts";
import { byKindAndId } from "./select-exported.ts";

/** Of each of the added, the changed and the removed. A list is kept in memory, at some 300 bytes a change. */
const MOST_LISTED = 250_000;

export interface ListedChange extends Pick<Change, "kind" | "id"> {
  record: string;
  /** Versions, and not their data. */
  before: string | null;
  after: string | null;
}

export function changeOf({ before, after }: ListedChange): Change["change"] {
  return before === null ? "added" : after === null ? "removed" : "changed";
}

/** In the order that the release would give them. The totals also count those that are not listed. */
export async function listPendingChanges(ledger: Ledger, run: Run) {
  const named = db
    .selectFrom(pendingChanges(run).as("pending"))
    .select(["record", "kind", "before", "after", recordId("pending.record").as("id")])
    .where(({ not }) => not("isSilent"));
  const ordered = db.selectFrom(named.as("named")).selectAll().orderBy(byKindAndId("named"));
  const changes: ListedChange[] = [];
  const totals = { added: 0, changed: 0, removed: 0 };
  for await (const batch of ledger.stream(ordered))
    for (const one of batch) if (++totals[changeOf(one)] <= MOST_LISTED) changes.push(one);
  return { changes, totals };
}

export async function withData(session: Session, changes: ListedChange[]): Promise<Change[]> {
  const wanted = changes.map(({ record, before, after }, place) => ({ place, record, before, after }));
  const rows = await session.rows(
    db
      .selectFrom(sentRows(wanted, { place: integer, record: uuid, before: uuid.nullable, after: uuid.nullable }))
      .select([
        versionData("given.record", "given.before").as("before"),
        versionData("given.record", "given.after").as("after"),
      ])
      .orderBy("place"),
  );
  return changes.map((one, place) => ({
    change: changeOf(one),
    kind: one.kind,
    id: one.id,
    before: rows[place]?.before ?? null,
    after: rows[place]?.after ?? null,
  }));
}
