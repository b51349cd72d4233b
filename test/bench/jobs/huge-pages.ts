import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { command, SOURCE, withEmbedded } from "../rig/creel.ts";
import { atMost, type Figure, figure, medians } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import type { Measurement } from "../rig/measure.ts";
import { startNginx } from "../rig/nginx.ts";

const LINKS = 100_000;
const RECORDS = 300_000;

/** One page that gives very many links, which are queued and not fetched, and one that gives very many records. */
export const hugePages: Job = async (options) => {
  if (!options.only.includes("embedded")) return [];
  const [links, records] = [scaled(LINKS, options), scaled(RECORDS, options)];
  return closing(startNginx({ domains: 1, server: "root .; types { application/json json; }" }), ({ dir, origins }) => {
    const anchors = Array.from({ length: links }, (_, id) => `<li><a href="/items/${id}">Item ${id}</a>`);
    const items = Array.from({ length: records }, (_, id) => ({
      id,
      name: `Item ${id}`,
      price: id / 100,
      tags: ["new"],
    }));
    writeFileSync(join(dir, "links.html"), `<!doctype html><title>Items</title><ul>${anchors.join("\n")}</ul>`);
    writeFileSync(join(dir, "items.json"), JSON.stringify(items));
    return medians(options.runs, async () => [
      ...(await queueLinks(`${origins[0]}/links.html`, links)),
      ...(await keepRecords(`${origins[0]}/items.json`, records)),
    ]);
  });
};

async function queueLinks(url: string, links: number): Promise<Figure[]> {
  const measurement = await run(url, 'emit("list", { url: page.url }); follow(page.links());', "--max-pages", "1");
  expectCount("skipped requests", JSON.parse(measurement.stdout).requests.skipped, links);
  return figuresOf("links", links, measurement, 10);
}

async function keepRecords(url: string, records: number): Promise<Figure[]> {
  const measurement = await run(url, 'for (const item of page.json()) emit("item", item);');
  expectCount("new records", JSON.parse(measurement.stdout).records.added, records);
  return figuresOf("records", records, measurement, 20);
}

function run(url: string, handler: string, ...flags: string[]): Promise<Measurement> {
  return withEmbedded({}, (creel) => {
    const source = `start: ["${url}"], handlers: { parse(page, { emit, follow }) { ${handler} } },`;
    return command(creel, "run", creel.workspace.source(SOURCE, source), "--json", ...flags);
  });
}

function expectCount(what: string, count: unknown, expected: number): void {
  if (count !== expected) throw new Error(`The run had ${count} ${what}, not ${expected}.`);
}

function figuresOf(what: string, count: number, { command }: Measurement, cpuTarget: number): Figure[] {
  return [
    figure(what, count, ""),
    figure(`${what}: CPU`, command.cpuSeconds, "s", atMost(cpuTarget)),
    figure(`${what}: peak memory`, command.peakMb, "MB"),
  ];
}
