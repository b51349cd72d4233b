import { addCount, type Counts } from "../../model/counts.ts";
import { NO_BODY } from "../../model/request.ts";
import { namesOf, omit, overwriting } from "../db/column-sets.ts";
import { materialized } from "../db/expressions.ts";
import type { Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, templateFor } from "../db/statement-template.ts";
import type { ParsedPage } from "../frontier/claim-parses.ts";
import type { Run } from "../runs/runs.ts";
import { bigint, uuid } from "../schema/columns.ts";
import { mergingTables } from "../schema/merging.ts";
import { recordTables } from "../schema/records.ts";
import { makePagesStale } from "./stale-pages.ts";
import { byRecordAndPage, citationOfGiven, type Observation, observe } from "./write-records.ts";

const ROWS_A_STATEMENT = 2000;

const OUTPUT = omit(recordTables.outputs, "id", "run");
const CITATION = omit(recordTables.citations, "run");
const CITED_ANEW = overwriting(omit(CITATION, "page", "probe"));
const CITING_PAGE = { ...OUTPUT, ...CITATION, replaces: bigint };
const PART = omit(mergingTables.parts, "output");

/** A second look at a list has the first one's key as its page. */
function pageOf({ claim }: ParsedPage): string {
  return claim.probe === "again" ? claim.pageKey : claim.page;
}

function hasNewOutput({ result }: ParsedPage): boolean {
  return result.records.length > 0 && result.reuse?.output === undefined;
}

const citing = templateFor((run: Run, { rows }: Slots<{ rows: SentRow<typeof CITING_PAGE>[] }>) => {
  const newOutput = sql<number | null>`case when url is not null then nextval('outputs_id_seq') end`;
  const ownRun = sql<number>`${run.id}::integer`.as("run");
  const page = db.selectFrom(sentRows(rows, CITING_PAGE)).selectAll();
  return (
    db
      .with(materialized("page"), () => page.select(newOutput.as("newOutput")))
      .with("output", (query) =>
        query
          .insertInto("outputs")
          .columns([...namesOf(OUTPUT), "id", "run"])
          .expression(
            query
              .selectFrom("page")
              .select([...namesOf(OUTPUT), "newOutput", ownRun])
              .where("newOutput", "is not", null),
          ),
      )
      // If this run is never released, a later one that gets the old records back must still make them the latest.
      .with("overtaken", (query) =>
        makePagesStale(
          query
            .selectFrom("page")
            .select("replaces")
            .where("replaces", "is not", null)
            .where(literal(run.mode !== "preview")),
        ),
      )
      .insertInto("citations")
      .columns(["run", "page", "output", "landedKey", "probe"])
      .expression(({ selectFrom }) =>
        selectFrom("page").select(({ fn }) => [
          ownRun,
          "page",
          fn.coalesce("newOutput", "output").as("output"),
          "landedKey",
          "probe",
        ]),
      )
      .onConflict((cited) => cited.columns(["run", "page"]).doUpdateSet(CITED_ANEW))
  );
});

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
  transaction.send(citing(run, { rows }));
  const renewed = rows.filter(({ output, memo }) => output !== undefined && memo !== undefined);
  if (renewed.length === 0) return;
  transaction.send(
    db
      .updateTable("outputs")
      .from(sentRows(renewed, { output: bigint, inputKey: OUTPUT.inputKey, memo: OUTPUT.memo }))
      .set(({ ref }) => ({ inputKey: ref("given.inputKey"), memo: ref("given.memo") }))
      .whereRef("id", "=", "given.output"),
  );
}

/** Sets aside the parts of merged records until the run's end, and gives the other records. */
function keepParts(transaction: Transaction, run: Run, emitted: Observation[]): Observation[] {
  const parts = emitted.flatMap(({ page, record, kind, id, part: data }) =>
    data ? { page, record, kind, id, data } : [],
  );
  for (let start = 0; start < parts.length; start += ROWS_A_STATEMENT) {
    const sent = db.selectFrom(sentRows(parts.slice(start, start + ROWS_A_STATEMENT), { page: uuid, ...PART }));
    transaction.send(
      db
        .insertInto("parts")
        .columns([...namesOf(PART), "output"])
        .expression(sent.select([...namesOf(PART), citationOfGiven(run).select("output").as("output")])),
    );
  }
  return emitted.filter(({ part }) => !part);
}

/**
 * Writes what the pages gave, and upserts the latest records. Gives what that adds to the run's counts, which are
 * estimates until its end.
 */
export async function writeOutputs(transaction: Transaction, run: Run, pages: readonly ParsedPage[]): Promise<Counts> {
  const giving = pages.filter(({ result }) => result.records.length > 0 || result.reuse);
  if (giving.length === 0) return {};
  cite(transaction, run, giving);
  const counts: Counts = {};
  for (const { result } of giving.filter((page) => !hasNewOutput(page))) {
    for (const [kind, count] of Object.entries(result.reuse?.kinds ?? {})) {
      addCount(counts, `kind.${kind}`, count);
      addCount(counts, "change.unchanged", count);
    }
  }
  const emitted = giving.filter(hasNewOutput).flatMap((parsed) => {
    const page = pageOf(parsed);
    return parsed.result.records.map((record) => ({ page, ...record }));
  });
  const observations = run.settings.merges ? keepParts(transaction, run, emitted) : emitted;
  const replaced = giving.flatMap(({ result: { reuse } }) => (reuse?.replacesLatest && reuse.replaces) || []);
  if (observations.length > ROWS_A_STATEMENT) observations.sort(byRecordAndPage);
  for (let start = 0; start < observations.length; start += ROWS_A_STATEMENT) {
    const part = observations.slice(start, start + ROWS_A_STATEMENT);
    for (const { kind, change, count } of await observe(transaction, run, part, replaced)) {
      if (change === null) continue;
      addCount(counts, `kind.${kind}`, count);
      addCount(counts, `change.${change}`, count);
    }
  }
  return counts;
}
