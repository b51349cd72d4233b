import type { Session } from "../cli/session.ts";
import type { Listener } from "./options.ts";

/** A program that is killed gets about this much of its listeners' work again. */
const ACKNOWLEDGE_EVERY_MS = 1000;

/** Gives the listeners every change after the subscription's cursor. One counts as delivered once all have returned. */
export async function deliverChanges(session: Session, subscription: string, listeners: Listener[]): Promise<void> {
  const { items } = await session.ask((client) => client.lines("exportSubscribedChanges", { subscription }));
  let reached: string | undefined;
  let acknowledgedAt = performance.now();
  const acknowledge = async (): Promise<void> => {
    if (reached) await session.call("acknowledgeChanges", { subscription, cursor: reached });
    acknowledgedAt = performance.now();
  };
  try {
    for await (const { cursor, change, kind, id, before, after } of items) {
      for (const listener of listeners) await listener.change?.({ change, kind, id, before, after });
      reached = cursor;
      if (performance.now() - acknowledgedAt > ACKNOWLEDGE_EVERY_MS) await acknowledge();
    }
  } catch (error) {
    // The listener's error is the one to report. A lost acknowledgement only repeats changes.
    await acknowledge().catch(() => {});
    throw error;
  }
  await acknowledge();
}
