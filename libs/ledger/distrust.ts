import type { Claim } from "./leases.ts";
import type { Transaction } from "./ledger.ts";
import { sql } from "./sql.ts";

/** The response that made a request fail, and the redirects that led to it, must not answer a retry. A preview changes nothing. */
export function distrustResponses(transaction: Transaction, failures: readonly { claim: Pick<Claim, "id"> }[]): void {
  if (failures.length === 0) return;
  transaction.send(sql`
    update responses set reusable = false from (
      select runs.id || runs.reuses as lineage, involved.key
      from requests join runs on runs.id = requests.run and runs.mode <> 'preview', lateral (
        select response_key as key union select json_array_elements_text(hop::json -> 'trail')::uuid
      ) as involved
      where requests.id = any(${failures.map(({ claim }) => claim.id)})
    ) as failed
    where responses.key = failed.key and responses.run = any(failed.lineage)`);
}
