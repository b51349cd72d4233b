import { type LoginAttempt, mayTry } from "../../policy/session/login-attempts.ts";
import { inMs } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";

/** A login that has taken longer is not waited for by other runs. */
const PENDING_MS = 60_000;

export function readAttempts(session: Session, source: string): Promise<LoginAttempt[]> {
  return session.rows(
    db
      .selectFrom("login_attempts")
      .leftJoin("sessions", "sessions.run", "login_attempts.run")
      .select(["credentials", "login_attempts.run", "accepted"])
      .select(sql<boolean>`(phase = 'login' and sent_at > ${inMs(-PENDING_MS)}) is true`.as("isPending"))
      .where("source", "=", source),
  );
}

/** Notes that credentials are about to be sent, and gives the note's id. Or says why they may not be. */
export function noteAttempt(
  ledger: Ledger,
  attempt: { source: string; run: number; credentials: string },
): Promise<number | "no" | "wait"> {
  const { source, run, credentials } = attempt;
  return ledger.transaction(async (transaction) => {
    transaction.send(sql`select pg_advisory_xact_lock(hashtext('creel login'), hashtext(${source}))`);
    const answer = mayTry(await readAttempts(transaction, source), run, credentials);
    if (answer !== "yes") return answer;
    const [noted] = await transaction.rows(db.insertInto("login_attempts").values(attempt).returning("id"));
    return noted?.id ?? "no";
  });
}

/** For credentials that never left. */
export async function withdrawAttempt(session: Session, id: number): Promise<void> {
  await session.rows(db.deleteFrom("login_attempts").where("id", "=", id));
}

export async function markAttempts(session: Session, run: number, accepted: boolean): Promise<void> {
  await session.rows(db.updateTable("login_attempts").set({ accepted }).where("run", "=", run));
}

/** The credentials that this run sent are known to work. */
export async function forgetAttempts(session: Session, { id, source }: { id: number; source: string }): Promise<void> {
  const sent = db.selectFrom("login_attempts").select("credentials").where("run", "=", id);
  await session.rows(db.deleteFrom("login_attempts").where("source", "=", source).where("credentials", "in", sent));
}
