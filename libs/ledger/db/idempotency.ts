import { CreelError } from "../../util/errors.ts";
import { inMs } from "./fragments.ts";
import type { Ledger, Session, Transaction } from "./ledger.ts";
import { db } from "./sql.ts";

const KEPT_FOR_MS = 24 * 3_600_000;

/** Digests of a client's key, and of the call that it came with. */
export interface IdempotencyKey {
  key: string;
  request: string;
}

/** A run, a backfill or a schedule. */
export interface Started {
  id: number;
  isNew?: boolean;
}

/** Where work is started: the ledger itself, or a transaction that has more to commit with it. */
export interface Starter {
  transaction<Result extends Started>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
}

export function inside(transaction: Transaction): Starter {
  return { transaction: (work) => work(transaction) };
}

async function recall(session: Session, { key, request }: IdempotencyKey): Promise<Started | undefined> {
  const [known] = await session.rows(
    db.selectFrom("idempotency_keys").select(["started as id", "request"]).where("key", "=", key),
  );
  if (known && known.request !== request)
    throw new CreelError("That Idempotency-Key was used for another request. Give each request a key of its own");
  return known && { id: known.id };
}

/** The key commits with the work that it started, so the loser of a race takes its own work back. */
export async function startOnce(
  ledger: Ledger,
  key: IdempotencyKey | undefined,
  start: (starter: Starter) => Promise<Started>,
): Promise<Started> {
  if (!key) return start(ledger);
  await ledger.rows(db.deleteFrom("idempotency_keys").where("usedAt", "<", inMs(-KEPT_FOR_MS)));
  const transaction: Starter["transaction"] = (work) =>
    ledger.transaction(async (session) => {
      const started = await work(session);
      const [kept] = await session.rows(
        db
          .insertInto("idempotency_keys")
          .values({ ...key, started: started.id })
          .onConflict((conflict) => conflict.doNothing())
          .returning("key"),
      );
      if (!kept) throw new Error("Another request has taken the Idempotency-Key");
      return started;
    });
  return (
    (await recall(ledger, key)) ??
    start({ transaction }).catch(async (error) => (await recall(ledger, key)) ?? Promise.reject(error))
  );
}
