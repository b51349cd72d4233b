/** A subscription is a cursor that the ledger keeps for a reader, so that no change is lost to that reader's crash. */

import { z } from "zod";
import { NotFoundError } from "../../util/errors.ts";
import type { Session } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import { CHANGE_COUNT, cursorAt, readCursor } from "./feed.ts";

export const subscriptionSchema = z.object({ subscription: z.string(), cursor: z.string() });

export type Subscription = z.output<typeof subscriptionSchema>;

export async function getSubscription(session: Session, id: number) {
  const [row] = await session.rows(db.selectFrom("subscriptions").selectAll().where("id", "=", id));
  if (!row) throw new NotFoundError(`There is no subscription ${id}`);
  const { source, paramsKey, release, ordinal } = row;
  return { source, paramsKey, cursor: await cursorAt(session, source, release, ordinal) };
}

/** Gives the subscription as it stands. A new one begins with the next release. */
export async function subscribe(
  session: Session,
  source: string,
  paramsKey: string,
  name: string,
): Promise<Subscription> {
  const [head = { release: 0, ordinal: 0 }] = await session.rows(
    db
      .selectFrom("releases")
      .select(["id as release", CHANGE_COUNT.as("ordinal")])
      .where("source", "=", source)
      .orderBy("id", "desc")
      .limit(1),
  );
  const [row] = await session.rows(
    db
      .insertInto("subscriptions")
      .values({ source, paramsKey, name, ...head })
      .onConflict((conflict) => conflict.columns(["source", "paramsKey", "name"]).doUpdateSet({ name }))
      .returning(["id", "release", "ordinal"]),
  );
  if (!row) throw new Error("The ledger returned no id for a subscription");
  return { subscription: String(row.id), cursor: await cursorAt(session, source, row.release, row.ordinal) };
}

/** It never moves back, since two programs may follow one run. */
export async function acknowledge(session: Session, id: number, cursor: string): Promise<void> {
  const { release, ordinal } = await readCursor(session, (await getSubscription(session, id)).source, cursor);
  await session.rows(
    db
      .updateTable("subscriptions")
      .set({ release, ordinal })
      .where("id", "=", id)
      .where(({ eb, refTuple, tuple }) => eb(refTuple("release", "ordinal"), "<", tuple(release, ordinal))),
  );
}
