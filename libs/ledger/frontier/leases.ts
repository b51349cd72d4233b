import { given, inMs, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { derive, type Slot, type Slots, template } from "../db/statement-template.ts";
import { addWakeups } from "../domains/wakeups.ts";

/** Short enough that a dead worker's pages are done again within 10 s. */
export const LEASE_MS = 6000;

/** A request in a worker's hands. Every write about it names the lease, so a worker that lost it can change nothing. */
export interface Claim {
  id: number;
  lease: string;
}

type Held = Slots<{ claims: readonly Claim[] }>;

function leased(claims: Slot<readonly Claim[]>) {
  const rows = derive(claims, (all) => all.map(({ id, lease }) => ({ id, lease })));
  return sql`select id from frontier join ${given(rows, "id bigint, lease uuid")} using (id, lease)
    where id = any(${derive(claims, (all) => all.map(({ id }) => id))})`;
}

const renewing = template(({ claims }: Held) =>
  db
    .updateTable("frontier")
    .set({ dueAt: inMs(LEASE_MS) })
    .where(sql<boolean>`id = any(array(${leased(claims)} for update of frontier skip locked))`)
    .where(WITHOUT_SYNC)
    .returning("id"),
);

/** Gives the ids that were renewed. A row that is being committed is passed over. */
export async function renewLeases(session: Session, claims: readonly Claim[]): Promise<number[]> {
  return (await session.rows(renewing({ claims }))).map(({ id }) => id);
}

const releasing = template(
  ({ claims }: Held) => sql`
    with released as (
      update frontier set state = case state when 'fetching' then 'queued' else 'fetched' end, lease = null, due_at = null
      where id = any(array(${leased(claims)} order by id for update of frontier)) and ${WITHOUT_SYNC} returning domain, state
    ) ${addWakeups("released")}`,
);

/** Hands requests back untouched. */
export async function releaseClaims(session: Session, claims: readonly Claim[]): Promise<void> {
  if (claims.length > 0) await session.rows(releasing({ claims }));
}
