/**
 * Skipping all that a run has left is a change of state, and then batches: the first at once, and the rest by the
 * sweep. So no lock is held for long, and a kill loses nothing. Meanwhile no fetcher claims from the run.
 */

import { addCount, endingName, requestCounts } from "../../model/counts.ts";
import { type Ending, skipped } from "../../model/request.ts";
import { SESSION_PRIORITY } from "../../model/session.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import { type LockedRun, lockRun } from "../runs/run-lock.ts";
import { endRequests, IS_COUNTED, moveToEnded, someOpen } from "./request-states.ts";

const BATCH = 500;
/** Of `frontier`. What a worker holds, or has a place under `maxPages`, goes on. */
const HAS_NO_PLACE = sql`state in ('queued', 'waiting') and not budgeted and ${IS_COUNTED}
  and priority <> ${literal(SESSION_PRIORITY)}`;

/** Of a row of the frontier, by its table's name or alias: its run has ended, so it is skipped already. */
export function isStopped(table: string): Query<boolean> {
  return sql`(select is_final from cutoffs where run = ${raw(table)}.run) is true`;
}

/** Gives whether there may be more. */
async function clearSome(session: Session, run: number, ending: Ending): Promise<boolean> {
  const { total } = await moveToEnded(session, sql`id = any(${someOpen(run, BATCH)})`, ending);
  const sites = await session.rows(sql`
    delete from sites where ctid = any(array(select ctid from sites where run = ${run} order by origin limit ${BATCH}))
    returning run`);
  return total === BATCH || sites.length === BATCH;
}

/** Gives whether there may be more. A request that is claimed from under it is skipped by its fetcher. */
async function skipSome(session: Session, run: LockedRun, ending: Ending): Promise<boolean> {
  const condition = sql`id = any(${someOpen(run.id, BATCH, HAS_NO_PLACE)}) and ${HAS_NO_PLACE}`;
  return (await endRequests(session, run, condition, ending)) > 0;
}

/** Does one batch of the run's cutoff, if it has one, and gives whether there is more to do. */
async function continueCutoff(session: Session, run: LockedRun): Promise<boolean> {
  const [cutoff] = await session.rows(db.selectFrom("cutoffs").selectAll().where("run", "=", run.id));
  if (!cutoff) return false;
  const ending = skipped(cutoff.cause, cutoff.reason);
  if (await (cutoff.isFinal ? clearSome(session, run.id, ending) : skipSome(session, run, ending))) return true;
  await dropCutoff(session, run.id);
  return false;
}

function dropCutoff(session: Session, run: number): Promise<unknown> {
  return session.rows(db.deleteFrom("cutoffs").where("run", "=", run));
}

async function cutOff(session: Session, run: LockedRun, { cause, reason }: Ending, isFinal: boolean): Promise<void> {
  await dropCutoff(session, run.id);
  await session.rows(db.insertInto("cutoffs").values({ run: run.id, cause, reason, isFinal }));
  // A second batch finds nothing where the run is small, and so ends its cutoff.
  if (await continueCutoff(session, run)) await continueCutoff(session, run);
}

/** Skips every open request of a run that the caller is about to close. Its counts, and `requests`, say so at once. */
export function stopRequests(session: Session, run: LockedRun, ending: Ending): Promise<void> {
  addCount(run.counts, endingName(ending), requestCounts(run.counts).open);
  run.unparsed = 0;
  return cutOff(session, run, ending, true);
}

/** Skips the requests that wait for a fetcher and have no place under `maxPages`. Each counts as its batch is done. */
export function skipUnbudgeted(session: Session, run: LockedRun, ending: Ending): Promise<void> {
  return cutOff(session, run, ending, false);
}

/** For a run that is to be opened again. */
export async function finishCutoff(session: Session, run: LockedRun): Promise<void> {
  while (await continueCutoff(session, run));
}

/** The sweep's part. Runs take a batch each in turn, for as long as `hasTime`. */
export async function continueCutoffs(ledger: Ledger, hasTime: () => boolean): Promise<void> {
  const runs = (await ledger.rows(db.selectFrom("cutoffs").select("run").orderBy("isFinal"))).map(({ run }) => run);
  for (let run = runs.shift(); run !== undefined && hasTime(); run = runs.shift()) {
    const id = run;
    const hasMore = await ledger.transaction((transaction) =>
      lockRun(transaction, id, (locked) => continueCutoff(transaction, locked)),
    );
    if (hasMore) runs.push(id);
    // A discarded preview's rows are its pruner's to delete.
    if (hasMore === null) await dropCutoff(ledger, id);
  }
}
