/** Deletes the responses that no run uses, and the bodies that nothing cites. Their segments then have garbage. */

import { anyOf, anyRowOf } from "../db/fragments.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sentRows } from "../db/sent-rows.ts";
import { db, identifier, type Statement, sql } from "../db/sql.ts";
import { integer, uuid } from "../schema/columns.ts";
import { blockRanges } from "./batches.ts";

const RUN_IS_IN_USE = sql`run in (select unnest(id || reuses) from runs where pruned_at is null)`;

/** Of `responses`: a run that is kept has it, or the next may reuse it. */
export const RESPONSE_IS_IN_USE = sql<boolean>`(${RUN_IS_IN_USE} or (
  select true from refresh_states where (response_key, response_run) = (responses.key, responses.run) limit 1) is not null)`;

const ATTACHED = sql`
  select decode(value, 'hex') as sha256 from responses, json_each_text(attachments) where attachments is not null`;

/** Of `bodies`. */
export const BODY_IS_UNCITED = sql<boolean>`
  not exists (select from responses where responses.sha256 = bodies.sha256)
  and not exists (select from (${ATTACHED}) as attached where attached.sha256 = bodies.sha256)
  and not exists (select from outputs where outputs.sha256 = bodies.sha256)
  and not exists (select from known_pages where known_pages.sha256 = bodies.sha256)
  and not exists (select from record_versions where cites = bodies.sha256)`;

type Deleted = { segment: number | null };

async function deleteFromSegments(session: Session, deletion: Statement<Deleted>): Promise<number> {
  const [deleted] = await session.rows(
    db
      .with("deleted", () => sql<Deleted>`(${deletion})`)
      .with("noted", (query) =>
        query
          .updateTable("segments")
          .set({ hasGarbage: true })
          .where("id", "=", anyRowOf(query.selectFrom("deleted").select("segment").distinct()))
          .where(({ not }) => not("hasGarbage")),
      )
      .selectFrom("deleted")
      .select(({ fn }) => fn.countAll<number>().as("count")),
  );
  return deleted?.count ?? 0;
}

export async function dropUnusedResponses(session: Session, signal: AbortSignal): Promise<number> {
  for (const table of ["archived_payloads", "archived_revisits"])
    for await (const range of blockRanges(session, table))
      await session.rows(sql`delete from ${identifier(table)} where ${range} and not ${RUN_IS_IN_USE}`);
  let dropped = 0;
  for await (const range of blockRanges(session, "stored_responses")) {
    signal.throwIfAborted();
    dropped += await deleteFromSegments(
      session,
      db
        .deleteFrom("stored_responses as responses")
        .where(sql<boolean>`${range} and not ${RESPONSE_IS_IN_USE}`)
        .returning("segment"),
    );
  }
  return dropped;
}

/** A template is one run's own, and a run that has been pruned writes no more responses. */
export async function dropUnusedTemplates(ledger: Ledger): Promise<void> {
  const unused = db
    .selectFrom("response_templates")
    .select(["run", "key"])
    .where("run", "not in", db.selectFrom("runs").select("id").where("prunedAt", "is", null))
    .except(db.selectFrom("stored_responses").select(["run", "template as key"]).$narrowType<{ key: string }>());
  for await (const templates of ledger.stream(unused)) {
    await ledger.rows(
      db
        .deleteFrom("response_templates as template")
        .using(sentRows(templates, { run: integer, key: uuid }))
        .whereRef("template.run", "=", "given.run")
        .whereRef("template.key", "=", "given.key"),
    );
  }
}

/**
 * Only a fetcher can cite a body that was found uncited. So this locks and then looks at the responses again: a fetcher
 * either is seen, or finds the body gone.
 */
function dropUnlessFetched(ledger: Ledger, hashes: Buffer[]): Promise<number> {
  return ledger.transaction(async (transaction) => {
    const locked = await transaction.rows(
      db.selectFrom("bodies").select("sha256").where("sha256", "=", anyOf(hashes, "bytea")).forUpdate().skipLocked(),
    );
    return deleteFromSegments(
      transaction,
      db
        .deleteFrom("bodies")
        .where(sql<boolean>`sha256 = any(array(
          select unnest(${locked.map(({ sha256 }) => sha256)}::bytea[]) except ${ATTACHED}))
        and (select true from responses
          where substr(sha256, 1, 6) = substr(bodies.sha256, 1, 6) and sha256 = bodies.sha256 limit 1) is null`)
        .returning("segment"),
    );
  });
}

export async function dropUncitedBodies(ledger: Ledger, signal: AbortSignal): Promise<number> {
  let dropped = 0;
  for await (const bodies of ledger.stream(db.selectFrom("bodies").select("sha256").where(BODY_IS_UNCITED))) {
    signal.throwIfAborted();
    dropped += await dropUnlessFetched(
      ledger,
      bodies.map(({ sha256 }) => sha256),
    );
  }
  return dropped;
}
