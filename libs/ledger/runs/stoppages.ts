import { requestCounts } from "../../model/counts.ts";
import { afterStoppage, type Stoppage } from "../../policy/parse/stoppages.ts";
import { recordAutomatic } from "../access/audit.ts";
import type { Ledger } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import { withRun } from "./run-lock.ts";

/** Counts a page that has failed so. Gives the reason, where that pauses the run. One with no work left ends instead. */
export function noteStoppage(
  ledger: Ledger,
  id: number,
  page: { stoppage: Stoppage; url: string },
): Promise<string | null> {
  return withRun(ledger, id, async (transaction, { state, counts }) => {
    const { open, discovered } = requestCounts(counts);
    const [run] = await transaction.rows(
      db.selectFrom("runs").select(["stoppages", "mode", "source"]).where("id", "=", id),
    );
    // Nobody could resume a preview.
    if (!run || run.mode === "preview" || state !== "running" || open === 0) return null;
    const { stoppages, pauseReason } = afterStoppage(run.stoppages, page, discovered - open);
    await transaction.rows(
      db
        .updateTable("runs")
        .set({ stoppages: JSON.stringify(stoppages), pauseReason, state: pauseReason ? "paused" : "running" })
        .where("id", "=", id),
    );
    const act = { actor: "creel", action: "pauseRun", source: run.source, subject: `run ${id}` };
    if (pauseReason) await recordAutomatic(transaction, { ...act, note: pauseReason });
    return pauseReason;
  });
}
