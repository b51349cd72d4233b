import { DEFAULT_BOUNDS } from "../../../libs/model/freshness.ts";
import {
  changingSite,
  crawlAdaptively,
  crawlUniformly,
  type Mix,
  requestsOf,
  shareFound,
} from "../../site/changing-site.ts";
import { atLeast, atMost, figure } from "../rig/figures.ts";
import { type Job, scaled } from "../rig/job.ts";

const DAYS = 60;
const PAGES = 5000;
const WITHIN_DAYS = 2;

/** The targets are for the first. The second has no quiet majority to save on, and shows what that costs. */
const SITES: Record<string, Mix> = {
  "mostly quiet": [
    [0.1, 0.5, 2],
    [0.1, 2, 14],
    [0.2, 14, 90],
    [0.6, 90, 1000],
  ],
  "evenly spread": [[1, 1, 365]],
};

/** `refresh: "adaptive"` beside a uniform recrawl with as many requests, in simulated time. */
export const freshness: Job = async (options) =>
  Object.entries(SITES).flatMap(([name, mix], place) => {
    const site = changingSite(name, scaled(PAGES, options, 100), DAYS, mix);
    return [Infinity, Math.round(site.length * 0.15)].flatMap((budget) => {
      const adaptive = crawlAdaptively(site, DAYS, DEFAULT_BOUNDS, budget);
      const uniform = crawlUniformly(site, DAYS, requestsOf(adaptive));
      const label = budget === Infinity ? name : `${name}, maxPages 15%`;
      const hasTargets = place === 0 && budget === Infinity;
      const requests = (100 * requestsOf(adaptive)) / (site.length * DAYS);
      const found = (visits: typeof adaptive): number => 100 * shareFound(site, visits, DAYS, WITHIN_DAYS);
      return [
        figure(`${label}: requests, of a full daily crawl's`, requests, "%", hasTargets ? atMost(30) : undefined),
        figure(`${label}: changes found in two days`, found(adaptive), "%", hasTargets ? atLeast(95) : undefined),
        figure(`${label}: by a uniform recrawl`, found(uniform), "%"),
      ];
    });
  });
