/** The webhook calls, exports and syncs that releases owe. Each is tried until it succeeds, by one process at a time. */

import { z } from "zod";
import { DELIVERY_STATES, DELIVERY_TYPES, type DeliveryState, type DeliveryType } from "../../model/destinations.ts";
import { isoTime } from "../db/clock.ts";
import { columnsOf, jsonObject, undashed, when } from "../db/expressions.ts";
import { anyOf, anyRowOf, inMs, NOW } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db, literal, sql } from "../db/sql.ts";
import { type Slots, template } from "../db/statement-template.ts";

const PENDING = literal("pending");

export type Delivery = Awaited<ReturnType<typeof claimDeliveries>>[number];

type Wanted = { types: readonly DeliveryType[]; limit: number; leaseMs: number };

const claiming = template(({ types, limit, leaseMs }: Slots<Wanted>) => {
  const isPlaceInUse = sql<boolean>`exists (
    select from deliveries other where other.place = deliveries.place and other.claim is not null and other.leased_until > now())`;
  const due = db
    .selectFrom("deliveries")
    .select("id")
    .where("state", "=", PENDING)
    .where("type", "=", anyOf(types, "text"))
    .where("dueAt", "<=", NOW)
    .where(({ or, eb }) => or([eb("claim", "is", null), eb("leasedUntil", "<=", NOW)]))
    .where(({ not }) => not(isPlaceInUse))
    .orderBy("dueAt")
    .limit(limit)
    .forUpdate()
    .skipLocked();
  return db
    .updateTable("deliveries")
    .set({ claim: sql<string>`gen_random_uuid()`, leasedUntil: inMs(leaseMs) })
    .where("id", "=", anyRowOf(due))
    .returning(["id", "source", "release", "type", "destination", "recipient", "payload"])
    .returning((eb) => [eb("attempts", "+", 1).as("attempts"), eb.ref("claim").$notNull().as("claim")]);
});

/** Each comes again after `leaseMs`, unless it is renewed or settled. Its `attempts` count this one. */
export function claimDeliveries(session: Session, types: readonly DeliveryType[], limit: number, leaseMs: number) {
  return session.rows(claiming({ types, limit, leaseMs }));
}

/** Gives the claims that still stand. */
export async function renewDeliveries(session: Session, claims: string[], leaseMs: number): Promise<(string | null)[]> {
  const renewed = await session.rows(
    db
      .updateTable("deliveries")
      .set({ leasedUntil: inMs(leaseMs) })
      .where("claim", "=", anyOf(claims, "uuid"))
      .returning("claim"),
  );
  return renewed.map(({ claim }) => claim);
}

function settled({ id, claim, attempts }: Delivery, lastError: string | null) {
  return db
    .updateTable("deliveries")
    .set({ claim: null, attempts, lastError })
    .where("id", "=", id)
    .where("claim", "=", claim);
}

export async function endDelivery(
  session: Session,
  delivery: Delivery,
  state: DeliveryState,
  error: string | null,
): Promise<void> {
  // One that was given up may be retried by hand.
  const payload = state === "failed" ? delivery.payload : null;
  await session.rows(settled(delivery, error).set({ state, payload, endedAt: NOW }));
}

export async function postponeDelivery(
  session: Session,
  delivery: Delivery,
  waitMs: number,
  error: string,
): Promise<void> {
  await session.rows(settled(delivery, error).set({ dueAt: inMs(waitMs) }));
}

export function pendingDeliveries(session: Session) {
  return session.rows(
    db
      .selectFrom("deliveries")
      .select(["run", "source", "type", "attempts", "lastError"])
      .where("state", "=", PENDING)
      .orderBy("run"),
  );
}

export function countFailedDeliveries(session: Session) {
  return session.rows(
    db
      .selectFrom("deliveries")
      .select(({ fn }) => ["source", "type", fn.countAll<number>().as("count")])
      .where("state", "=", literal("failed"))
      .groupBy(["source", "type"]),
  );
}

/** A delivery is read from the history, from where the release before its own ends. So retention keeps both. */
export async function oldestNeededRelease(session: Session, source: string): Promise<number | undefined> {
  const owed = db
    .selectFrom("deliveries")
    .select(({ fn }) => fn.min("release").as("release"))
    .where("source", "=", source)
    .where("state", "=", PENDING);
  const before = db
    .selectFrom("releases")
    .select(({ fn }) => fn.max("id").as("id"))
    .where("source", "=", source)
    .where("id", "<", sql.ref<number>("owed.release"));
  const [needed] = await session.rows(
    db.selectFrom(owed.as("owed")).select(({ fn }) => fn.coalesce(before.$asScalar(), "release").as("release")),
  );
  return needed?.release ?? undefined;
}

export const deliverySchema = z.object({
  delivery: z.string().describe("For a webhook, its webhook-id"),
  run: z.string(),
  release: z.string().nullable(),
  type: z.enum(DELIVERY_TYPES),
  to: z.string().describe("Without credentials"),
  state: z.enum(DELIVERY_STATES),
  attempts: z.number(),
  error: z.string().nullable().describe("Of the last attempt"),
  queuedAt: z.string(),
  nextAttemptAt: z.string().nullable(),
  endedAt: z.string().nullable(),
});

export type DeliveryReport = z.output<typeof deliverySchema>;

const of = columnsOf("deliveries");

const DELIVERY_REPORT = jsonObject<DeliveryReport>({
  delivery: undashed(of("id")),
  run: sql`${of("run")}::text`,
  release: sql`${of("release")}::text`,
  type: of("type"),
  to: of("recipient"),
  state: of("state"),
  attempts: of("attempts"),
  error: of("lastError"),
  queuedAt: isoTime(of("queuedAt")),
  nextAttemptAt: when(sql`${of("state")} = 'pending'`, isoTime(of("dueAt"))),
  endedAt: isoTime(of("endedAt")),
});

/** Of `runs`: its exports and syncs, or null. A webhook's call carries the report, and so is no part of it. */
export const TRANSFERS_OF_RUN = db
  .selectFrom("deliveries")
  .select(({ fn }) => fn.jsonAgg(DELIVERY_REPORT).orderBy("number").as("transfers"))
  .where("run", "=", columnsOf("runs")("id"))
  .where("type", "<>", literal("webhook"));

/** Of `deliveries`: it waits for its next attempt, or was given up and its release is still kept. */
const CAN_BE_RETRIED = sql<boolean>`(state = 'pending' and attempts > 0 and claim is null
  or state = 'failed' and (release is null or exists (select from releases where id = deliveries.release)))`;

/** Has one delivery, or all of a source's that can be, tried at once. Gives how many that is. */
export async function retryDeliveries(session: Session, source: string, id: string | undefined): Promise<number> {
  const all = db
    .updateTable("deliveries")
    .set({ state: "pending", dueAt: NOW, endedAt: null })
    .where("source", "=", source)
    .where(CAN_BE_RETRIED)
    .returning("number");
  return (await session.rows(id === undefined ? all : all.where("id", "=", id))).length;
}

/** By source and state: those that have failed `attempts` times or more, and those that were given up lately. */
export function listFailingDeliveries(session: Session, attempts: number, givenUpWithinMs: number) {
  return session.rows(
    db
      .selectFrom("deliveries")
      .distinctOn(["source", "state"])
      .select(["source", "state", "recipient", "lastError"])
      .select(({ fn }) =>
        fn
          .countAll<number>()
          .over((over) => over.partitionBy(["source", "state"]))
          .as("count"),
      )
      .where((eb) =>
        eb.or([
          eb("state", "=", PENDING).and("attempts", ">=", attempts),
          eb("state", "=", literal("failed")).and("endedAt", ">", inMs(-givenUpWithinMs)),
        ]),
      )
      .orderBy("source")
      .orderBy("state")
      .orderBy("number", "desc"),
  );
}

/** Newest first. */
export function listDeliveries(
  session: Session,
  { source, state, before }: { source: string; state?: DeliveryState | undefined; before?: number | undefined },
  limit: number,
) {
  let listed = db
    .selectFrom("deliveries")
    .select(["number", DELIVERY_REPORT.as("report"), CAN_BE_RETRIED.as("canRetry")])
    .where("source", "=", source);
  if (state !== undefined) listed = listed.where("state", "=", state);
  if (before !== undefined) listed = listed.where("number", "<", before);
  return session.rows(listed.orderBy("number", "desc").limit(limit));
}
