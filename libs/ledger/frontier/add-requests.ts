import type { SourceSettings } from "../../handlers/source/settings.ts";
import { addCount, endingName } from "../../model/counts.ts";
import { type Ending, endingFor, type NewRequest, skipped } from "../../model/request.ts";
import { SESSION_PRIORITY } from "../../model/session.ts";
import { namesOf, pick } from "../db/column-sets.ts";
import { materialized } from "../db/expressions.ts";
import { listOf, lookUp } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, templateFor } from "../db/statement-template.ts";
import { addQueued, locator, type Queued, registerSites } from "../domains/sites.ts";
import { addWakeups } from "../domains/wakeups.ts";
import { hasRefreshStates } from "../refresh/states.ts";
import { type LockedRun, upgradeLock } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { bigint } from "../schema/columns.ts";
import { frontierTables } from "../schema/frontier.ts";
import { pagesLeft, pastMaxPages } from "./page-budget.ts";
import { replayedFrom } from "./replay.ts";
import { endRequests, ROWS_A_STATEMENT, reopenRequests } from "./request-states.ts";
import { isOutOfTime, pastMaxSeconds } from "./time-budget.ts";
import { widenAccept } from "./widen-accept.ts";

const NEXT_ID = sql<number>`nextval('discovered_requests_id_seq')`;

const { discovered_requests: discovered, frontier, ended_requests: ended, variants } = frontierTables;
const DISCOVERED = pick(discovered, "key", "responseKey", "kind", "url", "details", "priority", "parent", "depth");
const OPENED = pick(frontier, "kind", "priority", "responseKey", "domain", "origin");
const ENDED = pick(ended, "state", "cause", "reason");
const CANDIDATE = { id: bigint.nullable, ...DISCOVERED, ...OPENED, ...ENDED };

type Limits = SourceSettings["limits"];

export interface PlacedRequest {
  request: NewRequest;
  /** Null for a start request. */
  parent: number | null;
  depth: number;
}

type Candidate = PlacedRequest & { id: number | undefined; origin: string; domain: string; ending: Ending | undefined };
type Inserted = Omit<Candidate, "domain"> & { id: number; isReplayed: boolean };

export interface Added {
  queued: Queued;
  /** How many went straight to a parser, with a stored response. */
  replayed: number;
}

function cutBy(limits: Limits, run: LockedRun, { request, parent, depth }: PlacedRequest): Ending | undefined {
  if (request.ending) return endingFor({ isStart: parent === null }, request.ending);
  if (request.priority === SESSION_PRIORITY) return undefined;
  if (limits.maxDepth !== undefined && depth > limits.maxDepth) {
    return skipped("maxDepth", `depth ${depth} is past limits.maxDepth of ${limits.maxDepth}`);
  }
  if (isOutOfTime(run)) return pastMaxSeconds(limits);
  if (request.isRefreshable && run.counts.mayReuse) return undefined;
  return pagesLeft(run, limits) === 0 ? pastMaxPages(limits) : undefined;
}

async function takeIds(session: Session, count: number): Promise<number[]> {
  const each = db.selectFrom(sql`generate_series(1, ${count}::integer)`.as("each")).select(NEXT_ID.as("id"));
  const [taken] = await session.rows(db.selectNoFrom(listOf(each).as("ids")));
  return taken?.ids ?? [];
}

/**
 * Ids follow the order of the links, which is that of fetching. Rows go in by key, so two parsers that add the same
 * links cannot deadlock: the second waits for the first, and then finds them there.
 */
async function insertNew(session: Session, run: Run, locked: LockedRun, placed: PlacedRequest[]): Promise<Inserted[]> {
  const needsChunks = placed.length > ROWS_A_STATEMENT;
  const ids = needsChunks ? await takeIds(session, placed.length) : [];
  const locate = locator();
  // No spreads here or below: for a page of very many links they would cost a third as much as Postgres's work.
  const all = placed.map((one, index): Candidate => {
    const { request, parent, depth } = one;
    const { origin, domain } = locate(request.url);
    const ending = cutBy(run.settings.limits, locked, one);
    return { id: ids[index], request, parent, depth, origin, domain, ending };
  });
  if (needsChunks) all.sort((a, b) => (a.request.key < b.request.key ? -1 : 1));
  const inserted: Inserted[] = [];
  for (let start = 0; start < all.length; start += ROWS_A_STATEMENT)
    inserted.push(...(await insertChunk(session, run, all.slice(start, start + ROWS_A_STATEMENT))));
  return inserted.sort((a, b) => a.id - b.id);
}

const inserting = templateFor((run: Run, { rows }: Slots<{ rows: SentRow<typeof CANDIDATE>[] }>) => {
  const ownRun = sql<number>`${run.id}::integer`.as("run");
  return db
    .with(materialized("placed"), () =>
      db
        .selectFrom(sentRows(rows, CANDIDATE))
        .selectAll()
        .select(({ fn }) => [fn.coalesce("id", NEXT_ID).as("newId"), ownRun, replayedFrom(run).as("replayed")]),
    )
    .with("inserted", (query) =>
      query
        .insertInto("discovered_requests")
        .columns(["id", "run", "isStart", ...namesOf(DISCOVERED)])
        .expression(
          query
            .selectFrom("placed")
            .select(["newId", "run", sql`parent is null`.as("isStart"), ...namesOf(DISCOVERED)])
            .orderBy("key"),
        )
        .onConflict((known) => known.columns(["run", "key"]).doNothing())
        .returning("id"),
    )
    .with("added", (query) =>
      query.selectFrom("placed").selectAll().where(sql<boolean>`(new_id in (select id from inserted)) is true`),
    )
    .with("ended", (query) =>
      query
        .insertInto("ended_requests")
        .columns(["id", "run", "stage", ...namesOf(ENDED)])
        .expression(
          query
            .selectFrom("added")
            .select(["newId", "run", literal("discover").as("stage"), ...namesOf(ENDED)])
            .where("state", "is not", null),
        ),
    )
    .with("opened", (query) =>
      query
        .insertInto("frontier")
        .columns(["id", "run", "responseRun", ...namesOf(OPENED), "state", "fetchedAt"])
        .expression(
          query
            .selectFrom("added")
            .select(["newId", "run", "replayed", ...namesOf(OPENED)])
            .select(sql`case when replayed is null then 'queued' else 'fetched' end`.as("state"))
            .select(sql`case when replayed is not null then now() end`.as("fetchedAt"))
            .where("state", "is", null),
        )
        .returning(["domain", "state"]),
    )
    .with("woken", () => sql<object>`(${addWakeups("opened")})`)
    .selectFrom("added")
    .select(["newId as id", "key", sql<boolean>`replayed is not null`.as("isReplayed")]);
});

async function insertChunk(session: Session, run: Run, chunk: Candidate[]): Promise<Inserted[]> {
  const rows = chunk.map(({ id, request, parent, depth, ending, origin, domain }) => {
    const { key, responseKey, kind, url, details, priority } = request;
    const { state, cause, reason }: Partial<Ending> = ending ?? {};
    return { id, key, responseKey, kind, url, details, priority, parent, depth, origin, domain, state, cause, reason };
  });
  const inserted = await session.rows(inserting(run, { rows }));
  const byKey = new Map(chunk.map((one) => [one.request.key, one]));
  return inserted.flatMap(({ id, key, isReplayed }) => {
    const one = byKey.get(key);
    if (!one) return [];
    const { request, parent, depth, origin, ending } = one;
    return { id, request, parent, depth, origin, ending, isReplayed };
  });
}

/** Counts new requests against their groups of look-alikes, and skips those past the limit. Gives their ids. */
async function cutVariants(session: Session, run: LockedRun, limits: Limits, added: Inserted[]): Promise<Set<number>> {
  const cut = new Set<number>();
  for (const [group, setting] of [
    ["query", "maxQueryVariants"],
    ["data", "maxDataVariants"],
  ] as const) {
    const members = new Map<string, number[]>();
    for (const { request, id } of added) {
      const key = request.variantOf?.[group];
      if (!key) continue;
      if (!members.has(key)) members.set(key, []);
      members.get(key)?.push(id);
    }
    if (members.size === 0) continue;
    const groups = Array.from(members, ([key, ids]) => ({ run: run.id, key, count: ids.length }));
    const totals = await session.rows(
      db
        .insertInto("variants")
        .columns(namesOf(variants))
        .expression(db.selectFrom(sentRows(groups, variants)).selectAll().orderBy("key"))
        .onConflict((known) =>
          known
            .columns(["run", "key"])
            .doUpdateSet((row) => ({ count: row("variants.count", "+", row.ref("excluded.count")) })),
        )
        .returning(["key", "count"]),
    );
    const excess = totals.flatMap(({ key, count }) =>
      count > limits[setting] ? (members.get(key)?.slice(limits[setting] - count) ?? []) : [],
    );
    if (excess.length === 0) continue;
    const ending = skipped("trap", `its URL has more ${group} variants than limits.${setting} of ${limits[setting]}`);
    await endRequests(session, run, sql`id = any(${excess})`, ending);
    for (const id of excess) cut.add(id);
  }
  return cut;
}

/** A request found again by a shorter path takes that depth, and hands it on by being parsed again. */
async function shortenPaths(
  transaction: Transaction,
  run: LockedRun,
  maxDepth: number,
  placed: PlacedRequest[],
): Promise<Queued> {
  const rows = placed.map(({ request, parent, depth }) => ({ key: request.key, parent, depth }));
  const known = db.selectFrom("discovered_requests").select(["id", "depth"]).where("run", "=", run.id);
  const shortened = await transaction.rows(
    db
      .selectFrom(sentRows(rows, pick(discovered, "key", "parent", "depth")))
      .crossJoinLateral(lookUp(known.where("key", "=", sql.ref<string>("given.key"))).as("known"))
      .select(["known.id", "given.parent", "given.depth"])
      .whereRef("known.depth", ">", "given.depth"),
  );
  if (shortened.length === 0) return new Map();
  await upgradeLock(transaction, run);
  transaction.send(
    db
      .updateTable("discovered_requests as r")
      .from(sentRows(shortened, pick(discovered, "id", "parent", "depth")))
      .set(({ ref }) => ({ depth: ref("given.depth"), parent: ref("given.parent") }))
      .whereRef("r.id", "=", "given.id"),
  );
  const ids = shortened.map(({ id }) => id);
  await reopenRequests(transaction, run, sql`id = any(${ids}) and state = 'done'`, "fetched");
  return reopenRequests(
    transaction,
    run,
    sql`id = any(${ids}) and cause = 'maxDepth' and depth <= ${maxDepth}`,
    "queued",
  );
}

function countInserted({ counts }: LockedRun, { request, parent, ending }: Inserted): void {
  if (request.isRefreshable) addCount(counts, "refreshable");
  addCount(counts, "discovered");
  if (parent === null) addCount(counts, "starts");
  if (ending) addCount(counts, endingName(ending));
}

/** Adds the requests that the run does not have yet. */
export async function addRequests(
  transaction: Transaction,
  run: Run,
  locked: LockedRun,
  found: PlacedRequest[],
): Promise<Added> {
  const { limits } = run.settings;
  const nearest = new Map<string, PlacedRequest>();
  for (const one of found) {
    if (one.depth < (nearest.get(one.request.key)?.depth ?? Number.POSITIVE_INFINITY))
      nearest.set(one.request.key, one);
  }
  const distinct = [...nearest.values()];
  const isFirstRefreshable = !locked.counts.refreshable && distinct.some(({ request }) => request.isRefreshable);
  if (isFirstRefreshable && (await hasRefreshStates(transaction, run))) locked.counts.mayReuse = 1;
  const inserted = await insertNew(transaction, run, locked, distinct);
  const open = inserted.filter(({ ending }) => !ending);
  const origins = new Map<string, number>();
  for (const one of inserted) countInserted(locked, one);
  for (const { origin, isReplayed } of open) {
    if (isReplayed) locked.unparsed += 1;
    else origins.set(origin, (origins.get(origin) ?? 0) + 1);
  }
  const queued = registerSites(transaction, run.id, origins);
  const cut = await cutVariants(transaction, locked, limits, open);
  const replayed = open.filter(({ id, isReplayed }) => isReplayed && !cut.has(id)).length;
  addCount(locked.counts, "network.fromStore", replayed);

  const isNew = new Set(inserted.map(({ request }) => request));
  if (limits.maxDepth !== undefined) {
    const known = distinct.filter(({ request }) => !isNew.has(request));
    for (let start = 0; start < known.length; start += ROWS_A_STATEMENT) {
      const chunk = known.slice(start, start + ROWS_A_STATEMENT);
      addQueued(queued, await shortenPaths(transaction, locked, limits.maxDepth, chunk));
    }
  }
  const accepting = found.flatMap(({ request }) => (request.accept && !isNew.has(request) ? request : []));
  addQueued(queued, await widenAccept(transaction, locked, accepting));
  return { queued, replayed };
}
