import { atLeast, atMost, figure, under } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { madeUpPages, readPages } from "../rig/news-pages.ts";
import { serveNews } from "../rig/news-site.ts";
import { sum } from "../rig/processes.ts";
import { race, type Targets } from "../rig/race.ts";

const DOMAINS = 8;
const ARTICLES_PER_DOMAIN = 576;
const TARGETS: Targets = {
  embedded: { speed: atLeast(5), cpu: atMost(33), memory: under(500) },
  fleet: { cpu: atMost(45) },
  reparse: { speed: atLeast(9) },
};

/** News pages of today's size, gzipped, over TLS. */
export const largePages: Job = (options) => {
  const pages = options.pages === undefined ? madeUpPages() : readPages(options.pages);
  const meanKb = sum(pages.map(({ length }) => length)) / pages.length / 1000;
  return closing(serveNews(pages, DOMAINS, scaled(ARTICLES_PER_DOMAIN, options)), async (site) => [
    figure(options.pages === undefined ? "a made-up page" : "a given page", meanKb, "kB"),
    ...(await race(site, options, TARGETS)),
  ]);
};
