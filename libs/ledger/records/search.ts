import type { Expression } from "kysely";
import { exactTermsFor } from "../../extract/content/exact-terms.ts";
import { asQuery, literalSnippet, partsOf, titleOf } from "../../extract/content/search-text.ts";
import type { ExportedRecord } from "../../model/exported-record.ts";
import { lookUp } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db, literal, type Statement, sql } from "../db/sql.ts";
import { integer, text } from "../schema/columns.ts";
import { requireRelease } from "./read-records.ts";
import { indexRelease } from "./search-index.ts";
import { rowsOf, selectExported } from "./select-exported.ts";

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

/** For a lateral join: the `config` and the `query` for a stemmer. Where stemming leaves no word, they count as written. */
function parsed(stemmer: Expression<string>, typed: string) {
  const query = asQuery(typed);
  const config = sql`case numnode(websearch_to_tsquery(${stemmer}::regconfig, ${query}))
    when 0 then 'simple' else ${stemmer} end::regconfig`;
  return lookUp(
    db
      .selectFrom(db.selectNoFrom(config.as("config")).as("chosen"))
      .select(({ fn, val }) => ["config", fn<string>("websearch_to_tsquery", ["config", val(query)]).as("query")]),
  ).as("parsed");
}

/** Each record that matches, with its best part. */
function matchesOf(source: string, query: string) {
  const stemmers = db
    .selectFrom("search_marks")
    .select(({ fn }) => fn<string>("unnest", ["stemmers"]).as("stemmer"))
    .where("source", "=", source);
  const byWords = db
    .selectFrom(stemmers.as("used"))
    .crossJoinLateral(({ ref }) => parsed(ref("used.stemmer"), query))
    .crossJoinLateral(({ selectFrom }) =>
      lookUp(
        selectFrom("search_index as i")
          .select(["record", "version", "part", "i.stemmer"])
          .select(({ ref }) => sql<number>`ts_rank(${ref("words")}, ${ref("parsed.query")}, 1)::float8`.as("score"))
          .where("source", "=", source)
          .whereRef("i.stemmer", "=", "used.stemmer")
          .whereRef("words", "@@", "parsed.query"),
      ).as("found"),
    )
    .selectAll("found")
    .select(literal<number>(0).as("bonus"));
  const byName = db
    .selectFrom(sentRows(exactTermsFor(query), { term: text, bonus: integer }))
    .crossJoinLateral(({ selectFrom, ref }) =>
      lookUp(
        selectFrom("search_index")
          .selectAll("search_index")
          .where("exact", "@>", sql<string[]>`array[${ref("term")}]`),
      ).as("named"),
    )
    .select(["record", "version", "part", "stemmer", literal(0).as("score"), "bonus"])
    .where("source", "=", source);
  const hits = db.selectFrom(byWords.unionAll(byName).as("hits"));
  const best = hits
    .select(({ eb, fn, ref }) => [
      "record",
      "version",
      eb(fn.max("score"), "+", fn.max("bonus")).as("score"),
      sql<number>`(array_agg(${ref("part")} order by ${ref("score")} desc, ${ref("part")}))[1]`.as("part"),
      fn.min("stemmer").as("stemmer"),
    ])
    .groupBy(["record", "version"]);
  return db.selectFrom(best.as("matches"));
}

/** Reads from an index that holds the latest release. */
async function readIndex<Row>(ledger: Ledger, source: string, statement: Statement<Row>): Promise<Row[]> {
  let rows: Row[] = [];
  let searched: number | undefined;
  // A release that came meanwhile has records that the index lacks.
  for (let round = 0; round < CATCH_UPS; round++) {
    const { id } = await requireRelease(ledger, source);
    if (id === searched) break;
    await indexRelease(ledger, source, id);
    rows = await ledger.transaction(async (transaction) => {
      // A GIN index can be read in no other way.
      await transaction.rows(sql`set local enable_bitmapscan = on`);
      return transaction.rows(statement);
    });
    searched = id;
  }
  return rows;
}

function pageOfMatches({ source, query, kind }: Search, after: HitPlace | undefined, limit: number) {
  let best = matchesOf(source, query).selectAll().orderBy("score", "desc").orderBy("record");
  if (after) best = best.where(sql<boolean>`(-score, record) > (${-after[0]}::float8, ${after[1]}::uuid)`);
  const released = rowsOf("released")
    .where("record", "=", sql.ref<string>("best.record"))
    .where("version", "=", sql.ref<string>("best.version"));
  let page = db
    .selectFrom(lookUp(best).as("best"))
    .crossJoinLateral(lookUp(released).as("r"))
    .selectAll("r")
    .select(["score", "part", "stemmer"])
    .orderBy("score", "desc")
    .orderBy("best.record")
    .limit(limit);
  if (kind !== undefined) page = page.where("r.kind", "=", kind);
  const of = <Value>(column: string) => sql.ref<Value>(`r.${column}`);
  return selectExported(page)
    .select([
      of<number>("score").as("score"),
      "r.record",
      of<number>("part").as("part"),
      of<string>("stemmer").as("stemmer"),
    ])
    .orderBy("score", "desc")
    .orderBy("r.record");
}

/** The keys of all the records that a search finds. */
export async function matchingRecords(ledger: Ledger, source: string, query: string): Promise<string[]> {
  const matches = matchesOf(source, query).select("record");
  return (await readIndex(ledger, source, matches)).map(({ record }) => record);
}

async function snippetsOf(session: Session, matches: Match[], query: string): Promise<string[]> {
  const parts = matches.map(({ data, part, stemmer }, position) => ({ position, stemmer, body: partsOf(data)[part] }));
  const snippet = sql<string>`left(ts_headline(parsed.config, body, parsed.query, ${SNIPPET_STYLE}), ${SNIPPET_LENGTH})`;
  const rows = await session.rows(
    db
      .selectFrom(sentRows(parts, { position: integer, stemmer: text, body: text }))
      .crossJoinLateral(({ ref }) => parsed(ref("stemmer"), query))
      .select(snippet.as("snippet"))
      .orderBy("position"),
  );
  return rows.map(({ snippet }, position) =>
    (literalSnippet(parts[position]?.body ?? "", query) ?? snippet).replace(/\s+/g, " ").trim(),
  );
}

/** The released records that match, best first. */
export async function searchRecords(
  ledger: Ledger,
  search: Search,
  after: HitPlace | undefined,
  limit: number,
): Promise<Hit[]> {
  const matches = await readIndex(ledger, search.source, pageOfMatches(search, after, limit));
  const snippets = await snippetsOf(ledger, matches, search.query);
  return matches.map(({ kind, id, score, record, data, provenance }, index) => ({
    ...{ kind, id, score, title: titleOf(data), snippet: snippets[index] ?? "", data, provenance },
    place: [score, record],
  }));
}
