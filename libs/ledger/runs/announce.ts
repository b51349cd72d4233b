import { PLACEHOLDER, recipientOf, targetOf } from "../../model/destinations.ts";
import { digest } from "../../util/digest.ts";
import { NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal } from "../db/sql.ts";
import { reportOf } from "../reports/report.ts";
import type { Run } from "./runs.ts";

/**
 * Queues a source's deliveries in the transaction that they tell of, so that none can be lost. Their changes and records
 * are read from the history when they are made. `owner` is the run whose settings name them.
 */
export async function announce(
  session: Session,
  run: Run,
  event: string,
  release?: number,
  owner = run,
): Promise<void> {
  if (run.mode === "preview") return;
  const { webhook = [], onRelease = [] } = owner.settings;
  const queued = { run: owner.id, source: owner.source, release };
  for (const hook of [webhook].flat()) {
    const call = { destination: JSON.stringify(hook), payload: JSON.stringify({ event, report: reportOf(run) }) };
    await session.rows(
      db.insertInto("deliveries").values({ ...queued, ...call, type: "webhook", recipient: recipientOf(hook.url) }),
    );
  }
  if (release === undefined) return;
  for (const transfer of onRelease) {
    const { type, address: pattern } = targetOf(transfer);
    const address =
      type === "sync" ? pattern : pattern.replace(PLACEHOLDER, (_, name) => String(name === "run" ? run.id : release));
    const place = digest(owner.source, "sync" in transfer ? (transfer.prefix ?? "") : "", address);
    // An older release must never be written over a newer one.
    const superseded = db
      .updateTable("deliveries")
      .set({ state: "superseded", endedAt: NOW })
      .where("place", "=", place);
    for (const state of ["pending", "failed"] as const)
      await session.rows(superseded.where("state", "=", literal(state)));
    const destination = JSON.stringify({ ...transfer, [type]: address });
    await session.rows(
      db.insertInto("deliveries").values({ ...queued, type, destination, place, recipient: recipientOf(address) }),
    );
  }
}
