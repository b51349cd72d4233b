import { crawlAll } from "../../support/sources.ts";
import { command, crawl, FLAT_OUT, SOURCE, withEmbedded } from "../rig/creel.ts";
import { figure, medians, under } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { serveTree } from "../rig/tree-site.ts";

const STORED_PAGES = 1_000;

/** How long a command takes when it has next to nothing to do. */
export const startup: Job = (options) =>
  closing(serveTree({ domains: 1, pagesPerDomain: scaled(STORED_PAGES, options), fanOut: 10 }), (site) =>
    withEmbedded({}, async (creel) => {
      await crawl(creel, site, FLAT_OUT);
      const onePage = creel.workspace.source("one-page", crawlAll(site.startUrls, "limits: { maxDepth: 0 }"));
      return medians(options.runs, async () => {
        const help = await command(creel, "--help");
        const status = await command(creel, "status", SOURCE, "--json");
        const run = await command(creel, "run", onePage, "--json");
        if (JSON.parse(run.stdout).requests.done !== 1) throw new Error(`The run is not of one page: ${run.stdout}`);
        if (!help.stdout.includes("reparse")) throw new Error(`The help lacks a command:\n${help.stdout}`);
        if (JSON.parse(status.stdout).requests.done !== site.pages) {
          throw new Error(`The status is not of ${site.pages} pages: ${status.stdout}`);
        }
        return [
          figure("creel --help", 1000 * help.seconds, "ms", under(150)),
          figure("creel status", 1000 * status.seconds, "ms", under(1_500)),
          figure("A run of one page: CPU", 1000 * run.command.cpuSeconds, "ms", under(1_200)),
          figure("A run of one page: memory", run.command.peakMb, "MB", under(250)),
        ];
      });
    }),
  );
