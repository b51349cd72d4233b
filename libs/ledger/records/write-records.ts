import { addCount, type Counts } from "../../model/counts.ts";
import { NO_BODY } from "../../model/request.ts";
import type { EmittedRecord } from "../../model/results.ts";
import { given, givenKeys } from "../db/fragments.ts";
import type { Transaction } from "../db/ledger.ts";
import { type Query, raw, sql } from "../db/sql.ts";
import type { ParsedPage } from "../frontier/claim-parses.ts";
import type { Run } from "../runs/runs.ts";
import { collectionOf, observationsOf, releasedVersion, standingGiversOf } from "./observed.ts";

const ROWS_A_STATEMENT = 2000;

/**
 * Whether one fetch's version replaces another's, which is of other params: between backfill windows the later window
 * does, and otherwise the later fetch, or on a tie the newcomer. Each names a row with `window_start` and `fetched_at`.
 */
export function supersedes(newer: string, standing: string): Query<boolean> {
  return raw(`case when ${newer}.window_start <> ${standing}.window_start then ${newer}.window_start > ${standing}.window_start
    else ${newer}.fetched_at >= ${standing}.fetched_at end`);
}

/** A second look at a list has the first one's key as its page. */
function pageOf({ claim }: ParsedPage): string {
  return claim.probe === "again" ? claim.pageKey : claim.page;
}

function hasNewOutput({ result }: ParsedPage): boolean {
  return result.records.length > 0 && result.reuse?.output === undefined;
}

/** Notes what each page gave, with a new output for those that have one. */
function cite(transaction: Transaction, run: Run, pages: readonly ParsedPage[]): void {
  const rows = pages.map((parsed) => {
    const { claim, result } = parsed;
    const { output, digest, inputKey, memo, replaces } = result.reuse ?? {};
    const page = pageOf(parsed);
    const row = {
      page,
      output,
      inputKey,
      memo,
      probe: claim.probe ?? undefined,
      landedKey: claim.pageKey === page ? undefined : claim.pageKey,
    };
    if (!hasNewOutput(parsed) || !claim.response) return row;
    const { url, status, engine, fetchedAt, sha256 } = claim.response;
    return {
      url,
      status,
      engine,
      fetchedAt,
      sha256: sha256 ?? NO_BODY,
      digest,
      replaces,
      usage: JSON.stringify(result.usage),
      ...row,
    };
  });
  const columns = `page uuid, output bigint, "inputKey" uuid, memo text, probe text, "landedKey" uuid, url text, status integer,
    engine text, "fetchedAt" timestamptz, sha256 text, digest uuid, replaces bigint, usage text`;
  transaction.send(sql`
    with page as materialized (
      select *, case when url is not null then nextval('outputs_id_seq') end as new_output from ${given(rows, columns)}
    ), output as (
      insert into outputs (id, run, page, digest, url, status, engine, fetched_at, sha256, input_key, memo, usage)
      select new_output, ${run.id}, page, digest, url, status, engine, "fetchedAt", decode(sha256, 'hex'), "inputKey", memo, usage
      from page where new_output is not null
    ), overtaken as (
      -- If this run is never released, a later one that gets the old records back must still make them the latest.
      update known_pages set is_stale = true
      where output = any(array(select replaces from page where ${run.mode !== "preview"} and replaces is not null))
    )
    insert into citations (run, page, output, landed_key, probe)
    select ${run.id}, page, coalesce(new_output, output), "landedKey", probe from page
    on conflict (run, page) do update set output = excluded.output, landed_key = excluded.landed_key`);
  const renewed = rows.filter(({ output, memo }) => output !== undefined && memo !== undefined);
  if (renewed.length === 0) return;
  transaction.send(sql`
    update outputs set input_key = "inputKey", memo = given.memo
    from ${givenKeys(renewed, 'output bigint, "inputKey" uuid, memo text')} where id = given.output`);
}

type Observation = EmittedRecord & { page: string };

/** A preview stores no version, and leaves the latest records alone. */
function keepRecords(run: Run): Query {
  if (run.mode === "preview") return sql``;
  return sql`, version as (
      insert into record_versions (record, version, data, cites, first_run, first_seen_at)
      select record, version, data::json, decode(cites, 'hex'), ${run.id}, fetched_at from (select distinct on (record, version) * from emitted where not is_kept) as versions order by record
      -- This takes the row's lock and writes nothing, so that retention cannot drop a version that has just come back.
      on conflict (record, version) do update set cites = excluded.cites where false
    ), latest as (
      insert into records (record, source, kind, id, version, output)
      select distinct on (record) record, ${run.source}, kind, id, version, output from emitted where not is_kept order by record, page
      on conflict (record) do update set version = excluded.version, output = excluded.output
      where (
        select old.params_key = ${run.paramsKey} or ${supersedes("new", "old")}
        from (select fetched_at, params_key, window_start from outputs join runs on runs.id = run where outputs.id = records.output) as old,
          (select fetched_at, ${run.windowStart}::timestamptz as window_start from outputs where id = excluded.output) as new
      ) is not false
      returning record, version, xmax <> 0 as existed
    ), overtaken as (
      -- Other params' pages that give another version must write it again to make it the latest.
      update known_pages set is_stale = true where not is_stale and output = any(array(
        select k.output from latest cross join lateral ${standingGiversOf("latest.record")} as k
        where existed and k.collection <> ${collectionOf(run)} and k.version <> latest.version))
    )`;
}

export function observe(transaction: Transaction, run: Run, observations: Observation[], replaced: number[]) {
  const columns = "record uuid, version uuid, kind text, id text, data text, cites text, page uuid";
  const draft = run.mode === "preview" ? sql`json_build_object('id', id, 'data', data::json)` : sql`null`;
  return transaction.rows(sql<{ kind: string; change: string; count: number }>`
    with emitted as materialized (
      select given.*, cited.*, (record, version) in (
        select record, version from unnest(${replaced}::bigint[]) as replaced ${observationsOf("replaced")}) as is_kept
      from ${given(observations, columns)} cross join lateral (
        select output, probe, (select fetched_at from outputs where id = output) from citations
        where (run, page) = (${run.id}, given.page) offset 0
      ) as cited
    ), observed as (
      insert into observations (output, record, version, kind, draft)
      select output, record, version, kind, ${draft} from emitted order by output
    ) ${keepRecords(run)}
    select kind, case is_kept or ${releasedVersion("e.record")} = version when true then 'unchanged' when false then 'changed' else 'added' end as change,
      count(distinct record)
    from emitted e
    where probe is distinct from 'direct'
      and (is_kept or (select (select run from outputs where id = output) from records where record = e.record) is distinct from ${run.id})
    group by 1, 2`);
}

/** Sets aside the parts of merged records until the run's end, and gives the other records. */
function keepParts(transaction: Transaction, run: Run, emitted: Observation[]): Observation[] {
  const parts = emitted.flatMap(({ page, record, kind, id, part }) => (part ? { page, record, kind, id, part } : []));
  for (let start = 0; start < parts.length; start += ROWS_A_STATEMENT) {
    transaction.send(sql`
      insert into parts (output, record, kind, id, data)
      select (select output from citations where (run, page) = (${run.id}, given.page)), record, kind, id, part
      from ${given(parts.slice(start, start + ROWS_A_STATEMENT), "page uuid, record uuid, kind text, id text, part text")}`);
  }
  return emitted.filter(({ part }) => !part);
}

/**
 * Writes what the pages gave, and upserts the latest records. Gives what that adds to the run's counts, which are
 * estimates until its end. Records go in the order of their keys, so that two parsers cannot deadlock.
 */
export async function writeRecords(transaction: Transaction, run: Run, pages: readonly ParsedPage[]): Promise<Counts> {
  const citing = pages.filter(({ result }) => result.records.length > 0 || result.reuse);
  if (citing.length === 0) return {};
  cite(transaction, run, citing);
  const counts: Counts = {};
  for (const { result } of citing.filter((page) => !hasNewOutput(page))) {
    for (const [kind, count] of Object.entries(result.reuse?.kinds ?? {})) {
      addCount(counts, `kind.${kind}`, count);
      addCount(counts, "change.unchanged", count);
    }
  }
  const emitted = citing.filter(hasNewOutput).flatMap((parsed) => {
    const page = pageOf(parsed);
    return parsed.result.records.map((record) => ({ page, ...record }));
  });
  const observations = run.settings.merges ? keepParts(transaction, run, emitted) : emitted;
  const replaced = citing.flatMap(({ result: { reuse } }) => (reuse?.replacesLatest && reuse.replaces) || []);
  if (observations.length > ROWS_A_STATEMENT)
    observations.sort((a, b) => Number(a.record > b.record) - Number(a.record < b.record));
  for (let start = 0; start < observations.length; start += ROWS_A_STATEMENT) {
    const part = observations.slice(start, start + ROWS_A_STATEMENT);
    for (const { kind, change, count } of await observe(transaction, run, part, replaced)) {
      addCount(counts, `kind.${kind}`, count);
      addCount(counts, `change.${change}`, count);
    }
  }
  return counts;
}
