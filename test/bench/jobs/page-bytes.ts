import { crawl, FLAT_OUT } from "../rig/creel.ts";
import { atMost, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { ledgerBytes, onEachSide, withCoordinator } from "../rig/ledger.ts";
import { serveTree } from "../rig/tree-site.ts";

const DOMAINS = 8;
const PAGES = 50_000;

/** What a first crawl adds to the ledger's files, dead rows and all, for a page of 2 KB with one record. */
export const pageBytes: Job = (options) =>
  onEachSide(options, (side) =>
    closing(serveTree({ domains: DOMAINS, pagesPerDomain: scaled(PAGES / DOMAINS, options), fanOut: 10 }), (site) =>
      withCoordinator(side, {}, async (creel) => {
        const empty = await ledgerBytes(creel);
        await crawl(creel, site, FLAT_OUT);
        return [figure("ledger", ((await ledgerBytes(creel)) - empty) / site.pages, "B/page", atMost(1_400))];
      }),
    ),
  );
