import { crawl, withEmbedded } from "../rig/creel.ts";
import { figure, medians, under } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { sum } from "../rig/processes.ts";
import type { Site } from "../rig/records.ts";
import { serveTree } from "../rig/tree-site.ts";

const HOSTS = 20_000;
/** Each takes a socket of its server, which may have only so many. */
const HOSTS_PER_SERVER = 5_000;
/** Well under one a host. */
const MAX_OPEN_FILES = 4_096;

/** A broad crawl: very many hosts of 3 pages, at the default politeness. */
export const hosts: Job = async (options) => {
  if (!options.only.includes("embedded")) return [];
  return closing(serveHosts(scaled(HOSTS, options)), (site) =>
    medians(options.runs, async () => {
      const { seconds, command, peakOpenFiles } = await withEmbedded({}, (creel) => crawl(creel, site, {}));
      return [
        figure("hosts", site.startUrls.length, ""),
        figure("speed", site.pages / seconds, "pages/s"),
        figure("CPU", (1000 * command.cpuSeconds) / site.pages, "ms/page", under(1.2)),
        figure("peak memory", command.peakMb, "MB"),
        { ...figure("open sockets and files", peakOpenFiles, "", under(MAX_OPEN_FILES)), takesHighest: true },
      ];
    }),
  );
};

async function serveHosts(count: number): Promise<Site> {
  const sites: Site[] = [];
  for (let skipped = 0; skipped < count; skipped += HOSTS_PER_SERVER) {
    const domains = Math.min(HOSTS_PER_SERVER, count - skipped);
    sites.push(await serveTree({ domains, skipped, pagesPerDomain: 3, fanOut: 2 }));
  }
  return {
    startUrls: sites.flatMap(({ startUrls }) => startUrls),
    pages: sum(sites.map(({ pages }) => pages)),
    recordOf: (url) => sites.map((site) => site.recordOf(url)).find(Boolean),
    close: async () => void (await Promise.all(sites.map((site) => site.close()))),
  };
}
