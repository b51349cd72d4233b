import { type Started, type Starter, startOnce } from "../../ledger/db/idempotency.ts";
import type { Coordination } from "../context.ts";
import type { Exchange } from "./call.ts";

/** Gives the id of what `start` started, or of what an earlier request with the same Idempotency-Key did. */
export async function startWork(
  { backends, nudge }: Coordination,
  { key, markCreated }: Exchange,
  start: (starter: Starter) => Promise<Started>,
): Promise<number> {
  const { id, isNew } = await startOnce(backends.ledger, key, start);
  if (isNew) markCreated();
  nudge();
  return id;
}
