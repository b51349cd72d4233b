import { given } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { join, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { giversOf, observationsOf, versionData } from "./observed.ts";

/** For each field, how many of the run's records of a kind have a value there. A dot reaches into a nested field. */
export async function countFilled(session: Session, run: Run, kind: string, fields: string[]): Promise<number[]> {
  const filled = fields.map(
    (field) =>
      sql`count(*) filter (where coalesce(data -> ${field}::text, data #> ${field.split(".")}::text[]) not in ('null', '""', '[]', '{}'))`,
  );
  const [row] = await session.rows(sql<{ filled: number[] }>`
    select to_json(array[${join(filled)}]) as filled from (
      select coalesce(draft -> 'data', ${versionData("seen.record", "seen.version")})::jsonb as data from (
        select distinct on (record) record, version, draft from citations c ${observationsOf("c.output")}
        where run = ${run.id} and probe is distinct from 'direct' and kind = ${kind} order by record, coalesce(landed_key, page)
      ) as seen offset 0
    ) as records`);
  return row?.filled ?? [];
}

export async function missingIds(
  session: Session,
  run: Run,
  expected: { id: string; record: string }[],
): Promise<string[]> {
  const rows = await session.rows(sql<{ id: string }>`
    select id from ${given(expected, "id text, record uuid")}
    where (select true from ${giversOf(run.id, "given.record")} as c limit 1) is null`);
  return rows.map(({ id }) => id);
}
