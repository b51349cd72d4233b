import type { Position, Subscription } from "../../libs/ledger/records/subscriptions.ts";
import type { Session } from "../cli/session.ts";
import type { Listener } from "./options.ts";

/** A program that is killed gets about this much of its listeners' work again. */
const ACKNOWLEDGE_EVERY_MS = 1000;

/** Gives the listeners every change past the subscription's position. One counts as delivered once all have returned. */
export async function deliverChanges(
  session: Session,
  { subscription, position: start }: Subscription,
  listeners: Listener[],
): Promise<void> {
  const { items } = await session.ask((client) => client.lines("exportSubscribedChanges", { subscription, ...start }));
  let reached: Position = start;
  let acknowledgedAt = performance.now();
  const acknowledge = async (): Promise<void> => {
    await session.call("acknowledgeChanges", { subscription, ...reached });
    acknowledgedAt = performance.now();
  };
  try {
    for await (const { position, ...change } of items) {
      for (const listener of listeners) await listener.change?.(change);
      reached = position;
      if (performance.now() - acknowledgedAt > ACKNOWLEDGE_EVERY_MS) await acknowledge();
    }
  } catch (error) {
    // The listener's error is the one to report. A lost acknowledgement only repeats changes.
    await acknowledge().catch(() => {});
    throw error;
  }
  await acknowledge();
}
