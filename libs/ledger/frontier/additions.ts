/**
 * A batch of added URLs is a request of its run, as the discovery is, and its URLs are that request's links. So they
 * meet the scope and the limits as any link does, and the run cannot end before a parser has read them.
 */
import type { Addition } from "../../model/additions.ts";
import { digest } from "../../util/digest.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import type { LockedRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";

/** Not before the discovery has ended, since that makes the default scope. */
export async function openAdditions(session: Session, run: LockedRun): Promise<void> {
  const opened = await session.rows(sql`
    with added as (
      insert into discovered_requests (run, key, response_key, kind, url, details, is_start, depth, priority)
      select run, key, key, 'discover', '', '{"handler":""}', false, -1, 0 from additions
      where run = ${run.id} and (select discovered from runs where id = ${run.id})
        and (select true from discovered_requests r where (r.run, r.key) = (additions.run, additions.key)) is null
      order by id returning *
    )
    insert into frontier (id, run, kind, priority, response_key, domain, origin, state, fetched_at)
    select id, run, kind, priority, response_key, '', '', 'fetched', now() from added returning id`);
  run.unparsed += opened.length;
}

/** The caller holds the run's lock alone. */
export function keepAddition(transaction: Transaction, run: LockedRun, addition: Addition): Promise<void> {
  const batch = JSON.stringify(addition);
  transaction.send(
    db
      .insertInto("additions")
      .values({ run: run.id, key: digest(batch), batch })
      .onConflict((conflict) => conflict.doNothing()),
  );
  return openAdditions(transaction, run);
}

export async function copyAdditions(session: Session, from: number, to: number): Promise<void> {
  const earlier = db.selectFrom("additions").select([sql`${to}::integer`.as("heir"), "key", "batch"]);
  await session.rows(
    db
      .insertInto("additions")
      .columns(["run", "key", "batch"])
      .expression(earlier.where("run", "=", from).orderBy("id")),
  );
}

/** Undefined for the key of the run's own discovery. */
export async function readAddition(session: Session, run: number, key: string): Promise<Addition | undefined> {
  const [row] = await session.rows(
    db.selectFrom("additions").select("batch").where("run", "=", run).where("key", "=", key),
  );
  return row?.batch;
}

/** A run that asks for no start URL cannot see where those have moved, so it goes by the last release. */
export function inheritMovedHosts(transaction: Transaction, { id, source, paramsKey }: Run): void {
  const released = db
    .selectFrom("releases")
    .select(({ fn }) => fn.max("run").as("run"))
    .where("source", "=", source)
    .where("paramsKey", "=", paramsKey);
  const moved = db
    .selectFrom("start_hosts")
    .select([sql`${id}::integer`.as("heir"), "host", "origin", "moved"])
    .where("run", "=", released)
    .where("moved", "=", true);
  transaction.send(
    db
      .insertInto("start_hosts")
      .columns(["run", "host", "origin", "moved"])
      .expression(moved)
      .onConflict((conflict) => conflict.doNothing()),
  );
}
