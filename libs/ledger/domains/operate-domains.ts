/** Domains as an operator sees and restrains them. Fetchers read the restraints with every claim. */

import type { Expression, OrderByItemBuilder } from "kysely";
import { z } from "zod";
import { domainOf, isPublicSuffix } from "../../model/domain.ts";
import { isoTime } from "../db/clock.ts";
import { nested, when } from "../db/expressions.ts";
import { inMs, lookUp, NOW, RUN_IS_ACTIVE } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, type Query, sql } from "../db/sql.ts";
import { isStopped } from "../frontier/cutoffs.ts";

const ERRORS_SHOWN = 5;
const RECENT_RUNS = 50;
const FAILURES_A_RUN = 1000;

const errorSchema = z.object({
  run: z.string(),
  url: z.string(),
  cause: z.string(),
  reason: z.string(),
  at: z.string().nullable(),
  willRetry: z.boolean(),
});

export const domainSchema = z.object({
  domain: z.string(),
  isSuffix: z.boolean().describe("A public suffix, such as github.io, whose limits hold for that one host alone"),
  rate: z.number().nullable().describe("Requests a second that are allowed now; null where nothing sets one"),
  learnedDelayMs: z.number().describe("The time between requests that the site's refusals or latency have taught"),
  refusingUntil: z.string().nullable().describe("The end of a pause that the site asked for"),
  slowedTo: z.number().nullable().describe("An operator's limit, in requests a second"),
  paused: z.boolean().describe("By an operator"),
  pausedUntil: z.string().nullable(),
  blocked: z.string().nullable().describe("An operator's reason"),
  backlog: z.number().describe("Requests of open runs that wait to be fetched"),
  lastErrors: z.array(errorSchema),
});

export type Domain = z.output<typeof domainSchema>;

const OPEN_REQUESTS = db.selectFrom("frontier").where(({ not }) => not(isStopped("frontier")));

const newestFirst = (order: OrderByItemBuilder) => order.desc().nullsLast();

/** Requests that wait for a retry, and the last failures of recent runs, newest first. */
async function recentErrors(session: Session): Promise<Map<string, Domain["lastErrors"]>> {
  const runs = db.selectFrom("runs").select("id");
  const recent = db
    .selectFrom(runs.orderBy("id", "desc").limit(RECENT_RUNS).as("latest"))
    .selectAll()
    .union(runs.where("state", "in", [literal("running"), literal("paused")]).where("mode", "<>", literal("preview")));
  const failed = db
    .selectFrom(recent.as("recent"))
    .crossJoinLateral(({ selectFrom }) =>
      selectFrom("ended_requests")
        .select("ended_requests.id")
        .whereRef("run", "=", "recent.id")
        .where("state", "=", literal("failed"))
        .where("stage", "=", literal("fetch"))
        .orderBy("ended_requests.id", "desc")
        .limit(FAILURES_A_RUN)
        .as("failed"),
    )
    .select("failed.id");
  const waiting = OPEN_REQUESTS.select("id").where("dueAt", "is not", null).where("state", "=", literal("waiting"));
  const errors = db
    .selectFrom(waiting.unionAll(failed).as("found"))
    .crossJoinLateral(({ selectFrom }) =>
      lookUp(
        selectFrom("requests")
          .select(["run", "url", "origin", "cause", "reason", "fetchedAt", "state"])
          .whereRef("requests.id", "=", "found.id"),
      ).as("request"),
    )
    .selectAll("request")
    .select(({ fn }) =>
      fn
        .agg<number>("row_number")
        .over((all) => all.partitionBy("origin").orderBy("fetchedAt", newestFirst).orderBy("id", "desc"))
        .as("age"),
    )
    .where("cause", "is not", null)
    .where("reason", "is not", null)
    .where("origin", "<>", "")
    .$narrowType<{ cause: string; reason: string }>();
  const rows = await session.rows(
    db
      .selectFrom(errors.as("errors"))
      .select(({ eb, cast, ref }) => [
        "origin",
        cast<string>("run", "text").as("run"),
        "url",
        "cause",
        "reason",
        isoTime(ref("fetchedAt")).as("at"),
        eb("state", "=", "waiting").$castTo<boolean>().as("willRetry"),
      ])
      .where("age", "<=", ERRORS_SHOWN)
      .orderBy("fetchedAt", newestFirst),
  );
  const byDomain = new Map<string, Domain["lastErrors"]>();
  for (const { origin, ...error } of rows) {
    const domain = domainOf(new URL(origin));
    byDomain.set(domain, [...(byDomain.get(domain) ?? []), error].slice(0, ERRORS_SHOWN));
  }
  return byDomain;
}

async function describeDomains(session: Session, names: Expression<{ name: string }>): Promise<Domain[]> {
  const counted = OPEN_REQUESTS.select(({ fn }) => fn.countAll<number>().as("count"));
  const unsettled = counted
    .select("domain")
    .where("dueAt", "is not", null)
    .where("state", "in", [literal("waiting"), literal("fetching")])
    .where("kind", "<>", "robots")
    .groupBy("domain");
  const intervals = db
    .selectFrom("sites")
    .innerJoin("runs", "runs.id", "sites.run")
    .select(({ fn }) => fn.max(fn<number>("greatest", ["intervalMs", "crawlDelayMs"])).as("longest"))
    .where(RUN_IS_ACTIVE)
    .where("mode", "=", literal("crawl"));
  const rows = await session.rows(
    db
      .selectFrom(nested(names).as("wanted"))
      .leftJoin("domains", "domains.name", "wanted.name")
      .leftJoin(unsettled.as("unsettled"), "unsettled.domain", "wanted.name")
      .select(({ eb, fn, ref }) => {
        const name = ref("wanted.name");
        const rateAt = (intervalMs: Expression<unknown>) => sql<number | null>`1000 / ${intervalMs}`;
        const ifAhead = (time: "pausedUntil" | "heldUntil") =>
          isoTime(when(eb(time, ">", NOW).and(fn<boolean>("isfinite", [time])), ref(time)));
        const learned = fn("nullif", ["delayMs", literal(0)]);
        const queued = counted.where("domain", "=", name).where("state", "=", literal("queued"));
        return [
          name.as("domain"),
          fn.coalesce("delayMs", literal(0)).as("learnedDelayMs"),
          rateAt(ref("setIntervalMs")).as("slowedTo"),
          "blocked",
          rateAt(fn("greatest", [learned, "setIntervalMs", intervals.where("domain", "=", name)])).as("rate"),
          ifAhead("pausedUntil").as("refusingUntil"),
          sql<boolean>`coalesce(${ref("heldUntil")} > now(), false)`.as("paused"),
          ifAhead("heldUntil").as("pausedUntil"),
          sql<number>`coalesce(${ref("unsettled.count")}, 0) + ${queued}`.as("backlog"),
        ];
      })
      .orderBy("wanted.name"),
  );
  const errors = await recentErrors(session);
  return rows.map((row) => ({
    ...row,
    isSuffix: isPublicSuffix(row.domain),
    lastErrors: errors.get(row.domain) ?? [],
  }));
}

/** `active` leaves out those with neither an open run nor a restraint. */
export function listDomains(session: Session, active: boolean, after: string, limit: number): Promise<Domain[]> {
  const names = db.selectFrom("domains").select("name").where("name", ">", after).orderBy("name").limit(limit);
  const inUse = names.where(({ eb, or, exists, selectFrom }) =>
    or([
      exists(selectFrom("sites").select("run").whereRef("domain", "=", "name")),
      eb("setIntervalMs", "is not", null),
      eb("heldUntil", ">", NOW),
      eb("blocked", "is not", null),
    ]),
  );
  return describeDomains(session, active ? inUse : names);
}

export async function getDomain(session: Session, name: string): Promise<Domain> {
  const [domain] = await describeDomains(session, db.selectNoFrom(sql<string>`${name}::text`.as("name")));
  if (!domain) throw new Error("The ledger returned no row for a domain");
  return domain;
}

async function restrain(session: Session, name: string, change: Query): Promise<void> {
  await session.rows(
    db
      .insertInto("domains")
      .values({ name })
      .onConflict((conflict) => conflict.doNothing()),
  );
  await session.rows(sql`
    with added as (insert into wakeups (domain) values (${name}))
    update domains set ${change}, wake_at = null where name = ${name}`);
}

export function slowDomain(session: Session, name: string, rate: number): Promise<void> {
  return restrain(session, name, sql`set_interval_ms = ${1000 / rate}`);
}

export function pauseDomain(session: Session, name: string, forMs: number | undefined): Promise<void> {
  return restrain(session, name, sql`held_until = ${forMs === undefined ? sql`'infinity'` : inMs(forMs)}`);
}

/** Ends an operator's pause, which would keep the requests from being claimed, and so from failing. */
export function blockDomain(session: Session, name: string, reason: string): Promise<void> {
  return restrain(session, name, sql`blocked = ${reason}, held_until = null`);
}

/** Takes back the operator's word only. What the site itself asked for stands. */
export function clearDomain(session: Session, name: string): Promise<void> {
  return restrain(session, name, sql`set_interval_ms = null, held_until = null, blocked = null`);
}
