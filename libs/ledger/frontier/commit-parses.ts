import { hasOnlyAdded } from "../../model/additions.ts";
import { addCount, addCounts, type Counts, endingName, requestCounts } from "../../model/counts.ts";
import { type Ending, isCounted, isListing, skipped } from "../../model/request.ts";
import { type Link, type Rejection, spoilsResponse } from "../../model/results.ts";
import { SESSION_PRIORITY } from "../../model/session.ts";
import { storableText } from "../../util/json.ts";
import { mapColumns, namesOf, pick } from "../db/column-sets.ts";
import { anyOf } from "../db/fragments.ts";
import type { Ledger, Session, Transaction } from "../db/ledger.ts";
import { type SentRow, sentRows } from "../db/sent-rows.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Fillable, type Slots, template } from "../db/statement-template.ts";
import { addStartHosts, type Queued, startHostsAt } from "../domains/sites.ts";
import { makeDomainsDue } from "../domains/wakeups.ts";
import { traitValues } from "../records/page-traits.ts";
import { writeOutputs } from "../records/write-outputs.ts";
import { invalidateResponses } from "../responses/invalidate.ts";
import {
  excludeOthers,
  isOpen,
  type LockedRun,
  NeedsExclusiveLock,
  readSharedRuns,
  shareRuns,
  withRun,
} from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { bigint, json, uuid } from "../schema/columns.ts";
import { frontierTables } from "../schema/frontier.ts";
import { traitColumns } from "../schema/traits.ts";
import { type Added, addRequests, type PlacedRequest } from "./add-requests.ts";
import { inheritMovedHosts, openAdditions } from "./additions.ts";
import type { ParseClaim, ParsedPage } from "./claim-parses.ts";
import { LOGGED_COLUMNS, logEnded } from "./request-states.ts";

const MAX_COUNTERS = 1000;
const ENDING = {
  ...pick(frontierTables.ended_requests, "state", "stage", "cause", "reason", "tally"),
  ...traitColumns,
};
const ENDED_PAGE = { id: bigint, offsite: json<string[]>(), ...ENDING };
const ENDED_AS_GIVEN = {
  ...mapColumns(ENDING, (name) => sql.ref(name)),
  offsite: sql`case when offsite is not null then array(select json_array_elements_text(offsite)) end`,
};
const REJECTION = pick(frontierTables.rejections, "request", "position", "kind", "reason", "data");

export interface ParseCommit extends Added {
  /** The requests that the run now certainly has. */
  known: PlacedRequest[];
  /** The linked hosts that are in the default scope. */
  hosts: Set<string>;
  hasUnparsed: boolean;
  looksEnded: boolean;
}

interface ScopedPage extends ParsedPage {
  links: Link[];
  offsite: string[];
  tally: Counts;
}

function idOf(run: Fillable<number>, key: string) {
  return db
    .selectFrom("discovered_requests")
    .select("id")
    .where("run", "=", run)
    .where("key", "=", sql.ref<string>(key));
}

const passedKeys = template(({ run, keys }: Slots<{ run: number; keys: { key: string }[] }>) => {
  const counted = db.selectFrom("ended_requests").select("id").where("tally", "is not", null);
  const asked = counted.where("id", "=", idOf(run, "given.key")).where("landedKey", "is", null);
  const landed = counted.where("run", "=", run).where("landedKey", "=", sql.ref<string>("given.key")).limit(literal(1));
  return db
    .selectFrom(sentRows(keys, { key: uuid }))
    .select("key")
    .where(sql<boolean>`coalesce(${asked}, ${landed}) is not null`);
});

/** The pages that another request has already been through, by redirects that led to the same place. */
async function repeatedPages(session: Session, run: LockedRun, pages: ParsedPage[]): Promise<Set<ParsedPage>> {
  if (!run.counts["network.redirects"]) return new Set();
  const done = await session.rows(
    passedKeys({ run: run.id, keys: pages.map(({ claim }) => ({ key: claim.pageKey })) }),
  );
  const seen = new Set(done.map(({ key }) => key));
  return new Set(pages.filter(({ claim }) => seen.has(claim.pageKey) || !seen.add(claim.pageKey)));
}

function applyScope(page: ParsedPage, hosts: ReadonlySet<string>): ScopedPage {
  const tally = Object.assign({}, page.result.counts);
  const offsite = new Set<string>();
  const links = page.result.links.filter(({ host }) => {
    if (host === undefined || hosts.has(host)) return true;
    offsite.add(host);
    addCount(tally, "scope.domain");
    return false;
  });
  addCount(tally, "rejected", page.result.rejections.length);
  return { links, offsite: [...offsite], tally, ...page };
}

/** Keeps counters that are named after crawled text from growing the run's row without end. */
function boundCounters(run: LockedRun, tally: Counts): void {
  for (const [name, amount] of Object.entries(tally)) {
    const group = /^(counter|dropped|stripped)\./.exec(name)?.[1];
    if (!group || name in run.counts || Object.keys(run.counts).length < MAX_COUNTERS) continue;
    delete tally[name];
    addCount(tally, `${group}.other`, amount);
  }
}

const holding = template(
  ({ run, ids, pages, landings }: Slots<{ run: number; ids: number[]; pages: string[]; landings: string[] }>) => {
    const parsing = db.selectFrom("frontier").select("id").where("state", "=", literal("parsing"));
    const landedHere = parsing.where("run", "=", run).where("landedKey", "=", anyOf(pages, "uuid"));
    const atLandings = sql`(select ${idOf(run, "landing")} from unnest((select ${landings}::uuid[])) as landing)`;
    return parsing
      .select(({ selectFrom }) => [
        "lease",
        selectFrom("discovered_requests").select("depth").whereRef("id", "=", "frontier.id").$asScalar().as("depth"),
      ])
      .where("id", "=", sql<number>`any(${ids}::bigint[] || array${landedHere} || array${atLandings})`)
      .orderBy("id")
      .forUpdate();
  },
);

/**
 * The depths of the claims that are still held. A shorter path may have been found since they were made. Requests that
 * others are parsing at the same pages are locked too, so that of two commits of one page, the second sees the first.
 */
async function holdClaims(session: Session, run: Run, claims: ParseClaim[]): Promise<Map<number, number>> {
  const ids = claims.map(({ id }) => id);
  const pages = claims.map(({ pageKey }) => pageKey);
  const landings = claims.flatMap(({ page, pageKey }) => (pageKey === page ? [] : pageKey));
  const rows = await session.rows(holding({ run: run.id, ids, pages, landings }));
  const leases = new Map(claims.map(({ id, lease }) => [id, lease]));
  return new Map(rows.filter(({ id, lease }) => leases.get(id) === lease).map(({ id, depth }) => [id, depth]));
}

const endingPages = template(({ rows, ids }: Slots<{ rows: SentRow<typeof ENDED_PAGE>[]; ids: number[] }>) => {
  const removed = db
    .deleteFrom("frontier as r")
    .using(sentRows(rows, ENDED_PAGE))
    .whereRef("r.id", "=", "given.id")
    .where("r.id", "=", anyOf(ids, "bigint"))
    .returning(LOGGED_COLUMNS.map((name) => `r.${name}` as const))
    .returning(namesOf(ENDED_AS_GIVEN).map((name) => `given.${name}` as const));
  return logEnded(removed, ENDED_AS_GIVEN);
});

function endPages(transaction: Transaction, run: LockedRun, pages: ScopedPage[], repeated: Set<number>): void {
  // With one start URL, any move of it is known before the first link.
  const scopeMayGrow = (run.counts.starts ?? 0) > 1;
  const rejections: (Rejection & { request: number; position: number })[] = [];
  const rows = pages.map(({ claim, result: { ending, error, rejections: rejected, traits }, offsite, tally }) => {
    const counted = !repeated.has(claim.id);
    if (counted) {
      boundCounters(run, tally);
      addCounts(run.counts, tally);
      for (const [position, rejection] of rejected.entries())
        rejections.push({ ...rejection, request: claim.id, position });
    }
    if (isCounted(claim.kind)) addCount(run.counts, ending ? endingName(ending) : "done");
    run.unparsed -= 1;
    // A page that is done with an error keeps its cause, by which removals know that it was not read.
    const why = ending ?? (error && { ...error, stage: "fetch" });
    return {
      id: claim.id,
      state: "done",
      ...(why && { ...why, reason: storableText(why.reason) }),
      tally: counted ? JSON.stringify(tally) : null,
      ...traitValues(traits),
      offsite: scopeMayGrow && offsite.length > 0 ? JSON.stringify(offsite) : null,
    };
  });
  transaction.send(endingPages({ rows, ids: rows.map(({ id }) => id) }));
  if (rejections.length === 0) return;
  transaction.send(
    db
      .insertInto("rejections")
      .columns([...namesOf(REJECTION), "run"])
      .expression(db.selectFrom(sentRows(rejections, REJECTION)).selectAll().select(sql.val(run.id).as("run"))),
  );
}

/** A calendar can lead on for ever. Links are followed only so far past the deepest page that gave a new record. */
function cutChain({ settings }: Run, { counts }: LockedRun, depth: number): Ending | undefined {
  const limit = settings.limits.maxEmptyChain;
  if (!(depth > (counts.deepestRecord ?? 0) + limit)) return undefined;
  return skipped("chain", `the ${limit} pages that lead to it gave no new record (limits.maxEmptyChain)`);
}

/** Rolls back a commit that has written the records of pages which were no longer its own. */
class LeasesLost extends Error {
  constructor(readonly held: ParsedPage[]) {
    super();
  }
}

/** Does nothing after a batch of added URLs, which is of the same kind as the discovery. */
async function endDiscovery(transaction: Transaction, run: Run, locked: LockedRun): Promise<void> {
  const undiscovered = db.updateTable("runs").where("id", "=", run.id).where("discovered", "=", false);
  if ((await transaction.rows(undiscovered.set({ discovered: true }).returning("id"))).length === 0) return;
  if (hasOnlyAdded(locked)) inheritMovedHosts(transaction, run);
  await openAdditions(transaction, locked);
  await makeDomainsDue(transaction, run.id);
}

async function writePages(transaction: Transaction, run: Run, all: ParsedPage[]): Promise<ParseCommit> {
  const claims = all.map(({ claim }) => claim);
  const linked = new Set(all.flatMap(({ result }) => result.links.flatMap(({ host }) => host ?? [])));
  const locking = Promise.all([
    holdClaims(transaction, run, claims),
    // After the claims, whose locks may wait for a commit that these counts must include.
    readSharedRuns(transaction, [run.id]),
    linked.size > 0 ? startHostsAt(transaction, run.id, [...linked]) : [],
  ]);
  // Postgres writes the records while this thread reads those answers, and works out the rest.
  const recording = writeOutputs(transaction, run, all);
  recording.catch(() => {});
  const [depths, [locked], startHosts] = await locking;
  if (!locked) throw new LeasesLost([]);
  if (depths.size < all.length) throw new LeasesLost(all.filter(({ claim }) => depths.has(claim.id)));

  const hosts = new Set(startHosts.map(({ host }) => host));
  const repeated = new Set(Array.from(await repeatedPages(transaction, locked, all), ({ claim }) => claim.id));
  const pages = all.map((page) => applyScope(page, hosts));
  const known = pages.flatMap(({ claim, links }) => {
    // What a sitemap or feed lists is as near the start as the list itself.
    const depth = (depths.get(claim.id) ?? 0) + (isListing(claim.kind) ? 0 : 1);
    const ending = cutChain(run, locked, depth);
    return links.map((link) => ({
      request: ending && !link.ending ? { ending, ...link } : link,
      parent: claim.id,
      depth,
    }));
  });
  // Likewise, it ends the pages while this thread counts the new requests.
  const adding = addRequests(transaction, run, locked, known);
  adding.catch(() => {});
  endPages(transaction, locked, pages, repeated);
  invalidateResponses(
    transaction,
    pages.filter(({ result }) => spoilsResponse(result)),
  );
  const added = await adding;
  addCounts(locked.counts, await recording);
  const giving = pages.filter(({ result }) => result.hasNewRecords).map(({ claim }) => depths.get(claim.id) ?? 0);
  if (giving.length > 0) locked.counts.deepestRecord = Math.max(locked.counts.deepestRecord ?? 0, ...giving);
  if (pages.some(({ claim }) => claim.kind === "discover")) await endDiscovery(transaction, run, locked);
  locked.save();
  return {
    // A login's requests are deleted, for the next to add again.
    known: run.settings.session ? known.filter(({ request }) => request.priority !== SESSION_PRIORITY) : known,
    hosts,
    hasUnparsed: locked.unparsed > 0,
    looksEnded: requestCounts(locked.counts).open === 0,
    ...added,
  };
}

/** Commits each page's records, links and "done" together. Pages whose lease was lost are dropped: null if all are. */
export function commitParses(
  ledger: Ledger,
  run: Run,
  pages: ParsedPage[],
  wakeNext: (commit: ParseCommit) => void,
  isExclusive = false,
): Promise<ParseCommit | null> {
  return ledger
    .transaction((transaction) => {
      if (isExclusive) excludeOthers(transaction, run.id);
      else shareRuns(transaction, [run.id]);
      return writePages(transaction, run, pages);
    }, wakeNext)
    .catch((error) => {
      if (error instanceof NeedsExclusiveLock) return commitParses(ledger, run, pages, wakeNext, true);
      if (!(error instanceof LeasesLost)) throw error;
      return error.held.length > 0 ? commitParses(ledger, run, error.held, wakeNext) : null;
    });
}

/** Adds one chunk of start requests. Gives null where the discovery's lease was lost. */
export function commitStarts(ledger: Ledger, run: Run, claim: ParseClaim, starts: Link[]): Promise<Queued | null> {
  return withRun(ledger, run.id, async (transaction, locked) => {
    if (!isOpen(locked.state) || (await holdClaims(transaction, run, [claim])).size === 0) return null;
    const origins = starts.filter(({ ending }) => !ending).map(({ url }) => new URL(url).origin);
    addStartHosts(transaction, run.id, origins, false);
    if (hasOnlyAdded(locked)) return new Map();
    const placed = starts.map((request) => ({ request, parent: null, depth: 0 }));
    return (await addRequests(transaction, run, locked, placed)).queued;
  });
}
