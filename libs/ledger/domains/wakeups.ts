/**
 * The queue of domains, by when the sweep is next to look at each. Every statement that queues a request adds a row for
 * its domain, and the sweep deletes only rows that it sees, in the snapshot in which it looks for requests. So a
 * request that it cannot see yet keeps its own row, and no wake-up is lost. A domain with nothing queued drops out.
 */

import { anyRowOf, type FetchQueue, inMs, lookUp, NOW, RUN_IS_ACTIVE, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, type Query, raw, sql } from "../db/sql.ts";
import { type Slot, type Slots, template } from "../db/statement-template.ts";

/** A domain with work that has made no claim for this long is woken again. */
export const WAKE_AGAIN_MS = 3000;

/** `written` names the frontier rows that a statement has written, with their `domain` and `state`. */
export function addWakeups(written: string): Query {
  return sql`insert into wakeups (domain) select distinct domain from ${raw(written)} where state = 'queued'`;
}

/** Beside `addWakeups`: forgets how long those domains were to be left alone. */
export function wakeAtOnce(written: string): Query {
  return sql`
    update domains set wake_at = null, browser_wake_at = null where name = any(array(
      select name from domains where name = any(array(select distinct domain from ${raw(written)} where state = 'queued'))
        and greatest(wake_at, browser_wake_at) > now() for update skip locked))`;
}

/** For a run that becomes active: the sweep has dropped its domains meanwhile. */
export async function makeDomainsDue(session: Session, run: number): Promise<void> {
  await session.rows(sql`
    with queued as (select distinct domain, state from frontier where run = ${run} and due_at is null),
      woken as (${wakeAtOnce("queued")})
    ${addWakeups("queued")}`);
}

export interface DueDomain {
  domain: string;
  queue: FetchQueue;
  intervalMs: number;
  concurrency: number;
}

const QUEUES = db
  .selectNoFrom(literal<boolean>(false).as("browser"))
  .unionAll(db.selectNoFrom(literal(true).as("browser")));

/** Of `taken` and `queues`: the runs that have requests queued there, at one index look-up for each. */
const RUNS_QUEUED = db
  .withRecursive("queued(run)", (query) =>
    db.selectNoFrom(literal<number>(0).as("run")).unionAll(
      query
        .selectFrom("queued")
        .select(({ selectFrom }) =>
          selectFrom("frontier")
            .select("frontier.run")
            .where("domain", "=", sql.ref<string>("taken.domain"))
            .where("browser", "=", sql.ref<boolean>("queues.browser"))
            .where("state", "=", literal("queued"))
            .whereRef("frontier.run", ">", "queued.run")
            .orderBy("frontier.run")
            .orderBy("origin")
            .orderBy("priority", "desc")
            .orderBy("id")
            .limit(literal(1))
            .$asScalar()
            .as("run"),
        )
        .where("run", "is not", null),
    ),
  )
  .selectFrom("queued")
  .select("run")
  .where("run", ">", literal(0));

/** Every wake-up of the domains that are longest due, but for those that another sweep has. */
function deleteDue(limit: Slot<number>) {
  const place = sql.ref<string>("ctid");
  const due = db.selectFrom("wakeups").select("domain").where("dueAt", "<=", NOW).orderBy("dueAt");
  const domains = db
    .selectFrom(due.limit(sql<number>`(select ${limit}::integer)`).as("due"))
    .select("domain")
    .distinct();
  const locked = db
    .selectFrom(domains.as("due"))
    .crossJoinLateral(({ selectFrom }) =>
      selectFrom("wakeups")
        .select(place.as("place"))
        .whereRef("wakeups.domain", "=", "due.domain")
        .forUpdate()
        .skipLocked()
        .as("own"),
    )
    .select("place");
  return db.deleteFrom("wakeups").where(WITHOUT_SYNC).where(place, "=", anyRowOf(locked)).returning("domain");
}

const takingDue = template(({ limit }: Slots<{ limit: number }>) =>
  db
    .with("deleted", () => deleteDue(limit))
    .with("busy", (query) =>
      query
        .selectFrom(query.selectFrom("deleted").select("domain").distinct().as("taken"))
        .crossJoin(QUEUES.as("queues"))
        .crossJoinLateral(RUNS_QUEUED.as("queued"))
        .crossJoinLateral(({ selectFrom }) =>
          lookUp(selectFrom("runs").selectAll("runs").whereRef("id", "=", "queued.run")).as("runs"),
        )
        .select(({ fn, selectFrom }) => [
          "domain",
          "browser",
          fn.max("intervalMs").as("intervalMs"),
          fn.min("concurrency").as("concurrency"),
          selectFrom("domains")
            .select(({ eb, ref }) =>
              eb.case().when(ref("browser")).then(ref("browserWakeAt")).else(ref("wakeAt")).end().as("at"),
            )
            .whereRef("name", "=", "taken.domain")
            .as("wakeAt"),
        ])
        .where(RUN_IS_ACTIVE)
        .where(({ ref }) => ref("discovered"))
        .groupBy(["domain", "browser"]),
    )
    .with("again", (query) =>
      query
        .insertInto("wakeups")
        .columns(["domain", "dueAt"])
        .expression(
          query
            .selectFrom("busy")
            .select(({ eb, fn, ref }) => [
              "domain",
              fn
                .min(eb.case().when("wakeAt", ">", NOW).then(ref("wakeAt")).else(inMs(WAKE_AGAIN_MS)).end())
                .as("dueAt"),
            ])
            .groupBy("domain"),
        ),
    )
    .selectFrom("busy")
    .select(({ eb, ref }) => [
      "domain",
      eb.case().when(ref("browser")).then(literal("browser")).else(literal("fetch")).end().as("queue"),
      "intervalMs",
      "concurrency",
    ])
    .where((eb) => eb("wakeAt", "is", null).or("wakeAt", "<=", NOW)),
);

/** The domains that have requests to claim and may have no fetch job, the longest due first. Each is then left alone for a while. */
export function takeDueDomains(session: Session, limit: number): Promise<DueDomain[]> {
  return session.rows(takingDue({ limit }));
}
