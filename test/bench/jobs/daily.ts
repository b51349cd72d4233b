import { checkChanges, serveCatalogue } from "../rig/catalogue-site.ts";
import { type Creel, command, SOURCE, withEmbedded, withFleet } from "../rig/creel.ts";
import { atMost, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { keptBytes, onEachSide } from "../rig/ledger.ts";
import { totalOf } from "../rig/measure.ts";

const PAGES = 2_000;
const RECORDS_A_PAGE = 100;
const CHANGED = 0.02;

/** A first run, a day on which a few pages changed, and one on which as many records did, spread over every page. */
export const daily: Job = (options) =>
  onEachSide(options, (side) =>
    closing(serveCatalogue(scaled(PAGES, options), RECORDS_A_PAGE), (site) => {
      const measure = async (creel: Creel) => {
        const file = creel.workspace.source(SOURCE, site.source);
        const day = async (expected: Parameters<typeof checkChanges>[1]) => {
          const measurement = await command(creel, "run", file, "--json");
          checkChanges(JSON.parse(measurement.stdout), expected);
          return { cpu: totalOf(measurement).cpuSeconds, bytes: await keptBytes(creel) };
        };
        const first = await day({ added: site.records });
        const few = await day({ changed: site.changePages(CHANGED) });
        const spread = await day({ changed: site.changeRecords(CHANGED) });
        return [
          figure("first run, CPU", first.cpu, "s"),
          figure("first run, size", first.bytes / 1e6, "MB"),
          figure("2% of pages changed, CPU", (100 * few.cpu) / first.cpu, "%", atMost(25)),
          figure("2% of pages changed, growth", (100 * (few.bytes - first.bytes)) / first.bytes, "%", atMost(5)),
          figure("2% of records changed, CPU", (100 * spread.cpu) / first.cpu, "%"),
          figure("2% of records changed, growth", (100 * (spread.bytes - few.bytes)) / first.bytes, "%"),
        ];
      };
      return side === "embedded" ? withEmbedded({}, measure) : withFleet({}, measure);
    }),
  );
