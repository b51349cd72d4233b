/** What holds up a running run. The cost does not grow with the length of its queue. */

import type { Holdups } from "../../policy/waiting.ts";
import { isoTime } from "../db/clock.ts";
import { columnsOf, jsonObject, scalar, when } from "../db/expressions.ts";
import { inMs, isOffline, listOf, lookUp, msBetween, NOW, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";

/** For how long a parser's word that it lacks a run's code is believed. */
export const MISSED_CODE_MS = 6000;

export async function noteMissedCode(session: Session, run: number): Promise<void> {
  await session.rows(db.updateTable("runs").set({ codeMissedAt: NOW }).where("id", "=", run).where(WITHOUT_SYNC));
}

const ofRun = columnsOf("runs");

const OWN_REQUESTS = db.selectFrom("frontier").where("run", "=", ofRun("id"));

/** The requests that are in a worker's hands, or wait for a retry. The order keeps the planner on the index. */
const TIMED = db
  .selectFrom(
    lookUp(
      db
        .selectFrom("frontier")
        .select(["run", "state", "dueAt", "domain"])
        .where("dueAt", "is not", null)
        .orderBy("dueAt"),
    ).as("requests"),
  )
  .select(({ eb, fn }) => [
    fn<boolean | null>("bool_or", [eb("state", "=", "parsing")]).as("isParsing"),
    fn<boolean | null>("bool_or", [eb("state", "=", "fetching")]).as("isFetching"),
    fn.min<Date | null>("dueAt").filterWhere("state", "=", "waiting").as("nextRetryAt"),
    fn
      .agg<string[] | null>("array_agg", ["domain"])
      .distinct()
      .filterWhere("state", "=", "waiting")
      .as("retriedDomains"),
  ])
  .where("run", "=", ofRun("id"));

const QUEUED = OWN_REQUESTS.where("state", "=", literal("queued"));

const ONE_QUEUED = db
  .selectFrom(QUEUED.select(["domain", "origin"]).where("dueAt", "is", null).limit(literal(1)).as("head"))
  .leftJoin("sites", (on) => on.on("sites.run", "=", ofRun("id")).onRef("sites.origin", "=", "head.origin"))
  .leftJoin("domains", "domains.name", "head.domain")
  .select(({ eb, fn, ref }) => {
    const longest = fn<number>("greatest", [ofRun("intervalMs"), "crawlDelayMs", "setIntervalMs", "delayMs"]);
    const intervalMs = eb.case().when(isOffline("runs")).then(literal(0)).else(longest).end();
    return jsonObject({ domain: ref("head.domain"), intervalMs }).as("pace");
  });

const HALTED = db
  .selectFrom("domains")
  .select(({ fn, ref }) => {
    const until = sql<Date | null>`nullif(${fn("greatest", ["heldUntil", "pausedUntil"])}, 'infinity')`;
    const isHeld = sql<boolean>`coalesce(${ref("heldUntil")} > now(), false)`;
    return jsonObject({ domain: ref("name"), isHeld, until: isoTime(until) }).as("halt");
  })
  .where((eb) => eb("pausedUntil", ">", NOW).or("heldUntil", ">", NOW))
  .where(({ not }) => not(isOffline("runs")))
  .where(({ eb, exists, ref }) => {
    const queued = QUEUED.select("id")
      .where("domain", "=", ref("name"))
      .where("browser", "in", [literal(false), literal(true)]);
    return eb("name", "=", sql<string>`any(timed.retried_domains)`).or(exists(lookUp(queued)));
  })
  .orderBy("name")
  .limit(5);

const holdupsOf = template(({ run }: Slots<{ run: number }>) => {
  const oldestFetched = scalar(
    OWN_REQUESTS.select(({ fn }) => fn.min("fetchedAt").as("at")).where("state", "=", literal("fetched")),
  );
  return db
    .selectFrom("runs")
    .crossJoinLateral(TIMED.as("timed"))
    .leftJoinLateral(ONE_QUEUED.as("queued"), (join) => join.onTrue())
    .select(({ eb, fn, ref, exists }) => [
      sql<boolean>`coalesce(${ref("codeMissedAt")} > ${inMs(-MISSED_CODE_MS)}, false)`.as("lacksCode"),
      when(eb(oldestFetched, "is not", null), msBetween(oldestFetched, NOW)).as("unparsedForMs"),
      fn.coalesce("isParsing", literal(false)).as("isParsing"),
      fn.coalesce("isFetching", literal(false)).as("isFetching"),
      exists(QUEUED.select("id").where("browser", "=", literal(true)))
        .$castTo<boolean>()
        .as("needsBrowser"),
      isoTime(ref("nextRetryAt")).as("nextRetryAt"),
      listOf(HALTED).as("halted"),
      "pace as queued",
    ])
    .where("id", "=", run);
});

export async function readHoldups(session: Session, run: number): Promise<Holdups | undefined> {
  return (await session.rows(holdupsOf({ run })))[0];
}
