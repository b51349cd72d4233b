/** The evidence on which a run's judge decides what may be removed. */

import type { Expression } from "kysely";
import type { RowList } from "../../policy/release/lists.ts";
import type { KnownPage, Visit } from "../../policy/release/page-states.ts";
import type { Missing } from "../../policy/release/plan-removals.ts";
import { hasRow, inHex, jsonObject, materialized, NULL, nested, textField, undashed, when } from "../db/expressions.ts";
import { lookUp, msBetween, NOW } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, literal, type Statement, sql } from "../db/sql.ts";
import type { Run } from "../runs/runs.ts";
import {
  collectionOf,
  firstResponseKey,
  giversOf,
  observationsIn,
  pagesLeftBy,
  recordsLostIn,
  releasedVersion,
} from "./observed.ts";
import { traitsOf } from "./page-traits.ts";

export interface MissingFromRun extends Missing {
  record: string;
  kind: string;
  id: string;
  /** Someone has released it by hand while it was in doubt. */
  isAccepted: boolean;
}

/** The planner may not know yet how many rows a run has, and a nested loop over two such sets is quadratic. */
function joiningByHash<Row>(ledger: Ledger, query: Statement<Row>): Promise<Row[]> {
  return ledger.rowsUnder(sql`set local enable_nestloop = off`, query);
}

function requestsOf(run: Run) {
  return db.selectFrom("requests as r").where("r.run", "=", run.id);
}

/** The records of the collection's last release that no linked page of the run gave. */
export function readMissingRecords(session: Session, run: Run): Promise<MissingFromRun[]> {
  const doubts = db.selectFrom("doubts").where("collection", "=", collectionOf(run));
  const held = doubts
    .select(["record", "page"])
    .unionAll(
      db
        .selectFrom(pagesLeftBy(run).as("k"))
        .crossJoinLateral(recordsLostIn(run).as("o"))
        .select(["o.record", "k.key as page"]),
    );
  const hasEndedBadly = requestsOf(run).select((eb) => eb("cause", "is not", null).as("hasCause"));
  const missing = db
    .selectFrom(held.as("held"))
    .distinctOn("record")
    .selectAll()
    .orderBy("record")
    .orderBy(({ ref }) => hasEndedBadly.where("key", "=", ref("held.page")), "desc")
    .orderBy("page");
  const seen = db
    .selectFrom(giversOf(run.id, "m.record").as("c"))
    .select(({ eb, fn, ref }) => [
      fn<boolean | null>("bool_or", [eb("probe", "is distinct from", literal("direct"))]).as("isFound"),
      sql<string | null>`(array_agg(${ref("page")} order by ${ref("page")}))[1]`.as("directPage"),
    ]);
  const givenBeforeReplay = db
    .selectFrom(sql`unnest(${run.mode === "crawl" ? [] : run.reuses}::integer[])`.as("base"))
    .crossJoinLateral(giversOf(sql.ref("base"), "m.record").as("c"))
    .select("c.page");
  return session.rows(
    db
      .selectFrom(missing.as("m"))
      .crossJoinLateral(seen.as("seen"))
      .crossJoinLateral(({ selectFrom }) =>
        lookUp(selectFrom("records").select(["kind", "id"]).whereRef("records.record", "=", "m.record")).as("r"),
      )
      .leftJoinLateral(
        ({ ref }) => lookUp(doubts.selectAll().where("record", "=", ref("m.record"))).as("doubt"),
        (on) => on.onTrue(),
      )
      .select(({ eb, fn, ref }) => {
        const age = { runs: ref("runs"), ms: msBetween(nested(ref("since")), NOW) };
        const doubt = jsonObject({ verdict: ref("verdict"), reason: ref("reason"), ...age }).$castTo<
          Missing["doubt"]
        >();
        return [
          "m.record",
          "r.kind",
          "r.id",
          fn.coalesce("directPage", "doubt.page", "m.page").as("page"),
          eb("directPage", "is not", null).$castTo<boolean>().as("isGivenDirectly"),
          fn.coalesce("accepted", literal(false)).as("isAccepted"),
          when(eb("verdict", "<>", "unchecked"), doubt).as("doubt"),
          hasRow(givenBeforeReplay).as("wasGivenBeforeReplay"),
        ];
      })
      .where("isFound", "is not", true)
      .where(releasedVersion("m.record"), "is not", null)
      .orderBy("m.record"),
  );
}

/** Each with its `handler`, and with `hasRows` where it gave several records, or most pages of its handler did. */
function knownPages(run: Run) {
  const pages = db
    .selectFrom("known_pages")
    .selectAll()
    .select(({ ref }) => textField(ref("details"), "handler").$notNull().as("handler"))
    .where("collection", "=", collectionOf(run))
    .where("recordCount", "is not", null);
  return db
    .selectFrom(pages.as("pages"))
    .selectAll()
    .select(({ fn, ref }) => {
      const records = ref("recordCount");
      const giving = (least: number) =>
        fn
          .countAll()
          .filterWhere(records, ">=", literal(least))
          .over((all) => all.partitionBy("handler"));
      return sql<boolean>`${records} > 1 or ${records} = 1 and 2 * ${giving(2)} >= ${giving(1)}`.as("hasRows");
    });
}

function visitOf(request: Expression<number | null>) {
  return db
    .selectFrom("requests as r")
    .select(({ ref, selectFrom }) => {
      const response = selectFrom("responses")
        .whereRef("responses.key", "=", "r.responseKey")
        .whereRef("responses.run", "=", "r.responseRun");
      return jsonObject<Visit>({
        cause: ref("cause"),
        reason: ref("reason"),
        traits: ref("traits"),
        status: response.select("status").$asScalar(),
        sha256: inHex(response.select("sha256").$asScalar()),
      }).as("visit");
    })
    .where("r.id", "=", request);
}

/** The pages with those keys, and those that led to a page to which the run found no link. */
export async function readKnownPages(ledger: Ledger, run: Run, keys: string[]): Promise<KnownPage[]> {
  const reached = requestsOf(run).where("probe", "is", null);
  const linked = reached
    .leftJoin(reached.select("parent").distinct().as("leads"), "leads.parent", "r.id")
    .select(({ eb, fn }) => [
      firstResponseKey("r").as("responseKey"),
      fn.min("id").as("id"),
      fn<boolean>("bool_or", [eb("leads.parent", "is not", null)]).as("leadsOn"),
    ])
    .groupBy(firstResponseKey("r"));
  const pages = db
    .with(materialized("known"), () => knownPages(run))
    .with(materialized("linked"), () => linked)
    .with("ways", (query) =>
      query
        .selectFrom("known")
        .leftJoin("linked", "linked.responseKey", "known.responseKey")
        .select(({ fn }) => [
          "parent",
          fn.countAll<number>().as("led"),
          fn.countAll<number>().filterWhere("linked.id", "is", null).as("stranded"),
        ])
        .groupBy("parent"),
    )
    .selectFrom("known")
    .leftJoin("ways", "ways.parent", "known.key")
    .leftJoin("linked", "linked.responseKey", "known.responseKey")
    .select(({ eb, fn, ref }) => {
      // A page that gave less in the last release is remembered as it was before, and that body is not.
      const hasOwnBody = eb("lostSince", "is", null).or("lostRuns", ">", 0);
      return [
        "key",
        "url",
        "handler",
        "hasRows",
        eb("known.parent", "is", null).$castTo<boolean>().as("isStart"),
        traitsOf("known").$notNull().as("traits"),
        when(hasOwnBody, inHex(ref("sha256"))).as("sha256"),
        fn.coalesce("led", literal(0)).as("led"),
        fn.coalesce("stranded", literal(0)).as("stranded"),
        eb("linked.id", "is not", null).$castTo<boolean>().as("isLinked"),
        fn.coalesce("leadsOn", literal(false)).as("leadsOn"),
        visitOf(requestsOf(run).select("id").where("key", "=", ref("known.key")).$asScalar()).as("visit"),
        visitOf(ref("linked.id")).as("otherVisit"),
      ];
    })
    .where((eb) => eb("stranded", ">", 0).or("key", "in", sql<string>`(select unnest(${keys}::uuid[]))`))
    .orderBy(sql`url collate "C"`)
    .orderBy("key");
  return joiningByHash(ledger, pages);
}

/** The run's and the last release's pages of the handlers that give rows. */
export function readRowLists(ledger: Ledger, run: Run, handlers: string[]): Promise<RowList[]> {
  const isOfHandlers = (details: Expression<string>) =>
    sql<boolean>`${textField(details, "handler")} = any(${handlers}::text[])`;
  const parentKey = db.selectFrom("requests").select("key").where("id", "=", sql.ref<number>("r.parent")).$asScalar();
  const probes = requestsOf(run)
    .select((eb) => [
      eb.case("probe").when("again").then(parentKey).else(eb.ref("key")).end().as("key"),
      eb
        .and({ state: "done", cause: null })
        .and(eb("probe", "=", "direct").or("recordCount", ">", 0))
        .as("answered"),
    ])
    .where("probe", "is not", null);
  const linked = requestsOf(run)
    .select(({ eb, ref }) => [
      "key",
      parentKey.$castTo<string | null>().as("parent"),
      "url",
      "details",
      eb
        .case()
        .when(eb.and({ state: "done", cause: null }))
        .then(ref("recordCount"))
        .else(literal(0))
        .end()
        .as("rows"),
    ])
    .where("probe", "is", null)
    .where(({ ref }) => isOfHandlers(ref("details")));
  const reached = requestsOf(run).select("id").where("probe", "is", null);
  const known = db
    .selectFrom("known_pages")
    .select(["key", "parent", "url", "details", NULL.as("rows")])
    .where("collection", "=", collectionOf(run))
    .where("recordCount", ">", 0)
    .where(({ ref }) => isOfHandlers(ref("details")))
    .where(({ not, ref }) => not(hasRow(reached.where("r.key", "=", ref("known_pages.key")))));
  const lists = db.selectFrom(linked.as("linked")).selectAll().where("rows", "is not", null).unionAll(known);
  return joiningByHash(
    ledger,
    db
      .selectFrom(lists.as("lists"))
      .leftJoin(probes.as("probes"), "probes.key", "lists.key")
      .select(({ fn, ref }) => [
        "lists.key",
        "parent",
        "rows",
        textField(ref("details"), "handler").$notNull().as("handler"),
        fn<string>("concat_ws", [literal(" "), "url", textField(ref("details"), "body")]).as("address"),
        sql<
          RowList["probe"]
        >`case ${ref("answered")} when true then 'answered' when false then 'failed' else 'none' end`.as("probe"),
      ]),
  );
}

/** For each of those lists, the pages on which the run found the rows that it used to have. */
export async function readMovedRows(ledger: Ledger, run: Run, keys: string[]): Promise<Map<string, string[]>> {
  const rows = await ledger.rows(
    db
      .selectFrom(pagesLeftBy(run).as("k"))
      .crossJoinLateral(observationsIn("k.output").as("o"))
      .crossJoinLateral(giversOf(run.id, "o.record").as("c"))
      .select(({ fn, ref }) => [
        "k.key",
        fn
          .jsonAgg(undashed(ref("c.page")))
          .distinct()
          .as("pages"),
      ])
      .where(({ ref }) => sql<boolean>`(${ref("k.key")} in (select unnest((select ${keys}::uuid[])))) is true`)
      .where("c.probe", "is", null)
      .groupBy("k.key"),
  );
  return new Map(rows.map(({ key, pages }) => [key, pages]));
}
