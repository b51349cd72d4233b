import type { Expression } from "kysely";
import { NOW } from "./fragments.ts";
import type { Session } from "./ledger.ts";
import { db, type Query, sql } from "./sql.ts";

/** The one clock that all coordinators share. */
export async function ledgerNow(session: Session): Promise<Date> {
  const [row] = await session.rows(db.selectNoFrom(NOW.as("now")));
  if (!row) throw new Error("The ledger did not tell the time");
  return row.now;
}

/** A timestamp as JavaScript's `toISOString` writes it. */
export function isoTime<Time>(time: Expression<Time>): Query<string | Extract<Time, null>> {
  return sql`to_char((${time}) at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}
