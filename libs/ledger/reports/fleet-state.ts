/** What a coordinator reports at every scrape. Nothing here reads more than the head of a queue. */

import { ONLY_ADDED } from "../../model/additions.ts";
import type { Counts } from "../../model/counts.ts";
import type { CheckResult } from "../../model/results.ts";
import { materialized, nested, when } from "../db/expressions.ts";
import { type FetchQueue, isFor, lookUp, msBetween, NOW, RUN_IS_ACTIVE } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { ROBOTS_PRIORITY } from "../domains/robots.ts";
import { MAX_UNPARSED } from "../frontier/claim-fetches.ts";
import { IS_COUNTED } from "../frontier/request-states.ts";
import { COUNT_PARTS, sumCounts, UNPARSED } from "../runs/count-shards.ts";
import { IS_STILL_HELD, IS_WINDOW } from "../runs/standing.ts";
import { type Confirmations, readConfirmations } from "./dataset-ages.ts";

/** The fetch backlog is counted over this many sites at most, which is work for dozens of fetchers. */
const SITES_COUNTED = 20_000;

export interface OpenRun {
  source: string;
  isActive: boolean;
  /** Creel paused it, for its pages' time-outs or crashes. */
  isAutoPaused: boolean;
  discovered: boolean;
  counts: Counts;
  /** Includes the run's discovery, until that is over. */
  unparsed: number;
  waiting: number;
  fetching: number;
  parsing: number;
  /** For how long its oldest fetched page, or its discovery, has waited for a parser. */
  unparsedForMs: number;
}

export async function readOpenRuns(session: Session): Promise<OpenRun[]> {
  const oldestFetched = sql`(select min(fetched_at) from frontier where run = runs.id and state = 'fetched')`;
  // The order keeps the planner on the index while it has no statistics.
  const requests = db.selectFrom("frontier").select(["run", "state", "kind"]).where("dueAt", "is not", null);
  const states = ["waiting", "fetching", "parsing"] as const;
  const timed = db
    .selectFrom(lookUp(requests.orderBy("dueAt")).as("requests"))
    .select("run")
    .select(({ fn }) => states.map((state) => fn.countAll<number>().filterWhere("state", "=", state).as(state)))
    .where(IS_COUNTED)
    .groupBy("run");
  const rows = await session.rows(
    db
      .with(materialized("timed"), () => timed)
      .selectFrom("runs")
      .leftJoin("timed", "timed.run", "runs.id")
      .select(["source", "discovered", RUN_IS_ACTIVE.as("isActive"), COUNT_PARTS.as("counts"), UNPARSED.as("unparsed")])
      .select((run) => run("pauseReason", "is not", null).$castTo<boolean>().as("isAutoPaused"))
      .select(({ fn }) => states.map((state) => fn.coalesce(state, literal(0)).as(state)))
      .select(msBetween(oldestFetched, NOW).as("unparsedForMs"))
      .where("state", "in", [literal("running"), literal("paused")])
      .where("mode", "<>", literal("preview")),
  );
  return rows.map(sumCounts);
}

export interface FetchBacklog {
  /** The requests that politeness would let start within a second. A domain slower than that gives a fraction. */
  workable: number;
  /** For how long the request that is next in line has been queued, at the domain where that is longest. */
  queuedForMs: number;
}

/** Of `sites` and `runs`: the requests that are next in line, as many as may be in flight. */
function headOfQueue(queue: FetchQueue) {
  const outer = sql.ref;
  const next = db
    .selectFrom("frontier")
    .select(["id", "fetchedAt"])
    .where("domain", "=", outer<string>("sites.domain"))
    .where("run", "=", outer<number>("sites.run"))
    .where("origin", "=", outer<string>("sites.origin"))
    .where("state", "=", literal("queued"))
    .where(isFor(queue))
    .where(
      "priority",
      ">=",
      sql<number>`case when sites.awaits_robots then ${literal(ROBOTS_PRIORITY)} else ${literal(-ROBOTS_PRIORITY)} end`,
    )
    .orderBy("priority", "desc")
    .orderBy("id")
    .limit(outer<number>("runs.concurrency"));
  return db.selectFrom(next.as("next")).select(({ fn, selectFrom }) => {
    // A request has no time of its own until it is first tried, but the page that linked to it has.
    const parent = selectFrom("discovered_requests as own").select("parent").whereRef("own.id", "=", "next.id");
    const linkedAt = selectFrom("ended_requests as linking")
      .select("linking.fetchedAt")
      .where("linking.id", "=", parent);
    const queuedAt = fn.coalesce("next.fetchedAt", linkedAt.$asScalar(), outer<Date>("runs.startedAt"));
    return [fn.countAll<number>().as("queued"), fn.min(queuedAt).as("queuedAt")];
  });
}

export async function readFetchBacklog(session: Session, queue: FetchQueue = "fetch"): Promise<FetchBacklog> {
  const wakeups = lookUp(db.selectFrom("wakeups").select("domain").orderBy("domain"));
  const heads = db
    .selectFrom(db.selectFrom(wakeups.as("wakeups")).select("domain").distinct().as("busy"))
    .crossJoinLateral(({ selectFrom }) =>
      lookUp(selectFrom("sites").selectAll("sites").whereRef("sites.domain", "=", "busy.domain")).as("sites"),
    )
    .crossJoinLateral(({ selectFrom }) =>
      lookUp(selectFrom("runs").selectAll("runs").whereRef("id", "=", "sites.run")).as("runs"),
    )
    .crossJoinLateral(({ selectFrom }) =>
      lookUp(selectFrom("domains").selectAll("domains").whereRef("name", "=", "sites.domain")).as("domains"),
    )
    .crossJoinLateral(headOfQueue(queue).as("head"))
    .select(({ eb, fn }) => {
      const intervalMs = fn<number>("greatest", ["intervalMs", "crawlDelayMs", "setIntervalMs", "delayMs"]);
      const ofCrawl = when(eb("mode", "=", literal("crawl")), intervalMs);
      return ["sites.domain", "concurrency", "queued", "queuedAt", ofCrawl.as("intervalMs")];
    })
    .where(RUN_IS_ACTIVE)
    .where(({ ref }) => ref("discovered"))
    .where(UNPARSED, "<", literal(MAX_UNPARSED))
    .where("queued", ">", literal(0))
    .where(({ eb, fn }) =>
      eb("mode", "<>", literal("crawl")).or(fn("greatest", ["pausedUntil", "heldUntil", NOW]), "=", NOW),
    )
    .limit(SITES_COUNTED);
  const byDomain = db
    .selectFrom(heads.as("heads"))
    .select(({ fn }) => {
      const perSecond = sql`1000 / nullif(${fn.max("intervalMs")}, 0)`;
      const workable = fn<number>("least", [fn.sum("queued"), fn.min("concurrency"), perSecond]);
      return [workable.as("workable"), fn.min("queuedAt").as("queuedAt")];
    })
    .groupBy("domain");
  const [backlog] = await session.rows(
    db
      .selectFrom(byDomain.as("domains"))
      .select(({ fn }) => [
        fn.coalesce(fn.sum<number | null>("workable"), literal(0)).as("workable"),
        msBetween(nested(fn.min("queuedAt")), NOW).as("queuedForMs"),
      ]),
  );
  return backlog ?? { workable: 0, queuedForMs: 0 };
}

export async function countPausedDomains(session: Session): Promise<Counts> {
  const domains = db.selectFrom("domains").select(({ fn }) => fn.countAll<number>().as("count"));
  const [paused] = await session.rows(
    db.selectNoFrom([
      domains.where("pausedUntil", ">", NOW).$asScalar().as("refused"),
      domains.where("heldUntil", ">", NOW).$asScalar().as("held"),
      domains.where("blocked", "is not", null).$asScalar().as("blocked"),
    ]),
  );
  return paused ?? {};
}

export interface SourceHistory {
  source: string;
  /** Of its latest crawl that was complete. Neither a reparse nor a backfill makes a source fresh. */
  completedAt: Date | null;
  completedInMs: number;
  judgedAt: Date | null;
  /** Of its latest run that is still held, whatever its params. A window counts only until another run is judged. */
  checks: CheckResult[] | null;
}

export function readSourceHistories(session: Session): Promise<SourceHistory[]> {
  const latest = db
    .selectFrom("runs")
    .where("source", "=", sql.ref<string>("name"))
    .orderBy("id", "desc")
    .limit(literal(1));
  const complete = latest
    .select(["startedAt", "endedAt"])
    .where((run) => run.and({ state: "complete", mode: "crawl", windowStart: null }))
    .where(sql`counts ->> ${ONLY_ADDED}::text`, "is", null);
  const judged = latest
    .select(["id", "endedAt"])
    .where("state", "in", ["complete", "incomplete"])
    .where("mode", "<>", "preview");
  const held = latest.select("checks").where(sql<boolean>`${IS_STILL_HELD} and (id = judged.id or not ${IS_WINDOW})`);
  return session.rows(
    db
      .selectFrom("sources")
      .leftJoinLateral(complete.as("complete"), (join) => join.onTrue())
      .leftJoinLateral(judged.as("judged"), (join) => join.onTrue())
      .select(["name as source", "complete.endedAt as completedAt", "judged.endedAt as judgedAt", held.as("checks")])
      .select(msBetween(sql`complete.started_at`, sql`complete.ended_at`).as("completedInMs")),
  );
}

/** Counts each source's released records by kind, and finds when they were confirmed, and again only after its next release. */
export class ReleasedCounts {
  readonly #bySource = new Map<string, { release: number; kinds: Counts; confirmed: Confirmations }>();

  constructor(private readonly session: Session) {}

  async read(): Promise<ReadonlyMap<string, { kinds: Counts; confirmed: Confirmations }>> {
    const latest = await this.session.rows(
      db
        .selectFrom("sources")
        .crossJoinLateral((row) =>
          row
            .selectFrom("releases")
            .select(["source", "id"])
            .whereRef("source", "=", "name")
            .orderBy("id", "desc")
            .limit(1)
            .as("latest"),
        )
        .select(["source", "id as release"]),
    );
    const released = new Set(latest.map(({ source }) => source));
    for (const source of this.#bySource.keys()) if (!released.has(source)) this.#bySource.delete(source);
    for (const { source, release } of latest) {
      if (this.#bySource.get(source)?.release === release) continue;
      const kinds = await this.session.rows(
        db
          .selectFrom("released")
          .select(({ fn }) => ["kind", fn.countAll<number>().as("count")])
          .where("source", "=", source)
          .groupBy("kind"),
      );
      const confirmed = await readConfirmations(this.session, source);
      this.#bySource.set(source, {
        release,
        confirmed,
        kinds: Object.fromEntries(kinds.map(({ kind, count }) => [kind, count])),
      });
    }
    return this.#bySource;
  }
}
