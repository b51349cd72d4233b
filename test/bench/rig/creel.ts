import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { CLI, type Env, Workspace } from "../../support/creel.ts";
import { Fleet } from "../../support/fleet.ts";
import { closing } from "./job.ts";
import { type Measurement, measure, type Server } from "./measure.ts";
import { daemonsOf } from "./processes.ts";
import { checkRecords, type Site } from "./records.ts";

export const SOURCE = "bench";

/** A rate that no crawl here reaches, and 8 requests at once to each domain. */
export const FLAT_OUT: Politeness = { rate: 100_000, concurrency: 8 };

export interface Politeness {
  rate?: number;
  concurrency?: number;
}

/** A Creel with nothing stored yet. */
export interface Creel {
  workspace: Workspace;
  servers: Server[];
  /** The data directory of its Postgres. */
  ledgerDir: string;
}

export interface Setup {
  fetchers?: number;
  parsers?: number;
  env?: Env;
}

export function withEmbedded<Result>({ env }: Setup, work: (creel: Creel) => Promise<Result>): Promise<Result> {
  return closing(new Workspace({ CREEL_ALLOW_NETWORKS: "127.0.0.0/8", ...env }), (workspace) =>
    work({ workspace, servers: [], ledgerDir: join(workspace.dir, ".creel/ledger") }),
  );
}

export function withFleet<Result>(
  { fetchers, parsers, env }: Setup,
  work: (creel: Creel & { workspace: Fleet }) => Promise<Result>,
): Promise<Result> {
  // A Postgres that never syncs would flatter the fleet.
  return closing(Fleet.start({ fetchers, parsers, env, durable: true }), (fleet) => {
    const members = fleet.members.map(({ role, running }) => ({ name: role, pids: [Number(running.process.pid)] }));
    const servers = [
      ...members.toSorted((a, b) => a.name.localeCompare(b.name)),
      ...["postgres", "redis", "s3"].map((name) => ({ name, pids: daemonsOf(name) })),
    ];
    return work({ workspace: fleet, servers, ledgerDir: readlinkSync(`/proc/${daemonsOf("postgres")[0]}/cwd`) });
  });
}

export function command({ workspace, servers }: Creel, ...args: string[]): Promise<Measurement> {
  return measure(workspace, [process.execPath, CLI, ...args], servers);
}

const FIELDS = 'url: page.url, title: page.text("title") ?? "", sections: page.texts("h2")';
const EVERY_LINK = `emit("page", { ${FIELDS} }); follow(page.links());`;
const NEWS = `emit("page", { ${FIELDS}, links: page.all("a[href]").length });
  if (page.url.endsWith("/index.html")) follow(page.links());`;

/** Measures `creel run` as it follows the links of the site, then checks its records. */
export async function crawl(creel: Creel, site: Site, politeness: Politeness): Promise<Measurement> {
  const file = creel.workspace.source(
    SOURCE,
    `start: ${JSON.stringify(site.startUrls)},
    politeness: ${JSON.stringify(politeness)},
    records: {
      page: {
        key: "url",
        schema: z.object({ url: z.string(), title: z.string(), sections: z.array(z.string()), links: z.number().optional() }),
      },
    },
    handlers: { parse(page, { emit, follow }) { ${site.isNews ? NEWS : EVERY_LINK} } },`,
  );
  const measurement = await command(creel, "run", file, "--json");
  await checkExport(creel, site);
  return measurement;
}

/** Measures `creel reparse` of an earlier crawl, then checks its records. */
export async function reparse(creel: Creel, site: Site): Promise<Measurement> {
  const measurement = await command(creel, "reparse", SOURCE, "--json");
  // The crawl's records would pass the check by themselves.
  const { requests, network } = JSON.parse(measurement.stdout);
  if (requests.done !== site.pages || network.fetched > 0) {
    throw new Error(`The reparse did not replay ${site.pages} stored pages: ${measurement.stdout}`);
  }
  await checkExport(creel, site);
  return measurement;
}

async function checkExport(creel: Creel, site: Site): Promise<void> {
  const file = join(creel.workspace.dir, "records.jsonl");
  await command(creel, "export", SOURCE, "--out", file);
  await checkRecords(file, site);
}
