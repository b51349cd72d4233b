/**
 * How a pause, a cancel or a block reaches requests that are claimed already. A fetcher sends only on a reading of the
 * halts that is younger than HALTS_VALID_MS, so a command that waits that long after its commit leaves no older reading.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { RUN_IS_ACTIVE } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { sql } from "../db/sql.ts";

export const HALTS_VALID_MS = 1000;
/** For a request that was written at the last moment to arrive. */
const MARGIN_MS = 50;

export interface Halts {
  activeRuns: number[];
  pausedDomains: string[];
  blockedDomains: string[];
}

export async function readHalts(session: Session): Promise<Halts> {
  const [halts] = await session.rows(sql<Halts>`
    select to_json(array(select id from runs where ${RUN_IS_ACTIVE})) as active_runs,
      to_json(array(select name from domains where held_until > now())) as paused_domains,
      to_json(array(select name from domains where blocked is not null)) as blocked_domains`);
  if (!halts) throw new Error("The ledger returned no row for its halts");
  return halts;
}

/** Makes a command that halts requests answer only once no fetcher can start one. */
export function halting<Given extends unknown[], Result>(
  command: (...given: Given) => Promise<Result>,
): (...given: Given) => Promise<Result> {
  return async (...given) => {
    const result = await command(...given);
    await sleep(HALTS_VALID_MS + MARGIN_MS);
    return result;
  };
}
