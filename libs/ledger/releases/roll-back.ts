import { ConflictError } from "../../util/errors.ts";
import { lookUp } from "../db/fragments.ts";
import type { Started, Starter } from "../db/idempotency.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, type Query, sql } from "../db/sql.ts";
import type { PendingChange } from "../records/pending-changes.ts";
import { requireRelease } from "../records/read-records.ts";
import { releaseOf } from "../records/release-series.ts";
import { listReleases } from "../records/releases.ts";
import { makePagesStale, pagesGiving } from "../records/stale-pages.ts";
import { announce } from "../runs/announce.ts";
import { getRun, listRuns } from "../runs/runs.ts";
import { makeRelease, type Staged } from "./make-release.ts";
import { type Batch, type PendingRelease, RECORDS_A_BATCH } from "./pending.ts";
import { onlyTouched, stageRecords, weighStaged } from "./staged-records.ts";

/** A run's last release, or a release by its id. With neither, the release before the latest. */
interface RollbackTarget {
  run?: number | undefined;
  release?: number | undefined;
}

async function targetOf(session: Session, source: string, to: RollbackTarget): Promise<number> {
  await requireRelease(session, source);
  const [latest, previous] = await listReleases(session, source, undefined, 2);
  if (to.run === undefined && to.release === undefined) {
    if (!previous) throw new ConflictError(`${source} has no release before that of run ${latest?.run} to return to`);
    return Number(previous.release);
  }
  const { id, run } =
    to.release === undefined
      ? await requireRelease(session, source, to.run)
      : await releaseOf(session, source, to.release);
  const standing = await session.rows(
    db
      .selectFrom("releases")
      .select("id")
      .where("id", "=", Number(latest?.release))
      .where((release) => release("id", "=", id).or("restores", "=", id)),
  );
  if (standing.length > 0) throw new ConflictError(`The release of run ${run} is what ${source} has already`);
  return id;
}

/** The release to return to, and the later ones, each with the first and last ordinal of its rows. */
async function readWayBack(session: Session, source: string, to: RollbackTarget) {
  const [target, ...later] = await session.rows(
    db
      .selectFrom("releases")
      .crossJoinLateral((row) =>
        lookUp(
          row
            .selectFrom("history")
            .select(({ fn }) => [fn.min("ordinal").as("first"), fn.max("ordinal").as("last")])
            .whereRef("release", "=", "releases.id"),
        ).as("rows"),
      )
      .select(({ fn }) => ["id", "first", "last", fn.coalesce("restores", "id").as("restores")])
      .select(({ fn }) => fn.coalesce("restoresRun", "run").$notNull().as("restoresRun"))
      .select(sql<number>`coalesce((counts ->> 'refreshable')::integer, 0)`.as("refreshable"))
      .where("source", "=", source)
      .where("id", ">=", await targetOf(session, source, to))
      .orderBy("id"),
  );
  if (!target) throw new ConflictError(`Retention has just dropped the release of ${source} to return to`);
  const spans = later.flatMap(({ id, first, last }) => (first === null || last === null ? [] : { id, first, last }));
  const refreshable = later.reduce((most, { refreshable }) => Math.max(most, refreshable), 0);
  return { target, spans, refreshable };
}

/** What takes each of the records back to how it was. */
function changesBackTo(release: number, records: Query): Query<PendingChange> {
  const asOf = (limit: Query) => sql`(
    select version, output from history where record = touched.record and ${limit} order by release desc limit 1)`;
  return sql`
    select record, now.version as before, earlier.version as after, earlier.output, null as probe, false as is_silent
    from (select distinct record from ${records} as staged) as touched
    cross join lateral ${asOf(sql`true`)} as now
    left join lateral ${asOf(sql`release <= ${release}`)} as earlier on true
    where now.version is distinct from earlier.version`;
}

async function stageRollback(batch: Batch, pending: PendingRelease, to: RollbackTarget): Promise<Staged> {
  const { target, spans, refreshable } = await batch((transaction) => readWayBack(transaction, pending.source, to));
  for (const { id, first, last } of spans) {
    for (let from = first; from <= last; from += RECORDS_A_BATCH) {
      const rows = sql`select record from history where release = ${id} and ordinal >= ${from} and ordinal < ${from + RECORDS_A_BATCH}`;
      await batch(async (transaction) => stageRecords(transaction, pending, onlyTouched(rows)));
    }
  }
  const tally = await weighStaged(batch, pending, {
    changesAmong: (staged) => changesBackTo(target.id, staged),
    onChanged: (records) => makePagesStale(pagesGiving(records)),
  });
  const { restores, restoresRun } = target;
  const row = { forced: false, counts: {}, restores, restoresRun };
  return { tally, row, aftermath: refreshable + (tally.added > 0 ? tally.weighed : 0) };
}

/** Returns to the release before the latest, or to the one named, by a new release. It needs neither code nor network. */
export function rollBack(ledger: Ledger, starter: Starter, source: string, to: RollbackTarget): Promise<Started> {
  return makeRelease(ledger, starter, {
    source,
    run: null,
    releases: true,
    async estimate() {
      const { spans, refreshable } = await readWayBack(ledger, source, to);
      return spans.reduce((sum, { first, last }) => sum + last - first + 1, refreshable);
    },
    stage: (batch, pending) => stageRollback(batch, pending, to),
    async conclude(transaction, { row }, release = 0) {
      const [newest] = await listRuns(transaction, { source }, 1);
      const restored = await getRun(transaction, row.restoresRun ?? 0);
      if (newest) await announce(transaction, restored, "source.rolledBack", release, newest);
      return { id: release, isNew: true };
    },
  });
}
