import { join } from "node:path";
import { Redis } from "ioredis";
import { type Creel, crawl, FLAT_OUT, withEmbedded, withFleet } from "../rig/creel.ts";
import { atMost, type Figure, figure, medians, under } from "../rig/figures.ts";
import { closing, type Job, type Options, scaled } from "../rig/job.ts";
import { bytesIn, type Side } from "../rig/ledger.ts";
import { totalOf, type Usage } from "../rig/measure.ts";
import { serveTree } from "../rig/tree-site.ts";

const DOMAINS = 8;
const SMALL_PAGES = 100_000;
const LARGE_PAGES = 1_000_000;
const LIMITS_MB: Record<string, number> = { embedded: 1_000, coordinator: 400, fetcher: 400, parser: 400 };
/** What counts as not growing, when the crawl is ten times as large. */
const FLAT = atMost(25);

interface Outcome {
  /** What must not grow with the crawl. */
  flat: Figure[];
  others: Figure[];
}

/** A crawl, then one ten times as large, each from nothing. */
export const scale: Job = (options) =>
  medians(options.runs, async () => {
    const figures: Figure[] = [];
    for (const side of ["embedded", "fleet"] as const) {
      if (options.only.includes(side)) figures.push(...(await compareSizes(side, options)));
    }
    return figures;
  });

async function compareSizes(side: Side, options: Options): Promise<Figure[]> {
  const [smallPages, largePages] = [scaled(SMALL_PAGES, options), scaled(LARGE_PAGES, options)];
  const small = await crawlTree(side, smallPages);
  const large = await crawlTree(side, largePages);
  const titled = (pages: number, { flat, others }: Outcome) =>
    [...flat, ...others].map((one) => ({ ...one, label: `${side}, ${pages.toLocaleString("en")}: ${one.label}` }));
  const growth = large.flat.map(({ label, value }, index) =>
    figure(`${side}, growth: ${label}`, 100 * (value / Number(small.flat[index]?.value) - 1), "%", FLAT),
  );
  return [...titled(smallPages, small), ...titled(largePages, large), ...growth];
}

function crawlTree(side: Side, pages: number): Promise<Outcome> {
  return closing(serveTree({ domains: DOMAINS, pagesPerDomain: Math.ceil(pages / DOMAINS), fanOut: 10 }), (site) => {
    const run = async (creel: Creel, redisUrl?: string): Promise<Outcome> => {
      const measurement = await crawl(creel, site, FLAT_OUT);
      const usages = side === "embedded" ? [{ ...measurement.command, name: side }] : measurement.servers;
      const ours = usages.filter(({ name }) => name in LIMITS_MB);
      return {
        flat: [
          figure("CPU", (1000 * totalOf(measurement).cpuSeconds) / site.pages, "ms/page"),
          figure("ledger", bytesIn(join(creel.ledgerDir, "base")) / site.pages, "B/page"),
          ...(redisUrl ? [figure("Redis's peak memory", await redisPeakMb(redisUrl), "MB")] : []),
          ...ours.map(({ name, peakMb }) =>
            figure(`${name} peak memory`, peakMb, "MB", under(Number(LIMITS_MB[name]))),
          ),
        ],
        others: [
          figure("speed", site.pages / measurement.seconds, "pages/s"),
          figure("write-ahead log", bytesIn(join(creel.ledgerDir, "pg_wal")) / 2 ** 20, "MB"),
          ...ours.flatMap(memoryOverTime),
        ],
      };
    };
    return side === "embedded"
      ? withEmbedded({}, run)
      : withFleet({}, (creel) => run(creel, creel.workspace.serviceEnv.CREEL_REDIS_URL));
  });
}

function memoryOverTime({ name, samplesMb }: Usage): Figure[] {
  return [25, 50, 75, 100].map((percent) => {
    const sampleMb = samplesMb[Math.ceil((samplesMb.length * percent) / 100) - 1];
    return figure(`${name} memory at ${percent}% of the time`, Number(sampleMb), "MB");
  });
}

async function redisPeakMb(url: string): Promise<number> {
  const redis = new Redis(url);
  const info = await redis.info("memory").finally(() => redis.disconnect());
  return Number(/used_memory_peak:(\d+)/.exec(info)?.[1]) / 2 ** 20;
}
