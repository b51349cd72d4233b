import type { SourceSettings } from "../../handlers/source/settings.ts";
import { inMs } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

export interface Delivery {
  id: string;
  source: string;
  payload: string;
  /** Counting this one. */
  attempts: number;
  webhook: NonNullable<SourceSettings["webhook"]>;
}

/** Each is held back for `leaseMs`, and comes again after that unless it is settled. */
export function claimDeliveries(session: Session, leaseMs: number): Promise<Delivery[]> {
  return session.rows(sql<Delivery>`
    update deliveries set due_at = ${inMs(leaseMs)} from runs
    where runs.id = deliveries.run and deliveries.id = any(array(
      select id from deliveries where due_at <= now() order by due_at limit 10 for update skip locked))
    returning deliveries.id, runs.source, payload, attempts + 1 as attempts, runs.settings -> 'webhook' as webhook`);
}

export async function finishDelivery(session: Session, id: string): Promise<void> {
  await session.rows(sql`delete from deliveries where id = ${id}`);
}

export async function postponeDelivery(session: Session, id: string, waitMs: number, error: string): Promise<void> {
  await session.rows(
    sql`update deliveries set attempts = attempts + 1, due_at = ${inMs(waitMs)}, last_error = ${error} where id = ${id}`,
  );
}

export function pendingDeliveries(
  session: Session,
): Promise<{ run: number; attempts: number; lastError: string | null }[]> {
  return session.rows(sql<{ run: number; attempts: number; lastError: string | null }>`
    select run, attempts, last_error from deliveries order by run`);
}
