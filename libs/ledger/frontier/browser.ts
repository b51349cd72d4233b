/** Requests begin in the plain queue. Those that must be rendered are moved to the browser's, by `frontier.browser`. */

import type { SiteEvent } from "../../model/fetch-steps.ts";
import type { Ending } from "../../model/request.ts";
import { inMs, isFor, RUN_IS_ACTIVE, WITHOUT_SYNC } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { compiledOnce } from "../db/statement-template.ts";
import { recordSiteEvents } from "../domains/robots.ts";
import { isOpen, withRun } from "../runs/run-lock.ts";
import { endRequests } from "./request-states.ts";

const NEED_KEPT_MS = 7 * 24 * 3600 * 1000;

/** Remembers that `auto` needed the browser at an origin, so that its next pages are not asked for twice. */
export async function noteBrowserNeed(session: Session, source: string, origin: string): Promise<void> {
  await session.rows(sql`
    insert into browser_needs (source, origin, expires_at) select ${source}, ${origin}, ${inMs(NEED_KEPT_MS)} where ${WITHOUT_SYNC}
    on conflict (source, origin) do update set expires_at = excluded.expires_at`);
}

/** For a navigation to an origin whose robots.txt is not known. */
export async function askRobotsOf(ledger: Ledger, run: number, wish: SiteEvent): Promise<void> {
  await withRun(ledger, run, async (transaction, { state }) => {
    if (isOpen(state)) recordSiteEvents(transaction, run, [wish]);
  });
}

const AWAITING_BROWSER = compiledOnce(() => {
  const waiting = db
    .selectFrom("frontier")
    .select("id")
    .where("run", "=", sql.ref<number>("runs.id"))
    .where("state", "=", literal("queued"))
    .where(isFor("browser"))
    .limit(literal(1));
  return db.selectFrom("runs").select("id").where(RUN_IS_ACTIVE).where(waiting, "is not", null);
});

export async function runsAwaitingBrowser(session: Session): Promise<number[]> {
  return (await session.rows(AWAITING_BROWSER)).map(({ id }) => id);
}

export async function endBrowserRequests(ledger: Ledger, run: number, ending: Ending): Promise<void> {
  await withRun(ledger, run, async (transaction, locked) => {
    if (isOpen(locked.state)) await endRequests(transaction, locked, sql`state = 'queued' and browser`, ending);
  });
}
