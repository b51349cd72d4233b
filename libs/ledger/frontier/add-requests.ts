import type { SourceSettings } from "../../handlers/source/settings.ts";
import { addCount, endingName } from "../../model/counts.ts";
import { type Ending, endingFor, type NewRequest, skipped } from "../../model/request.ts";
import { given } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { addQueued, type Queued, registerSites } from "../domains/sites.ts";
import type { LockedRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { pagesLeft, pastMaxPages } from "./page-budget.ts";
import { replayedFrom } from "./replay.ts";
import { endRequests, reopenRequests } from "./request-states.ts";
import { widenAccept } from "./widen-accept.ts";

const ROWS_A_STATEMENT = 5000;

type Limits = SourceSettings["limits"];

export interface PlacedRequest {
  request: NewRequest;
  /** Null for a start request. */
  parent: number | null;
  depth: number;
}

type Inserted = PlacedRequest & { id: number; origin: string; ending: Ending | undefined; isReplayed: boolean };

export interface Added {
  queued: Queued;
  /** How many went straight to a parser, with a stored response. */
  replayed: number;
}

function cutBy(limits: Limits, run: LockedRun, { request, parent, depth }: PlacedRequest): Ending | undefined {
  if (request.ending) return endingFor({ isStart: parent === null }, request.ending);
  if (limits.maxDepth !== undefined && depth > limits.maxDepth) {
    return skipped("maxDepth", `depth ${depth} is past limits.maxDepth of ${limits.maxDepth}`);
  }
  return pagesLeft(run, limits) === 0 ? pastMaxPages(limits) : undefined;
}

async function insertNew(session: Session, run: Run, locked: LockedRun, placed: PlacedRequest[]): Promise<Inserted[]> {
  const byKey = new Map(
    placed.map((one) => [
      one.request.key,
      { ending: cutBy(run.settings.limits, locked, one), origin: URL.parse(one.request.url)?.origin ?? "", ...one },
    ]),
  );
  const rows = Array.from(byKey.values(), ({ request, parent, depth, ending, origin }) => {
    const { key, responseKey, kind, url, details, priority } = request;
    return { key, responseKey, kind, url, details, priority, parent, depth, origin, ...ending };
  });
  const columns = `key uuid, "responseKey" uuid, kind text, url text, details text, priority integer, parent bigint,
    depth integer, origin text, state text, cause text, reason text`;
  const inserted = await session.rows(sql<{ id: number; key: string; isReplayed: boolean }>`
    insert into requests (run, key, response_key, kind, url, details, priority, parent, is_start, depth, origin, state,
      stage, cause, reason, response_run, fetched_at)
    select ${run.id}, key, "responseKey", kind, url, details, priority, parent, parent is null, depth, origin,
      coalesce(state, case when replayed is null then 'queued' else 'fetched' end),
      case when state is not null then 'discover' end, cause, reason, replayed, case when replayed is not null then now() end
    from (select *, ${replayedFrom(run)} as replayed from ${given(rows, columns)} offset 0) as placed
    on conflict (run, key) do nothing returning id, key, response_run is not null as is_replayed`);
  return inserted.flatMap(({ id, key, isReplayed }) => {
    const one = byKey.get(key);
    return one ? [{ id, isReplayed, ...one }] : [];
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
    const totals = await session.rows(sql<{ key: string; count: number }>`
      insert into variants (run, key, count)
      select ${run.id}, key, count
      from ${given(
        Array.from(members, ([key, ids]) => ({ key, count: ids.length })),
        "key uuid, count integer",
      )}
      on conflict (run, key) do update set count = variants.count + excluded.count returning key, count`);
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
  const shortened = await transaction.rows(sql<{ id: number }>`
    update requests set depth = given.depth, parent = given.parent
    from ${given(rows, "key uuid, parent bigint, depth integer")}
    cross join lateral (select id from requests where run = ${run.id} and key = given.key offset 0) as known
    where requests.id = known.id and requests.depth > given.depth returning requests.id`);
  if (shortened.length === 0) return new Map();
  const ids = shortened.map(({ id }) => id);
  await reopenRequests(transaction, run, sql`id = any(${ids}) and state = 'done'`, "fetched");
  return reopenRequests(
    transaction,
    run,
    sql`id = any(${ids}) and cause = 'maxDepth' and depth <= ${maxDepth}`,
    "queued",
  );
}

function countInserted({ counts }: LockedRun, { parent, ending }: Inserted): void {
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
  const added: Added = { queued: new Map(), replayed: 0 };
  const acceptedAlready = new Set<NewRequest>();
  for (let start = 0; start < distinct.length; start += ROWS_A_STATEMENT) {
    const chunk = distinct.slice(start, start + ROWS_A_STATEMENT);
    const inserted = await insertNew(transaction, run, locked, chunk);
    const open = inserted.filter(({ ending }) => !ending);
    const origins = new Map<string, number>();
    for (const one of inserted) countInserted(locked, one);
    for (const { request } of inserted) if (request.accept) acceptedAlready.add(request);
    for (const { origin, isReplayed } of open) {
      if (isReplayed) locked.unparsed += 1;
      else origins.set(origin, (origins.get(origin) ?? 0) + 1);
    }
    addQueued(added.queued, registerSites(transaction, run.id, origins));
    const cut = await cutVariants(transaction, locked, limits, open);
    added.replayed += open.filter(({ id, isReplayed }) => isReplayed && !cut.has(id)).length;
    if (limits.maxDepth !== undefined)
      addQueued(added.queued, await shortenPaths(transaction, locked, limits.maxDepth, chunk));
  }
  const accepting = found.flatMap(({ request }) => (request.accept && !acceptedAlready.has(request) ? request : []));
  addQueued(added.queued, await widenAccept(transaction, locked, accepting));
  addCount(locked.counts, "network.fromStore", added.replayed);
  return added;
}
