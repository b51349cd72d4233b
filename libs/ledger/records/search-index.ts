/** The index is brought up to a release by the first search after it, so a source that nobody searches pays nothing. */

import { Mutex } from "async-mutex";
import { exactTermsOf } from "../../extract/content/exact-terms.ts";
import { asWords, languageOf, partsOf, titleOf } from "../../extract/content/search-text.ts";
import { given } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { idRanges } from "./id-ranges.ts";
import { versionData } from "./observed.ts";
import { pageReleases } from "./release-series.ts";

/** Embedded, a crawl's statements wait behind each of these. */
const CHARACTERS_A_STATEMENT = 300_000;

/** Catching up holds two connections, so many at once could use up the pool and wait for one another. */
const catchingUp = new Mutex();

interface Part {
  record: string;
  version: string;
  part: number;
  language: string | undefined;
  title: string;
  body: string;
  exact: string[] | null;
}

/** Words are also kept as written, for a query that is nothing but stop words. */
async function insertParts(session: Session, source: string, parts: Part[]): Promise<void> {
  await session.rows(sql`
    insert into search_index (record, version, part, source, stemmer, exact, words)
    select record, version, part, ${source}, stemmer, exact,
      setweight(to_tsvector(stemmer::regconfig, title), 'A') || to_tsvector(stemmer::regconfig, body)
        || strip(to_tsvector('simple', body))
    from ${given(parts, "record uuid, version uuid, part integer, language text, title text, body text, exact text[]")},
      lateral (select case when language is null then 'english'
        else coalesce((select cfgname::text from pg_ts_config where cfgname = language limit 1), 'simple') end as stemmer) as chosen
    order by record, part on conflict do nothing`);
}

async function isIndexed(session: Session, source: string, release: number): Promise<boolean> {
  const marks = await session.rows(sql`select from search_marks where source = ${source} and release >= ${release}`);
  return marks.length > 0;
}

async function* missingRecords(ledger: Ledger, source: string) {
  const indexed = db
    .selectFrom("search_index")
    .select("part")
    .where("record", "=", sql.ref<string>("r.record"))
    .where("version", "=", sql.ref<string>("r.version"))
    .where("part", "=", 0);
  const missing = db
    .selectFrom("released as r")
    .select(["record", "version", "id", versionData("r.record", "r.version").as("data")])
    .where(indexed, "is", null);
  for await (const { includes } of idRanges(ledger, source)) yield* ledger.stream(missing.where(includes));
}

async function addMissing(ledger: Ledger, source: string): Promise<void> {
  const pending: Part[] = [];
  let characters = 0;
  for await (const rows of missingRecords(ledger, source)) {
    for (const { record, version, id, data } of rows) {
      const facts = { record, version, language: languageOf(data), title: asWords(titleOf(data) ?? "") };
      // Part 0 goes last, since it stands for the whole record being there.
      for (const [part, text] of [...partsOf(data).entries()].reverse()) {
        pending.push({ ...facts, part, body: asWords(text), exact: part === 0 ? exactTermsOf(id, data, text) : null });
        characters += text.length + 100;
        if (characters < CHARACTERS_A_STATEMENT) continue;
        await insertParts(ledger, source, pending.splice(0));
        characters = 0;
      }
    }
  }
  await insertParts(ledger, source, pending);
}

/** An interrupted call leaves what it did for the next one. */
export async function indexRelease(ledger: Ledger, source: string, release: number): Promise<void> {
  if (await isIndexed(ledger, source, release)) return;
  await catchingUp.runExclusive(async () => {
    if (await isIndexed(ledger, source, release)) return;
    await ledger.rows(sql`
      delete from search_index i where source = ${source}
        and version is distinct from (select version from released where record = i.record)`);
    await addMissing(ledger, source);
    await ledger.rows(sql`
      insert into search_marks (source, release, stemmers)
      values (${source}, ${release}, array(select distinct stemmer from search_index where source = ${source}))
      on conflict (source) do update set release = excluded.release, stemmers = excluded.stemmers
      where excluded.release > search_marks.release`);
  });
}

/** How many of the released records the index has. It is read from the ledger, since any coordinator may be at the work. */
export async function indexProgress(session: Session, source: string): Promise<{ indexed: number; records: number }> {
  const [latest] = await pageReleases(session, source, undefined, 1);
  const records = latest?.records ?? 0;
  if (!latest || (await isIndexed(session, source, Number(latest.release)))) return { indexed: records, records };
  const firstParts = db.selectFrom("search_index").where("source", "=", source).where("part", "=", 0);
  const [counted] = await session.rows(firstParts.select(({ fn }) => fn.countAll<number>().as("count")));
  // Those of an earlier release are counted until a search has begun to catch up.
  return { indexed: Math.min(counted?.count ?? 0, records), records };
}
