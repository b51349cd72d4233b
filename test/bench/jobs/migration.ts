import { migrate } from "../../../libs/ledger/db/migrate.ts";
import { sql } from "../../../libs/ledger/db/sql.ts";
import { loadLedger, withLedger } from "../../formats/history/load.ts";
import { Fleet } from "../../support/fleet.ts";
import { atMost, type Figure, figure, medians } from "../rig/figures.ts";
import { DAYS, formatOneLedger } from "../rig/format-1-ledger.ts";
import { closing, type Job, scaled } from "../rig/job.ts";

const REQUESTS = 1_000_000;
const SMALLER_BY = 4;

const SIDES = {
  embedded: async () => Fleet.unstarted(),
  fleet: () => Fleet.onServers({ durable: true }),
};

function secondsToMigrate(side: keyof typeof SIDES, pages: number): Promise<number> {
  return closing(SIDES[side](), async (creel) => {
    await loadLedger(creel, formatOneLedger(pages));
    return withLedger(creel, async (ledger) => {
      await ledger.rows(sql`checkpoint`);
      const start = performance.now();
      const seconds = () => (performance.now() - start) / 1000;
      await migrate(ledger, (step) => console.error(`    ${seconds().toFixed(1)} s: ${step}`));
      const took = seconds();
      const [released] = await ledger.rows(sql<{ count: number }>`select count(*) from released_records`);
      if (released?.count !== pages) throw new Error(`${released?.count} of ${pages} records came through`);
      return took;
    });
  });
}

/** How long the upgrade of a large ledger of format 1 takes, and whether that grows only as the ledger does. */
export const migration: Job = (options) =>
  medians(options.runs, async () => {
    const fewPages = scaled(REQUESTS / DAYS / SMALLER_BY, options, 50);
    const pages = fewPages * SMALLER_BY;
    const figures: Figure[] = [];
    for (const side of ["embedded", "fleet"] as const) {
      if (!options.only.includes(side)) continue;
      const small = await secondsToMigrate(side, fewPages);
      const large = await secondsToMigrate(side, pages);
      figures.push(
        figure(`${side}: migrating ${(pages * DAYS).toLocaleString("en")} requests`, large, "s"),
        figure(
          `${side}: time a request, against a ledger of a quarter the size`,
          large / small / SMALLER_BY,
          "times",
          atMost(1.5),
        ),
      );
    }
    return figures;
  });
