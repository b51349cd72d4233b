import { addCount, type Counts } from "../../model/counts.ts";
import { given } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { join, type Query, raw, sql } from "../db/sql.ts";
import type { ParsedPage } from "../frontier/commit-parses.ts";
import type { Run } from "../runs/runs.ts";

const ROWS_A_STATEMENT = 2000;
const CITATION = ["version", "run", "url", "status", "engine", "fetched_at", "sha256"];

/** The columns that `sightings`, `records` and `released` share. */
export const SIGHTING = raw(["record", "source", "kind", "id", ...CITATION].join(", "));

/** In an upsert: takes the new row's version and citation where `wins`, and else keeps those of `table`. */
export function takeWhere(table: string, wins: Query, ...more: string[]): Query {
  return join(
    [...CITATION, ...more].map((column) => {
      const [name, old] = [raw(column), raw(`${table}.${column}`)];
      return sql`${name} = case when ${wins} then excluded.${name} else ${old} end`;
    }),
  );
}

/**
 * Whether a run's version replaces one that stands. The same params' later word always does, even where it came from a
 * page fetched earlier; between backfill windows the later window does; otherwise the later fetch, or on a tie the newcomer.
 */
export function supersedes(newer: string, standing: string): Query<boolean> {
  return raw(`(${newer}.params_key = ${standing}.params_key or case
    when ${newer}.window_start <> ${standing}.window_start then ${newer}.window_start > ${standing}.window_start
    else ${newer}.fetched_at >= ${standing}.fetched_at end)`);
}

/** One row for each record: that of the page with the smallest identity, and within a page the last emitted. */
function winners(pages: readonly ParsedPage[]): object[] {
  const rows = new Map<string, { version: string; request: string; conflicted: boolean }>();
  for (const { claim, result } of pages) {
    if (!claim.response) continue;
    const { url, status, engine, fetchedAt, sha256 } = claim.response;
    const { pageKey: request, page, probe } = claim;
    for (const record of result.records) {
      const rival = rows.get(record.record);
      const conflicted = rival !== undefined && (rival.conflicted || rival.version !== record.version);
      const row = {
        request,
        page,
        probe,
        conflicted,
        url,
        status,
        engine,
        fetchedAt,
        sha256: record.cites ?? sha256,
        ...record,
      };
      rows.set(record.record, rival && rival.request < request ? { ...rival, conflicted } : row);
    }
  }
  return [...rows.values()];
}

/**
 * Notes what the run saw, keeps each new version, and upserts the latest records. A preview does only the first. Gives
 * what that adds to the run's counts.
 */
export async function writeRecords(session: Session, run: Run, pages: readonly ParsedPage[]): Promise<Counts> {
  const counts: Counts = {};
  const all = winners(pages);
  const isPreview = run.mode === "preview";
  const columns = `record uuid, version uuid, kind text, id text, data text, request uuid, page uuid, probe text, conflicted boolean, url text,
    status integer, engine text, "fetchedAt" timestamptz, sha256 text`;
  const keep = sql`, version as (
      insert into record_versions (record, version, data, first_run, first_seen_at)
      select record, version, data::json, ${run.id}, "fetchedAt" from emitted order by record on conflict do nothing
    ), latest as (
      insert into records (${SIGHTING}, params_key, window_start)
      select ${SIGHTING}, ${run.paramsKey}, ${run.windowStart} from seen order by record
      on conflict (record) do update set ${takeWhere("records", sql`true`, "params_key", "window_start")}
      where ${supersedes("excluded", "records")}
    )`;
  for (let start = 0; start < all.length; start += ROWS_A_STATEMENT) {
    const groups = await session.rows(sql<{
      kind: string;
      change: string | null;
      count: number;
      conflicts: number;
      linked: number;
    }>`
      with emitted as (select * from ${given(all.slice(start, start + ROWS_A_STATEMENT), columns)}), seen as (
        insert into sightings (${SIGHTING}, request_key, page, probe, conflicted, draft)
        select record, ${run.source}, kind, id, version, ${run.id}, url, status, engine, "fetchedAt", decode(sha256, 'hex'),
          request, page, probe, conflicted, ${isPreview ? sql`data::json` : sql`null`}
        from emitted
        on conflict (run, record) do update
        set ${takeWhere("sightings", sql`excluded.request_key <= sightings.request_key`, "request_key", "page", "probe", "draft")},
          conflicted = sightings.conflicted or excluded.conflicted
            or excluded.version <> sightings.version and excluded.request_key <> sightings.request_key
        returning *
      ) ${isPreview ? sql`` : keep}
      select kind, count(*), count(*) filter (where seen.conflicted and before.conflicted is not true) as conflicts,
        count(*) filter (where seen.probe is distinct from 'direct') as linked,
        case when before.conflicted is null then coalesce(
          (select case version when seen.version then 'unchanged' else 'changed' end from released where record = seen.record),
          'added') end as change
      from seen left join lateral (
        select conflicted from sightings where (run, record) = (seen.run, seen.record) offset 0
      ) as before on true
      group by kind, change`);
    for (const { kind, change, count, conflicts, linked } of groups) {
      addCount(counts, "conflicts", conflicts);
      if (!change) continue;
      addCount(counts, `kind.${kind}`, linked);
      addCount(counts, `change.${change}`, count);
    }
  }
  return counts;
}
