/** What only a retention drops: old releases, and the reports of pruned runs. */

import { NotFoundError } from "../../util/errors.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import type { Position } from "../records/subscriptions.ts";
import { dropReleases } from "./drop-records.ts";
import { PARAMS_RECUR } from "./expiry.ts";

/** Each subscription first learns the position of the last of its changes that goes. */
export async function pruneReleases(ledger: Ledger, source: string, beforeRelease: number): Promise<void> {
  await ledger.rows(sql`
    update subscriptions set pruned_release = last.release, pruned_changes = last.changes from (
      select distinct on (s.id) s.id, r.id as release, added + changed + removed as changes
      from subscriptions s join releases r using (source)
      where source = ${source} and (r.params_key = s.params_key or restores is not null)
        and r.id < ${beforeRelease} and added + changed + removed > 0
      order by s.id, r.id desc
    ) as last where subscriptions.id = last.id`);
  await dropReleases(ledger, source, beforeRelease);
}

/** Rejects where a change past this position has been pruned. */
export async function requireUnprunedPosition(
  session: Session,
  id: number,
  { release, delivered }: Position,
): Promise<void> {
  const [gap] = await session.rows(
    db
      .selectFrom("subscriptions")
      .select(["source", "prunedRelease", "prunedChanges"])
      .where("id", "=", id)
      .where(sql<boolean>`(${release}::integer, ${delivered}::bigint) < (pruned_release, pruned_changes)`),
  );
  if (!gap) return;
  throw new NotFoundError(
    `Retention has dropped changes of ${gap.source} that subscription ${id} has not had. Start again from an export, with another "subscription" name. Or skip them, by acknowledging release ${gap.prunedRelease} with ${gap.prunedChanges} delivered`,
  );
}

/** Deletes the rows of pruned runs that nothing names. The latest complete crawl says how fresh the source is, and stays. */
export async function dropReports(ledger: Ledger, sources: readonly string[]): Promise<void> {
  if (sources.length === 0) return;
  const unnamed = ledger.stream(sql<{ id: number; source: string }>`
    select id, source from runs where id in (
      select id from runs where source = any(${sources}) and pruned_at is not null
      except select run from outputs except select run from known_pages
      except select coalesce(run, restores_run) from releases
      except select run from backfill_windows except select last_run from schedules
      except select run from deliveries except select started from idempotency_keys
      except select max(id) from runs where state = 'complete' and mode = 'crawl' and window_start is null group by source)`);
  for await (const runs of unnamed) {
    const ids = runs.map(({ id }) => id);
    for (const source of new Set(runs.map((run) => run.source))) {
      await ledger.rows(sql`
        update runs set recurs = true where not recurs and ended_at is not null and id in (
          select id from (select id, ${PARAMS_RECUR} as recur from runs where source = ${source} and mode <> 'preview') as runs
          where recur)`);
    }
    await ledger.rows(db.deleteFrom("runs").where("id", "=", anyOf(ids, "integer")));
  }
}
