import type { Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

/** Notes the secrets that a request is about to send, and gives the names of those that the source sent before. */
export async function noteSentSecrets(session: Session, source: string, names: readonly string[]): Promise<string[]> {
  const rows = await session.rows(
    db
      .with("noted", (query) =>
        query
          .insertInto("sent_secrets")
          .columns(["source", "name"])
          .expression(sql`select ${source}, unnest(${names.toSorted()}::text[])`)
          .onConflict((conflict) => conflict.doNothing()),
      )
      .selectFrom("sent_secrets")
      .select("name")
      .where("source", "=", source)
      .orderBy("name"),
  );
  return rows.map(({ name }) => name);
}
