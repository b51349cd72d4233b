import { asQuery, partsOf, titleOf } from "../../extract/content/search-text.ts";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { given } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { type Query, sql } from "../db/sql.ts";
import { AS_EXPORTED, requireRelease, WITH_PROVENANCE } from "./read-records.ts";
import { indexRelease } from "./search-index.ts";

const SNIPPET_STYLE = "StartSel=**, StopSel=**, MaxFragments=2, MaxWords=24, MinWords=10, FragmentDelimiter=…";
const SNIPPET_LENGTH = 500;
const CATCH_UPS = 3;

export interface Search {
  source: string;
  query: string;
  kind?: string | undefined;
}

export type HitPlace = [score: number, record: string];

type Match = ExportedRecord & { score: number; record: string; part: number; stemmer: string };

export type Hit = ExportedRecord & { score: number; title: string | null; snippet: string; place: HitPlace };

/** As `parsed.config` and `parsed.query`, for the column `stemmer`. Where stemming leaves no word, they count as written. */
function parsed(query: string): Query {
  return sql`lateral (
    select config, websearch_to_tsquery(config, ${query}) as query from (
      select case numnode(websearch_to_tsquery(stemmer::regconfig, ${query})) when 0 then 'simple' else stemmer end::regconfig as config
    ) as chosen offset 0) as parsed`;
}

function findMatches(ledger: Ledger, { source, query, kind }: Search, after: HitPlace | undefined, limit: number) {
  return ledger.transaction(async (transaction) => {
    // A GIN index can be read in no other way.
    await transaction.rows(sql`set local enable_bitmapscan = on`);
    return transaction.rows(sql<Match>`
      with best as (
        select distinct on (record) record, version, part, stemmer, score
        from (select unnest(stemmers) as stemmer from search_marks where source = ${source}) as used, ${parsed(query)}, lateral (
          select record, version, part, ts_rank(words, parsed.query, 1)::float8 as score from search_index i
          where source = ${source} and i.stemmer = used.stemmer and words @@ parsed.query offset 0
        ) as found
        order by record, score desc, part
      ), page as (
        select r.*, score, part, stemmer from best
        cross join lateral (select * from released where record = best.record and version = best.version offset 0) as r
        where r.kind = coalesce(${kind ?? null}::text, r.kind)
          ${after ? sql`and (-score, r.record) > (${-after[0]}::float8, ${after[1]}::uuid)` : sql``}
        order by score desc, r.record limit ${limit}
      )
      select ${AS_EXPORTED}, score, record, part, stemmer from page r ${WITH_PROVENANCE}
      order by score desc, record`);
  });
}

async function snippetsOf(session: Session, matches: Match[], query: string): Promise<string[]> {
  const parts = matches.map(({ data, part, stemmer }, position) => ({ position, stemmer, body: partsOf(data)[part] }));
  const rows = await session.rows(sql<{ snippet: string }>`
    select left(ts_headline(parsed.config, body, parsed.query, ${SNIPPET_STYLE}), ${SNIPPET_LENGTH}) as snippet
    from ${given(parts, "position integer, stemmer text, body text")}, ${parsed(query)} order by position`);
  return rows.map(({ snippet }) => snippet.replace(/\s+/g, " ").trim());
}

/** The released records that match, best first. */
export async function searchRecords(
  ledger: Ledger,
  search: Search,
  after: HitPlace | undefined,
  limit: number,
): Promise<Hit[]> {
  const query = asQuery(search.query);
  let matches: Match[] = [];
  let searched: number | undefined;
  // A release that came meanwhile has records that the index lacks.
  for (let round = 0; round < CATCH_UPS; round++) {
    const { id } = await requireRelease(ledger, search.source);
    if (id === searched) break;
    await indexRelease(ledger, search.source, id);
    matches = await findMatches(ledger, { ...search, query }, after, limit);
    searched = id;
  }
  const snippets = await snippetsOf(ledger, matches, query);
  return matches.map(({ kind, id, score, record, data, provenance }, index) => ({
    ...{ kind, id, score, title: titleOf(data), snippet: snippets[index] ?? "", data, provenance },
    place: [score, record],
  }));
}
