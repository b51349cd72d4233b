import type { Session } from "./ledger.ts";
import { type Query, sql } from "./sql.ts";

/** The one clock that all coordinators share. */
export async function ledgerNow(session: Session): Promise<Date> {
  const [row] = await session.rows(sql<{ now: Date }>`select now()`);
  if (!row) throw new Error("The ledger did not tell the time");
  return row.now;
}

/** A timestamp as JavaScript's `toISOString` writes it. */
export function isoTime(time: Query): Query<string> {
  return sql`to_char((${time}) at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}
