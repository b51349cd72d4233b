import type { Backoff } from "../../backends/rate-limits/buckets.ts";
import { batched } from "../db/batched.ts";
import { anyOf, type FetchQueue, given, inMs, msBetween, WITHOUT_SYNC, wakeAt } from "../db/fragments.ts";
import type { Session, Transaction } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";

/** Of `domains`. */
export const BACKOFF = sql<Backoff>`json_build_object('delayMs', delay_ms, 'refusals', refusals,
  'pausedForMs', ${msBetween(sql`now()`, sql`paused_until`)})`;

export const readBackoff = batched(async (session, domains: readonly string[]): Promise<Backoff[]> => {
  const rows = await session.rows(
    db
      .selectFrom("domains")
      .select(["name", BACKOFF.as("backoff")])
      .where("name", "=", anyOf(domains, "text")),
  );
  const backoffs = new Map(rows.map(({ name, backoff }) => [name, backoff]));
  return domains.map((domain) => backoffs.get(domain) ?? { delayMs: 0, refusals: 0, pausedForMs: 0 });
});

export async function recordRefusal(session: Session, domain: string, backoff: Backoff): Promise<void> {
  await session.rows(sql`
    update domains set delay_ms = ${backoff.delayMs}, refusals = ${backoff.refusals},
      paused_until = greatest(paused_until, ${inMs(backoff.pausedForMs)}), refusing_since = coalesce(refusing_since, now()),
      refused_in_a_row = refused_in_a_row + 1
    where name = ${domain}`);
}

/** For a 503 that was put down to its page. It pauses nothing, but enough of them in a row put the site in doubt. */
export async function recordBrokenPage(session: Session, domain: string): Promise<void> {
  await session.rows(
    db
      .updateTable("domains")
      .set((row) => ({ refusedInARow: row("refusedInARow", "+", 1) }))
      .where("name", "=", domain),
  );
}

export interface HealthyAnswer {
  /** The delay that the domain's bucket has now. */
  delayMs: number;
  /** The request, where it is safe to send again. */
  request?: number | undefined;
}

const noting = template(
  ({ rows, names }: Slots<{ rows: object[]; names: string[] }>) => sql`
    update domains set delay_ms = "delayMs", refusals = 0, refused_in_a_row = 0, refusing_since = null, answered_at = now(),
      answered_request = coalesce(given.request, answered_request)
    from ${given(rows, `domain text, "delayMs" float8, request bigint`)}
    where name = given.domain and coalesce(paused_until <= now(), true)
      and name = any(array(select name from domains where name = any(${names}) order by name for update))`,
);

/** Notes healthy answers. One that was in flight as a pause began counts for nothing. */
export function recordAnswers(transaction: Transaction, answers: ReadonlyMap<string, HealthyAnswer>): void {
  if (answers.size === 0) return;
  const rows = Array.from(answers, ([domain, answer]) => ({ domain, ...answer }));
  transaction.send(noting({ rows, names: [...answers.keys()] }));
}

export async function wakeDomainIn(session: Session, domain: string, waitMs: number, queue: FetchQueue): Promise<void> {
  await session.rows(sql`
    with added as (insert into wakeups (domain, due_at) values (${domain}, ${inMs(waitMs)}))
    update domains set ${wakeAt(queue)} = ${inMs(waitMs)} where name = ${domain} and ${WITHOUT_SYNC}`);
}
