/** Once a run has nothing else to do, it chooses which of its deferred pages to ask for, and opens them again. */
import { addCount, countsOf } from "../../model/counts.ts";
import { DEFERRED, type RefreshChoice, type SeenPage } from "../../model/freshness.ts";
import { chooseAmong, pastBudget, type Round } from "../../policy/refresh/decide.ts";
import { anyOf, lookUp } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import type { Queued } from "../domains/sites.ts";
import { pagesLeft } from "../frontier/page-budget.ts";
import { reopenRequests } from "../frontier/request-states.ts";
import { collectionOf } from "../records/observed.ts";
import type { LockedRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { settleTrust } from "./date-trust.ts";
import { SEEN_PAGE, stateAt } from "./states.ts";

const SITES_NAMED = 10;

async function readDeferred(session: Session, run: Run) {
  const rows = await session.rows(
    db
      .selectFrom("ended_requests as ended")
      .crossJoinLateral((row) =>
        lookUp(row.selectFrom("discovered_requests").selectAll().whereRef("id", "=", "ended.id")).as("asked"),
      )
      .crossJoinLateral(stateAt(collectionOf(run), "asked.key"))
      .select([...SEEN_PAGE, "ended.id"])
      .select(sql<string | null>`case when details::json ->> 'refresh' = 'lastmod' then url end`.as("datedBy"))
      .where("ended.run", "=", run.id)
      .where("ended.cause", "=", literal(DEFERRED)),
  );
  for (const row of rows) row.datedBy &&= new URL(row.datedBy).origin;
  return rows;
}

/** Also those that the run has not reached yet. */
function readDue(session: Session, run: Run, now: number): Promise<SeenPage[]> {
  return session.rows(
    db
      .selectFrom("refresh_states as seen")
      .select(SEEN_PAGE)
      .where("collection", "=", collectionOf(run))
      .where("dueAt", "<=", new Date(now))
      .where("isStale", "=", false),
  );
}

function choose(transaction: Transaction, run: Run, choice: RefreshChoice, pages: SeenPage[]): void {
  if (pages.length === 0) return;
  const keys = pages.map(({ key }) => key);
  transaction.send(
    db
      .updateTable("refresh_states")
      .set({ choice, choiceRun: run.id })
      .where("collection", "=", collectionOf(run))
      .where("key", "=", anyOf(keys, "uuid")),
  );
}

/** The keys of the pages that are past the budget, which a run works out once. */
async function passOver(transaction: Transaction, run: Run, { counts }: LockedRun, round: Round): Promise<Set<string>> {
  if (round.room === Number.POSITIVE_INFINITY || counts.hasRankedPages) return new Set();
  counts.hasRankedPages = 1;
  const pages = pastBudget(await readDue(transaction, run, round.now), round);
  choose(transaction, run, "reuse", pages);
  return new Set(pages.map(({ key }) => key));
}

function noteDistrust({ counts }: LockedRun, sites: string[]): void {
  const named = new Set([...Object.keys(countsOf(counts, "distrusted")), ...sites]);
  for (const site of [...named].slice(0, SITES_NAMED)) counts[`distrusted.${site}`] = 1;
  if (named.size > SITES_NAMED) counts.distrustsMore = 1;
}

export async function reopenDeferred(transaction: Transaction, run: Run, locked: LockedRun): Promise<Queued> {
  const { counts } = locked;
  if (!counts[`skipped.${DEFERRED}`] && !counts.awaitsSample) return new Map();
  const deferred = await readDeferred(transaction, run);
  const dated = new Set(deferred.flatMap(({ datedBy }) => datedBy ?? []));
  const trust =
    dated.size > 0 || counts.awaitsSample ? await settleTrust(transaction, run) : new Map<string, boolean>();
  noteDistrust(
    locked,
    [...trust.keys()].filter((site) => !trust.get(site) && (dated.has(site) || counts.awaitsSample)),
  );
  const round = { run: run.id, now: Date.now(), room: pagesLeft(locked, run.settings.limits), trust };
  const passedOver = await passOver(transaction, run, locked, round);
  const { reuse, ask, sample } = chooseAmong(
    deferred.filter(({ key }) => !passedOver.has(key)),
    round,
  );
  choose(transaction, run, "reuse", reuse);
  choose(transaction, run, "ask", ask);
  choose(transaction, run, "sample", sample);
  addCount(counts, "awaitsSample", sample.length - (counts.awaitsSample ?? 0));

  const asked = [...ask, ...sample].map(({ id }) => id);
  if (run.settings.limits.maxPages !== undefined) {
    addCount(counts, "budgeted", asked.length);
    transaction.send(db.updateTable("ended_requests").set({ budgeted: true }).where("id", "=", anyOf(asked, "bigint")));
  }
  const reused = [...reuse, ...deferred.filter(({ key }) => passedOver.has(key))].map(({ id }) => id);
  return reopenRequests(transaction, locked, sql`id = any(${[...asked, ...reused]})`, "queued");
}
