import type { Fleet } from "../../support/fleet.ts";
import { type Creel, crawl, FLAT_OUT, withEmbedded, withFleet } from "../rig/creel.ts";
import { type Figure, figure, medians, under } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { sum } from "../rig/processes.ts";
import { meanGapMs, serveTree, type TreeSite } from "../rig/tree-site.ts";

const HOPS = 1_000;

/** Each page links only to the next, so a hop is one trip through the whole pipeline. */
export const chain: Job = (options) =>
  closing(serveTree({ domains: 1, pagesPerDomain: scaled(HOPS, options) + 1, fanOut: 1 }), (site) =>
    medians(options.runs, async () => [
      ...(options.only.includes("embedded") ? await embedded(site) : []),
      ...(options.only.includes("fleet") ? await onFleet(site) : []),
    ]),
  );

function embedded(site: TreeSite): Promise<Figure[]> {
  return withEmbedded({}, async (creel) => [figure("embedded", await hopMs(creel, site), "ms/hop", under(8))]);
}

function onFleet(site: TreeSite): Promise<Figure[]> {
  return withFleet({}, async (creel) => {
    const wholeMs = await hopMs(creel, site);
    const storeMs = (1000 * (await storeSeconds(creel.workspace))) / site.pages;
    return [
      figure("fleet, with S3", wholeMs, "ms/hop"),
      figure("fleet, less S3", wholeMs - storeMs, "ms/hop", under(25)),
    ];
  });
}

async function hopMs(creel: Creel, site: TreeSite): Promise<number> {
  await crawl(creel, site, FLAT_OUT);
  return meanGapMs(site.takeLog().filter(({ isPage }) => isPage));
}

async function storeSeconds({ members }: Fleet): Promise<number> {
  const metrics = await Promise.all(members.map(async ({ url }) => (await fetch(`${url}/metrics`)).text()));
  const series = [...metrics.join("\n").matchAll(/^creel_store_duration_seconds_sum\S* (\S+)$/gm)];
  if (series.length === 0) throw new Error("No service reports creel_store_duration_seconds.");
  return sum(series.map(([, seconds]) => Number(seconds)));
}
