/** A subscription remembers which released changes a program's listeners have had, so that none is lost to a crash. */

import { z } from "zod";
import { NotFoundError } from "../../util/errors.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { db, sql } from "../db/sql.ts";
import { versionData } from "./observed.ts";
import { CHANGE, type Change } from "./read-records.ts";

/** Every release before `release` has been delivered, and `delivered` changes of that one. */
export const positionSchema = z.object({ release: z.int32().nonnegative(), delivered: z.int().nonnegative() });

export type Position = z.output<typeof positionSchema>;

export const subscriptionSchema = z.object({ subscription: z.string(), position: positionSchema });

export type Subscription = z.output<typeof subscriptionSchema>;

/** Gives the subscription as it stands. A new one begins with the next release. */
export async function subscribe(
  session: Session,
  source: string,
  paramsKey: string,
  name: string,
): Promise<Subscription> {
  const next = db
    .selectFrom("releases")
    .select(sql<number>`coalesce(max(id), 0) + 1`.as("id"))
    .where("source", "=", source);
  const [row] = await session.rows(
    db
      .insertInto("subscriptions")
      .values({ source, paramsKey, name, release: next, delivered: 0 })
      .onConflict((conflict) => conflict.columns(["source", "paramsKey", "name"]).doUpdateSet({ name }))
      .returning(["id", "release", "delivered"]),
  );
  if (!row) throw new Error("The ledger returned no id for a subscription");
  const { id, ...position } = row;
  return { subscription: String(id), position };
}

/** The changes past a position, release by release, each with the position that it leads to. */
export async function streamChangesAfter(
  ledger: Ledger,
  id: number,
  { release, delivered }: Position,
): Promise<AsyncIterable<(Change & { position: Position })[]>> {
  const [known] = await ledger.rows(db.selectFrom("subscriptions").select("id").where("id", "=", id));
  if (!known) throw new NotFoundError(`There is no subscription ${id}`);
  return ledger.stream(sql<Change & { position: Position }>`
    select ${CHANGE}, ${versionData("c.record", "c.after")} as after,
      json_build_object('release', release, 'delivered', ordinal) as position
    from (
      select *, row_number() over (partition by release order by kind collate "C", id collate "C") as ordinal
      from changes where release = any(array(
        select releases.id from subscriptions join releases using (source)
        where (releases.params_key = subscriptions.params_key or restores is not null) and subscriptions.id = ${id} and releases.id >= ${release}))
    ) as c
    where release > ${release} or ordinal > ${delivered} order by release, ordinal`);
}

/** It never moves back, since two programs may follow one run. */
export async function acknowledge(session: Session, id: number, { release, delivered }: Position): Promise<void> {
  await session.rows(
    db
      .updateTable("subscriptions")
      .set({ release, delivered })
      .where("id", "=", id)
      .where(({ eb, refTuple, tuple }) => eb(refTuple("release", "delivered"), "<", tuple(release, delivered))),
  );
}
