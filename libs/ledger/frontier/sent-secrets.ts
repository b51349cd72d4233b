import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

/** Notes the secrets that a request is about to send, and gives the names of those that the source sent before. */
export async function noteSentSecrets(session: Session, source: string, names: readonly string[]): Promise<string[]> {
  const rows = await session.rows(sql<{ name: string }>`
    with noted as (
      insert into sent_secrets (source, name) select ${source}, unnest(${names.toSorted()}::text[]) on conflict do nothing
    )
    select name from sent_secrets where source = ${source} order by name`);
  return rows.map(({ name }) => name);
}
