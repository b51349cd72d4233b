/**
 * How a pause, a cancel or a block reaches requests that are claimed already. A fetcher sends only on a reading of the
 * halts that is younger than HALTS_VALID_MS, so a command that waits that long after its commit leaves no older reading.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { listOf, NOW, RUN_IS_ACTIVE } from "../db/fragments.ts";
import type { Session } from "../db/ledger.ts";
import { db } from "../db/sql.ts";
import { compiledOnce } from "../db/statement-template.ts";

export const HALTS_VALID_MS = 1000;
/** For a request that was written at the last moment to arrive. */
const MARGIN_MS = 50;

export interface Halts {
  activeRuns: number[];
  pausedDomains: string[];
  blockedDomains: string[];
}

const HALTS = compiledOnce(() =>
  db.selectNoFrom([
    listOf(db.selectFrom("runs").select("id").where(RUN_IS_ACTIVE)).as("activeRuns"),
    listOf(db.selectFrom("domains").select("name").where("heldUntil", ">", NOW)).as("pausedDomains"),
    listOf(db.selectFrom("domains").select("name").where("blocked", "is not", null)).as("blockedDomains"),
  ]),
);

export async function readHalts(session: Session): Promise<Halts> {
  const [halts] = await session.rows(HALTS);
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
