import { crawlWithCrawlee, crawlWithScrapy } from "../peers/peers.ts";
import { crawl, FLAT_OUT, reparse, withEmbedded, withFleet } from "./creel.ts";
import { type Figure, figure, medians, type Target } from "./figures.ts";
import { CONTESTANTS, type Contestant, type Options } from "./job.ts";
import { type Measurement, totalOf } from "./measure.ts";
import type { Site } from "./records.ts";

const PEERS: Contestant[] = ["crawlee", "scrapy"];

/** Speed and CPU are against the faster peer's. */
export type Targets = Partial<Record<Contestant, { speed?: Target; cpu?: Target; memory?: Target }>>;

/** Creel and its peers take turns to crawl a site. */
export async function race(site: Site, { runs, only }: Options, targets: Targets): Promise<Figure[]> {
  const figures = await medians(runs, () => takeTurns(site, only, targets));
  return [figure("pages", site.pages, ""), ...figures, ...ratios(figures, targets)];
}

async function takeTurns(site: Site, only: Contestant[], targets: Targets): Promise<Figure[]> {
  const setup = { env: { CREEL_FETCH_CONCURRENCY: "64", ...site.env } };
  const figures: Figure[] = [];
  const enter = async (contestant: Contestant, run: () => Promise<Measurement>) => {
    if (only.includes(contestant))
      figures.push(...figuresOf(contestant, await run(), site.pages, targets[contestant]?.memory));
  };
  await enter("crawlee", () => crawlWithCrawlee(site));
  await enter("scrapy", () => crawlWithScrapy(site));
  if (only.includes("embedded") || only.includes("reparse")) {
    await withEmbedded(setup, async (creel) => {
      const crawled = await crawl(creel, site, FLAT_OUT);
      await enter("embedded", async () => crawled);
      await enter("reparse", () => reparse(creel, site));
    });
  }
  await enter("fleet", () => withFleet(setup, (creel) => crawl(creel, site, FLAT_OUT)));
  return figures;
}

function figuresOf(contestant: Contestant, measurement: Measurement, pages: number, memory?: Target): Figure[] {
  const { seconds, command, servers } = measurement;
  const { cpuSeconds, peakMb } = totalOf(measurement);
  const parts = servers.length > 0 ? [command, ...servers] : [];
  return [
    figure(`${contestant}: speed`, pages / seconds, "pages/s"),
    figure(`${contestant}: CPU`, cpuSeconds, "s"),
    ...parts.map(({ name, cpuSeconds }) => figure(`  ${name}${name === "s3" ? ", not counted" : ""}`, cpuSeconds, "s")),
    figure(`${contestant}: peak memory`, peakMb, "MB", memory),
  ];
}

/** Creel's medians against those of the faster peer that ran. */
function ratios(figures: Figure[], targets: Targets): Figure[] {
  const values = new Map(figures.map(({ label, value }) => [label, value]));
  const ran = (contestant: Contestant) => values.has(`${contestant}: speed`);
  const ratio = (what: string, a: Contestant, b: Contestant) =>
    Number(values.get(`${a}: ${what}`)) / Number(values.get(`${b}: ${what}`));
  const [peer] = PEERS.filter(ran).sort((a, b) => ratio("speed", b, a) - 1);
  if (!peer) return [];
  return CONTESTANTS.filter((one) => ran(one) && !PEERS.includes(one)).flatMap((one) => [
    figure(`${one} against ${peer}: speed`, ratio("speed", one, peer), "times", targets[one]?.speed),
    figure(`${one} against ${peer}: CPU`, 100 * ratio("CPU", one, peer), "%", targets[one]?.cpu),
  ]);
}
