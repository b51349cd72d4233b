/**
 * The requests of a login, or of a check. They go the way of any request, and are deleted once they have served. So the
 * next login can have the same keys, and neither a run's figures nor a reparse depend on how often it logged in.
 */

import { addCount, countsOf } from "../../model/counts.ts";
import type { Hop, NewRequest, RequestDetails } from "../../model/request.ts";
import { mayUseBrowser } from "../../model/routes.ts";
import { SESSION_PRIORITY } from "../../model/session.ts";
import type { CheckedPage, Step } from "../../policy/session/renewal.ts";
import { digest } from "../../util/digest.ts";
import { anyOf } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import type { Queued } from "../domains/sites.ts";
import { addRequests } from "../frontier/add-requests.ts";
import type { LockedRun } from "../runs/run-lock.ts";
import type { Run } from "../runs/runs.ts";
import { changeSession, type SessionRow } from "./sessions.ts";

/** How far from a request, in ids, pages are looked for that were read just before it. */
const NEARBY = 1000;
const RECENT_PAGES_CHECKED = 2;

export type StoredStep = Step & { id: number };

export async function readSteps(session: Session, { run, stepsAfter }: SessionRow): Promise<StoredStep[]> {
  const rows = await session.rows(
    db
      .selectFrom("requests")
      .select(["id", "url", "hop", "details", "state", "cause", "reason", "tally"])
      .where("id", ">", stepsAfter)
      .where("run", "=", run)
      .where("priority", "=", SESSION_PRIORITY)
      .orderBy("id"),
  );
  return rows.map(({ hop, details, tally, ...row }) => ({
    ...row,
    details: JSON.parse(details),
    landedUrl: hop && (JSON.parse(hop) as Hop).url,
    status: Number(Object.keys(countsOf(tally ?? {}, "status"))[0]) || null,
  }));
}

/** All of them have ended. What their handlers counted stays. */
export function dropSteps(transaction: Transaction, { counts }: LockedRun, steps: StoredStep[]): void {
  if (steps.length === 0) return;
  for (const { state, cause, status } of steps) {
    for (const name of ["discovered", cause ? `${state}.${cause}` : state]) addCount(counts, name, -1);
    if (status) addCount(counts, `status.${status}`, -1);
  }
  const ids = anyOf(
    steps.map(({ id }) => id),
    "bigint",
  );
  transaction.send(db.deleteFrom("ended_requests").where("id", "=", ids));
  transaction.send(db.deleteFrom("discovered_requests").where("id", "=", ids));
}

/** As children of the run's discovery, since a start request would have a say in the scope. */
export async function addSteps(
  transaction: Transaction,
  run: Run,
  locked: LockedRun,
  requests: NewRequest[],
): Promise<Queued> {
  const known = db.selectFrom("discovered_requests").select("id");
  const [[discovery], [latest]] = await Promise.all([
    transaction.rows(known.where("run", "=", run.id).where("key", "=", digest("discover"))),
    transaction.rows(known.orderBy("id", "desc").limit(1)),
  ]);
  await changeSession(transaction, run.id, { stepsAfter: latest?.id ?? 0 });
  const placed = requests.map((request) => ({ request, parent: discovery?.id ?? null, depth: 0 }));
  return (await addRequests(transaction, run, locked, placed)).queued;
}

/**
 * Second looks at the page that last proved the login, and at those that were read just before `lapsed`. Until there is
 * such a page, a guest looks too.
 */
export async function checksFor(session: Session, row: SessionRow, lapsed: number): Promise<NewRequest[]> {
  const repeatable = db
    .selectFrom("requests")
    .select(["id", "key", "kind", "url", "details", "responseRun", "fetchedAt"])
    .where("state", "=", "done")
    .where("cause", "is", null)
    .where("kind", "in", ["page", "sitemap", "feed"])
    .where("details", "not like", '%"method":%')
    .where("details", "not like", '%"actions":%');
  const parent = db.selectFrom("discovered_requests").select("parent").where("id", "=", lapsed);
  const nearby = repeatable
    .where("run", "=", row.run)
    .where(({ between }) => between("id", lapsed - NEARBY, lapsed + NEARBY))
    .orderBy("fetchedAt", "desc")
    .limit(RECENT_PAGES_CHECKED);
  const recent = await session.rows(nearby);
  const pages = [
    ...(await session.rows(repeatable.where("id", "=", row.proof ?? 0))),
    ...(recent.length > 0 ? recent : await session.rows(repeatable.where("id", "=", parent))),
  ];
  return pages.flatMap(({ id, key, kind, url, details, responseRun, fetchedAt }) => {
    const { reuseMs, refresh, ...own }: RequestDetails = JSON.parse(details);
    const wasSent = reuseMs === undefined && !refresh && responseRun === row.run;
    const isSinceLogin = Boolean(wasSent && fetchedAt && row.loggedInAt && fetchedAt > row.loggedInAt);
    const data = { page: id, isSinceLogin } satisfies CheckedPage;
    // The browser would bring the run's cookies.
    const looks = row.proof === null && !mayUseBrowser(own) ? (["check", "guest"] as const) : (["check"] as const);
    return looks.map((session) => {
      const ownKey = digest(session, key);
      const marked = JSON.stringify({ ...own, data, after: { session } } satisfies RequestDetails);
      return { key: ownKey, responseKey: ownKey, kind, url, priority: SESSION_PRIORITY, details: marked };
    });
  });
}
