/** A run's exact numbers of records. They are those of the last release's run, corrected for the outputs that differ. */
import { addCount, type Counts, countsOf } from "../../model/counts.ts";
import type { Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import { giversOf, observationsOf } from "./observed.ts";

interface Difference {
  base: Counts | null;
  kinds: { kind: string; records: number; conflicts: number }[] | null;
}

/** The run of the collection's last release, if its citations still are what its counts were taken from. */
function baseOf({ id, source, paramsKey }: Run): Query {
  return sql`
    select runs.id, runs.counts
    from (select run, released_at from releases where (source, params_key) = (${source}, ${paramsKey}) order by id desc limit 1) as last
    join runs on runs.id = last.run
    where runs.id <> ${id} and ended_at <= released_at and pruned_at is null and reads_anew`;
}

function differenceFromBase(run: Run): Query<Difference> {
  const cited = (id: number | Query) =>
    sql`select output from citations where run = ${id} and probe is distinct from 'direct'`;
  return sql`
    with base as (${baseOf(run)}), sides as materialized (
      select output, now.output is not null as is_now, before.output is not null as was_before
      from (${cited(run.id)}) as now full join (${cited(sql`(select id from base)`)}) as before using (output)
    ), moved as materialized (
      select record, version, kind, is_now, was_before from sides ${observationsOf("sides.output")} where is_now <> was_before
    ), staying as (
      select record, version, kind, true, true
      from (select distinct record from moved) as touched cross join lateral ${giversOf(run.id, "touched.record")} as giver
      where exists (select from sides where is_now and was_before)
        and giver.output in (select output from sides where is_now and was_before)
    ), versions as (
      select kind, count(*) filter (where is_now) as now, count(*) filter (where was_before) as before from (
        select record, kind, bool_or(is_now) as is_now, bool_or(was_before) as was_before
        from (select * from moved union all select * from staying) as seen group by record, kind, version
      ) as each_version group by record, kind
    )
    select (select counts from base) as base, json_agg(kinds) as kinds from (
      select kind, sum((now > 0)::integer - (before > 0)::integer) as records, sum((now > 1)::integer - (before > 1)::integer) as conflicts
      from versions group by kind
    ) as kinds`;
}

/** Gives the run's counts with its exact numbers of records, by kind, and of conflicts. It reads, and locks nothing. */
export async function withExactRecords(session: Session, run: Run): Promise<Run> {
  const [difference] = await session.rows(differenceFromBase(run));
  const base = difference?.base ?? {};
  const records = countsOf(base, "kind");
  const counts = Object.fromEntries(Object.entries(run.counts).filter(([name]) => !name.startsWith("kind.")));
  counts.conflicts = (counts.conflictsInPages ?? 0) + (base.conflicts ?? 0) - (base.conflictsInPages ?? 0);
  for (const { kind, records: more, conflicts } of difference?.kinds ?? []) {
    addCount(records, kind, more);
    counts.conflicts += conflicts;
  }
  for (const [kind, count] of Object.entries(records)) if (count > 0) counts[`kind.${kind}`] = count;
  return { ...run, counts };
}
