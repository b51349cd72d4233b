/** A subscription remembers which released changes a program's listeners have had, so that none is lost to a crash. */

import { z } from "zod";
import { NotFoundError } from "../../util/errors.ts";
import type { Ledger, Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";
import { CHANGE, type Change } from "./read-records.ts";
import { versionData } from "./release.ts";

/** Every release before `release` has been delivered, and `delivered` changes of that one. */
export const positionSchema = z.object({ release: z.int32().nonnegative(), delivered: z.int().nonnegative() });

export type Position = z.output<typeof positionSchema>;

export const subscriptionSchema = z.object({ subscription: z.string(), position: positionSchema });

export type Subscription = z.output<typeof subscriptionSchema>;

const SUBSCRIPTION = sql`id::text as subscription, json_build_object('release', release, 'delivered', delivered) as position`;

/** Gives the subscription as it stands. A new one begins with the next release. */
export async function subscribe(
  session: Session,
  source: string,
  paramsKey: string,
  name: string,
): Promise<Subscription> {
  const [subscription] = await session.rows(sql<Subscription>`
    insert into subscriptions (source, params_key, name, release, delivered)
    values (${source}, ${paramsKey}, ${name}, (select coalesce(max(id), 0) + 1 from releases where source = ${source}), 0)
    on conflict (source, params_key, name) do update set name = excluded.name returning ${SUBSCRIPTION}`);
  if (!subscription) throw new Error("The ledger returned no id for a subscription");
  return subscription;
}

/** The changes past a position, release by release, each with the position that it leads to. */
export async function streamChangesAfter(
  ledger: Ledger,
  id: number,
  { release, delivered }: Position,
): Promise<AsyncIterable<(Change & { position: Position })[]>> {
  const [known] = await ledger.rows(sql`select from subscriptions where id = ${id}`);
  if (!known) throw new NotFoundError(`There is no subscription ${id}`);
  return ledger.stream(sql<Change & { position: Position }>`
    select ${CHANGE}, ${versionData("c.record", "c.after")} as after,
      json_build_object('release', release, 'delivered', ordinal) as position
    from (
      select *, row_number() over (partition by release order by kind collate "C", id collate "C") as ordinal
      from changes where release = any(array(
        select releases.id from subscriptions join releases using (source, params_key)
        where subscriptions.id = ${id} and releases.id >= ${release}))
    ) as c
    where release > ${release} or ordinal > ${delivered} order by release, ordinal`);
}

/** It never moves back, since two programs may follow one run. */
export async function acknowledge(session: Session, id: number, { release, delivered }: Position): Promise<void> {
  await session.rows(sql`
    update subscriptions set release = ${release}, delivered = ${delivered}
    where id = ${id} and (release, delivered) < (${release}::integer, ${delivered}::bigint)`);
}
