import type { PackedBody } from "../../backends/store/segment-writer.ts";
import { addCount, addCounts, type Counts, endingName, requestCounts } from "../../model/counts.ts";
import type { NextStep, SiteEvent } from "../../model/fetch-steps.ts";
import { hashesOf, isCounted } from "../../model/request.ts";
import { storableText } from "../../util/json.ts";
import { mapColumns, pick } from "../db/column-sets.ts";
import { anyOf, inMs, isFor, NOW } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";
import { type HealthyAnswer, recordAnswers } from "../domains/domains.ts";
import { recordSiteEvents } from "../domains/robots.ts";
import { addQueued, addStartHosts, locator, type Queued, registerSites } from "../domains/sites.ts";
import { addWakeups } from "../domains/wakeups.ts";
import { holdBodies } from "../responses/bodies.ts";
import { invalidateResponses } from "../responses/invalidate.ts";
import { type KeptResponse, keepResponses } from "../responses/keep-responses.ts";
import { type LockedRun, readSharedRuns, shareRuns } from "../runs/run-lock.ts";
import { float8, text } from "../schema/columns.ts";
import { frontierTables } from "../schema/frontier.ts";
import type { FetchClaim } from "./claim-fetches.ts";
import { isStopped } from "./cutoffs.ts";
import { logEnded } from "./request-states.ts";

export interface FetchOutcome {
  claim: FetchClaim;
  next: NextStep;
  /** A response to keep for this run. */
  response?: KeptResponse;
  /** The run whose response the request uses, where that is kept already. */
  responseRun?: number;
  site?: SiteEvent;
  healthy?: HealthyAnswer | undefined;
  counts?: Counts;
  /** Its job will not look again, so the commit wakes the domain for any request that waited on this one. */
  endsJob?: boolean;
}

type Moved = FetchOutcome & { leavesWork: boolean };

export interface StoredBatch {
  /** The bodies that are put in the store for these outcomes. */
  bodies: ReadonlyMap<string, PackedBody>;
  segment: string | null;
  /** Resolves once the store has the segment. The commit waits for it. */
  put: Promise<void>;
}

export interface FetchCommit {
  queued: Map<number, Queued>;
  /** Runs with pages to parse, or with nothing left to do but be judged. */
  toParse: number[];
}

/** A body may have been pruned since the fetcher found it known. Its request is then fetched again. */
async function requeueLostBodies(
  session: Session,
  outcomes: FetchOutcome[],
  { bodies }: StoredBatch,
): Promise<FetchOutcome[]> {
  const reused = ({ response }: FetchOutcome): string[] =>
    response ? hashesOf(response).filter((sha256) => !bodies.has(sha256)) : [];
  const held = await holdBodies(session, outcomes.flatMap(reused));
  return outcomes.map((outcome) =>
    reused(outcome).every((sha256) => held.has(sha256)) ? outcome : { claim: outcome.claim, next: { state: "queued" } },
  );
}

/** A link found since the claim may accept the type that a request is being skipped for. */
async function requeueWidened(session: Session, outcomes: FetchOutcome[]): Promise<FetchOutcome[]> {
  const refused = outcomes.filter(({ next }) => "cause" in next && next.cause === "type");
  if (refused.length === 0) return outcomes;
  const ids = refused.map(({ claim }) => claim.id);
  const rows = await session.rows(
    db.selectFrom("discovered_requests").select(["id", "details"]).where("id", "=", anyOf(ids, "bigint")),
  );
  const latest = new Map(rows.map(({ id, details }) => [id, details]));
  return outcomes.map(({ claim, ...rest }) =>
    (latest.get(claim.id) ?? claim.details) === claim.details
      ? { claim, ...rest }
      : { claim, next: { state: "queued" } },
  );
}

const { frontier } = frontierTables;
const SET_ALWAYS = pick(frontier, "state", "cause", "reason", "responseRun");
const SET_IF_GIVEN = pick(frontier, "attempts", "browser", "hop", "origin", "domain", "responseKey", "landedKey");
const MOVE = {
  ...pick(frontier, "id", "lease"),
  waitMs: float8,
  leftOrigin: text,
  leftDomain: text,
  ...SET_ALWAYS,
  ...SET_IF_GIVEN,
};

const MOVED = {
  ...mapColumns(SET_ALWAYS, (name) => sql.ref(`given.${name}`)),
  ...mapColumns(SET_IF_GIVEN, (name) => sql`coalesce(${sql.ref(`given.${name}`)}, ${sql.ref(`r.${name}`)})`),
  lease: sql<null>`null`,
  dueAt: inMs(sql`wait_ms`),
  fetchedAt: NOW,
};

const LEAVES_WORK = sql<boolean>`left_origin is not null and (
  select true from frontier where (domain, run, origin) = (left_domain, r.run, left_origin) and state = 'queued'
    and ${isFor("fetch")} order by priority desc, id limit 1) is not null`;

const ENDED_IN_FETCH = {
  ...mapColumns(pick(frontier, "state", "cause", "reason"), (name) => sql.ref(name)),
  stage: sql`case when cause is not null then 'fetch' end`,
};

const moving = template(({ rows, ids }: Slots<{ rows: SentRow<typeof MOVE>[]; ids: number[] }>) =>
  db
    .with("moved", (query) =>
      query
        .updateTable("frontier as r")
        .from(sentRows(rows, MOVE))
        .set(MOVED)
        .whereRef("r.id", "=", "given.id")
        .where("r.id", "=", anyOf(ids, "bigint"))
        .whereRef("r.lease", "=", "given.lease")
        .where(({ not }) => not(isStopped("r")))
        .returning(["r.id", "r.domain", "r.state", LEAVES_WORK.as("leavesWork")]),
    )
    .with("woken", () => sql<object>`(${addWakeups("moved")})`)
    .selectFrom("moved")
    .select(["id", "state", "leavesWork"]),
);

const ending = template(({ ids }: Slots<{ ids: number[] }>) =>
  logEnded(db.deleteFrom("frontier").where("id", "=", anyOf(ids, "bigint")).returningAll(), ENDED_IN_FETCH),
);

async function moveRequests(transaction: Transaction, outcomes: FetchOutcome[]): Promise<Moved[]> {
  const locate = locator();
  const rows = outcomes.map(({ claim, next, response, responseRun, endsJob }) => ({
    id: claim.id,
    lease: claim.lease,
    ...(endsJob && { leftOrigin: claim.origin, leftDomain: claim.site.domain }),
    responseRun: "hop" in next ? null : response ? claim.run : responseRun,
    ...next,
    ...("hop" in next && { hop: JSON.stringify(next.hop), ...locate(next.hop.url) }),
    ...("reason" in next && { reason: storableText(next.reason) }),
  }));
  const moved = await transaction.rows(moving({ rows, ids: rows.map(({ id }) => id) }));
  const ended = moved.filter(({ state }) => ["done", "skipped", "failed"].includes(state)).map(({ id }) => id);
  if (ended.length > 0) transaction.send(ending({ ids: ended }));
  const byId = new Map(moved.map(({ id, leavesWork }) => [id, leavesWork]));
  return outcomes.flatMap((outcome) => {
    const leavesWork = byId.get(outcome.claim.id);
    return leavesWork === undefined ? [] : { leavesWork, ...outcome };
  });
}

function keepFetched(transaction: Transaction, outcomes: FetchOutcome[], { bodies, segment }: StoredBatch): void {
  const responses = outcomes.flatMap(({ claim, response }) =>
    response ? [{ key: claim.responseKey, run: claim.run, segment, ...response }] : [],
  );
  if (responses.length === 0) return;
  const added = [...new Set(responses.flatMap(hashesOf).flatMap((sha256) => bodies.get(sha256) ?? []))];
  keepResponses(transaction, responses, added);
}

function settleRun(transaction: Transaction, run: LockedRun, outcomes: Moved[]): Queued {
  const queued: Queued = new Map();
  const origins = new Map<string, number>();
  const moves: string[] = [];
  const events: SiteEvent[] = [];
  for (const { claim, next, site, counts, healthy, leavesWork } of outcomes) {
    if (healthy && !claim.site.wasAlive) events.push({ event: "answered", origin: claim.origin });
    if (counts) addCounts(run.counts, counts);
    if (next.state === "fetched") run.unparsed += 1;
    if ((next.state === "skipped" || next.state === "failed") && isCounted(claim.kind))
      addCount(run.counts, endingName(next));
    if ("hop" in next) {
      const { origin } = new URL(next.hop.url);
      origins.set(origin, (origins.get(origin) ?? 0) + 1);
      if (next.movesScope) moves.push(origin);
    }
    if (leavesWork || (next.state === "queued" && !("hop" in next || "browser" in next)))
      queued.set(claim.site.domain, 1);
    if (site) {
      events.push(site);
      // A site that opens has an unknown backlog, so all of its lanes are woken.
      origins.set(site.origin, site.event === "robots-read" ? Number.POSITIVE_INFINITY : 1);
    }
  }
  addQueued(queued, registerSites(transaction, run.id, origins));
  if (moves.length > 0) addStartHosts(transaction, run.id, moves, true);
  recordSiteEvents(transaction, run.id, events);
  return queued;
}

/** Writes a fetcher's batch, of any runs and domains, at once. Outcomes whose lease was lost are dropped. */
export function commitFetches(
  ledger: Ledger,
  all: FetchOutcome[],
  batch: StoredBatch,
  wakeNext: (commit: FetchCommit) => void,
): Promise<FetchCommit> {
  return ledger.transaction(async (transaction) => {
    const ids = [...new Set(all.map(({ claim }) => claim.run))];
    shareRuns(transaction, ids);
    const [runs, outcomes] = await Promise.all([
      readSharedRuns(transaction, ids),
      requeueLostBodies(transaction, all, batch)
        .then((checked) => requeueWidened(transaction, checked))
        .then((checked) => moveRequests(transaction, checked)),
    ]);
    keepFetched(transaction, outcomes, batch);
    invalidateResponses(
      transaction,
      outcomes.filter(
        ({ claim, next, response }) => next.state === "failed" && !claim.site.offline && (claim.hop || response),
      ),
    );
    const commit: FetchCommit = { queued: new Map(), toParse: [] };
    for (const run of runs) {
      const own = outcomes.filter(({ claim }) => claim.run === run.id);
      commit.queued.set(run.id, settleRun(transaction, run, own));
      if (run.unparsed > 0 || requestCounts(run.counts).open === 0) commit.toParse.push(run.id);
    }
    const answers = new Map<string, HealthyAnswer>();
    for (const { claim, healthy } of outcomes)
      if (healthy) answers.set(claim.site.domain, { ...answers.get(claim.site.domain), ...healthy });
    recordAnswers(transaction, answers);
    for (const run of runs) run.save();
    await batch.put;
    return commit;
  }, wakeNext);
}
