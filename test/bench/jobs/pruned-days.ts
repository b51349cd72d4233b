import { checkChanges, serveCatalogue } from "../rig/catalogue-site.ts";
import { SOURCE } from "../rig/creel.ts";
import { atMost, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { dataBytes, keptBytes, onEachSide, vacuumAsAutovacuumWould, withCoordinator } from "../rig/ledger.ts";

const DAYS = 30;
const PAGES = 1_000;
const CHANGED = 0.02;
/** By then a prune has the runs that it keeps, and one to drop. */
const SETTLED_DAY = 5;

/** A run and a prune each day. A day may add no more than the share of the pages that changed. */
export const prunedDays: Job = (options) =>
  onEachSide(options, (side) =>
    closing(serveCatalogue(scaled(PAGES, options), 1), (site) =>
      withCoordinator(side, {}, async (creel) => {
        const { workspace } = creel;
        const empty = await dataBytes(creel);
        const sizes: number[] = [];
        workspace.source(SOURCE, site.source);
        for (let day = 1; day <= DAYS; day++) {
          const expected = day === 1 ? { added: site.records } : { changed: site.changePages(CHANGED) };
          checkChanges(await workspace.crawl(SOURCE), expected);
          await workspace.api("/prune", { grace: "0" });
          await vacuumAsAutovacuumWould(creel);
          sizes.push(await dataBytes(creel));
        }
        const [settled, last] = [Number(sizes[SETTLED_DAY - 1]), Number(sizes.at(-1))];
        const growth = (100 * (last - settled)) / (settled - empty) / (DAYS - SETTLED_DAY);
        return [
          figure("empty", empty / 1e6, "MB"),
          figure(`day ${SETTLED_DAY}`, settled / 1e6, "MB"),
          figure(`day ${DAYS}`, last / 1e6, "MB"),
          figure(`day ${DAYS}, with the embedded WAL`, (await keptBytes(creel)) / 1e6, "MB"),
          figure("growth of the data", growth, "% a day", atMost(100 * CHANGED)),
        ];
      }),
    ),
  );
