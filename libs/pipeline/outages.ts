import { setTimeout as sleep } from "node:timers/promises";
import { isRefusedWrite } from "../ledger/db/pool.ts";
import { type Ending, failed } from "../model/request.ts";
import { messageOf, ServiceError } from "../util/errors.ts";
import type { Log } from "../util/telemetry/log.ts";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 1000;

/** Tries until Creel's own services are back, or `signal` gives up. An outage is no request's fault. */
export async function throughOutages<Result>(
  log: Log,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ServiceError) || signal.aborted) throw error;
      log.trouble(error);
      await sleep(waitMs);
    }
  }
}

/** Commits a batch. If the ledger refuses it, commits each item alone, and in place of one refused again, its failure. */
export async function commitOrIsolate<Item>(
  items: Item[],
  commit: (items: Item[]) => Promise<void>,
  asFailure: (item: Item, ending: Ending) => Item,
): Promise<void> {
  const refusalOf = (some: Item[]): Promise<unknown> =>
    commit(some).then(
      () => null,
      (error) => (isRefusedWrite(error) ? error : Promise.reject(error)),
    );
  if (!(await refusalOf(items))) return;
  for (const item of items) {
    const refusal = await refusalOf([item]);
    if (refusal)
      await commit([asFailure(item, failed("write", `the ledger refused its results: ${messageOf(refusal)}`))]);
  }
}

/** Waits for `work`, but not for longer than `ms`. */
export async function within(ms: number, work: Promise<unknown>): Promise<void> {
  const timer = new AbortController();
  await Promise.race([work, sleep(ms, undefined, { signal: timer.signal }).catch(() => {})]).finally(() =>
    timer.abort(),
  );
}
