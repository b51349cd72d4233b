import { FLAT_OUT, SOURCE } from "../rig/creel.ts";
import { atLeast, atMost, type Figure, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { meanRowWaiters, onEachSide, type Side, withCoordinator } from "../rig/ledger.ts";
import { serveTree } from "../rig/tree-site.ts";

const PAGES_A_PARSER = 600;
const HANDLER_MS = 25;

/** Embedded, the parsers are threads. The rate is that of the middle half of the pages. */
function parse(side: Side, parsers: number, pages: number) {
  const setup =
    side === "fleet"
      ? { parsers, env: { CREEL_PARSE_THREADS: "1" } }
      : { env: { CREEL_PARSE_THREADS: String(parsers) } };
  return closing(serveTree({ domains: 1, pagesPerDomain: pages, fanOut: 50 }), (site) =>
    withCoordinator(side, setup, async (creel) => {
      const source = `start: ${JSON.stringify(site.startUrls)},
        politeness: ${JSON.stringify(FLAT_OUT)},
        handlers: {
          async parse(page, { emit, follow }) {
            await new Promise((resolve) => setTimeout(resolve, ${HANDLER_MS}));
            emit("page", { url: page.url, parsedAtMs: Date.now() });
            follow(page.links());
          },
        }`;
      const waiters = await meanRowWaiters(creel, () => creel.workspace.crawl(SOURCE, source));
      const records: { data: { parsedAtMs: number } }[] = await creel.workspace.records(SOURCE);
      if (records.length !== pages) throw new Error(`The run gave ${records.length} records, not ${pages}.`);
      const quarter = Math.floor(pages / 4);
      const middle = records
        .map(({ data }) => data.parsedAtMs)
        .sort((a, b) => a - b)
        .slice(quarter, -quarter);
      return { waiters, rate: (1000 * (middle.length - 1)) / (Number(middle.at(-1)) - Number(middle[0])) };
    }),
  );
}

/** One run, whose handler waits and so needs no core of its own. */
export const parsers: Job = (options) =>
  onEachSide(options, async (side) => {
    const figures: Figure[] = [];
    let single: number | undefined;
    for (const count of [1, 2, 4]) {
      const { rate, waiters } = await parse(side, count, count * scaled(PAGES_A_PARSER, options, 8));
      single ??= rate;
      figures.push(figure(`${count} parser(s)`, rate, "pages/s"));
      if (count === 1) continue;
      figures.push(figure(`${count} parsers, of linear`, (100 * rate) / (count * single), "%", atLeast(90)));
      if (waiters !== undefined)
        figures.push(figure(`${count} parsers, waiting for a row`, waiters, "sessions", atMost(0.05)));
    }
    return figures;
  });
