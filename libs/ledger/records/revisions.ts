import type { Revision } from "../../model/exported-record.ts";
import type { Ledger } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { versionData } from "./observed.ts";
import { AS_EXPORTED, netChanges, requireRelease, WITH_PROVENANCE } from "./read-records.ts";

/** The records that differ between the release of `sinceRun` and the release `until`, by kind and id. */
export async function streamRevisions(
  ledger: Ledger,
  { source, kind }: { source: string; kind?: string | undefined },
  sinceRun: number,
  until: number,
): Promise<AsyncIterable<Revision[]>> {
  const since = await requireRelease(ledger, source, sinceRun);
  return ledger.stream(sql<Revision>`
    select c.kind, c.id, coalesce(${versionData("c.record", "c.after")}, '{}') as data, provenance,
      ${versionData("c.record", "c.before")} as before
    from ${netChanges(source, sql`id > ${since.id} and id <= ${until}`)} cross join lateral (
      select ${AS_EXPORTED} from (
        select record, source, kind, id, version, output from released where record = c.record
        union all select record, source, kind, id, version, output from records where record = c.record limit 1
      ) as r ${WITH_PROVENANCE}
    ) as seen
    where before is distinct from after and c.kind = coalesce(${kind ?? null}::text, c.kind)
    order by c.kind collate "C", c.id collate "C"`);
}
