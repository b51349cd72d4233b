import { startPostgres } from "../../support/services.ts";
import { type Catalogue, checkChanges, serveCatalogue } from "../rig/catalogue-site.ts";
import { command, SOURCE } from "../rig/creel.ts";
import { atMost, type Figure, figure } from "../rig/figures.ts";
import { closing, type Job, scaled } from "../rig/job.ts";
import { longestLockMs, onEachSide, type Served, walBytes, withCoordinator } from "../rig/ledger.ts";

const PAGES = 2_000;
const RECORDS_A_PAGE = 100;
const RUN_TIMEOUT_MS = 1_800_000;
const LOCK = "a source's or a run's lock";

async function run({ workspace }: Served, expected: Parameters<typeof checkChanges>[1]): Promise<void> {
  checkChanges(await workspace.ended(await workspace.api("/runs", { source: SOURCE }), RUN_TIMEOUT_MS), expected);
}

function afterFirstRun(measure: (creel: Served, site: Catalogue, firstWalBytes: number) => Promise<Figure[]>): Job {
  return (options) =>
    onEachSide(options, (side) =>
      closing(serveCatalogue(scaled(PAGES, options), RECORDS_A_PAGE), (site) =>
        withCoordinator(side, {}, async (creel) => {
          creel.workspace.source(SOURCE, site.source);
          const before = await walBytes(creel);
          await run(creel, { added: site.records });
          return measure(creel, site, (await walBytes(creel)) - before);
        }),
      ),
    );
}

/** A run in which nothing has changed. Its figures include the crawl before the release. */
export const release = afterFirstRun(async (creel, site, firstWalBytes) => {
  const before = await walBytes(creel);
  const lockMs = await longestLockMs(creel, LOCK, () => run(creel, { unchanged: site.records }));
  const wal = (await walBytes(creel)) - before;
  return [
    figure("longest lock", lockMs, "ms", atMost(100)),
    figure("WAL", wal / 1e6, "MB"),
    figure("WAL, against the first run's", (100 * wal) / firstWalBytes, "%", atMost(5)),
  ];
});

/** Takes back a release that changed every record. */
export const rollback = afterFirstRun(async (creel, site) => {
  const { workspace } = creel;
  const dataset = async () =>
    JSON.stringify((await workspace.records(SOURCE)).map(({ data }: { data: object }) => data));
  const first = await dataset();
  await run(creel, { changed: site.changeRecords(1) });
  let seconds = 0;
  const lockMs = await longestLockMs(creel, LOCK, async () => {
    ({ seconds } = await command(creel, "rollback", SOURCE));
  });
  if ((await dataset()) !== first) throw new Error("The rollback did not bring the first release back.");
  return [figure("time", seconds, "s"), figure("longest lock", lockMs, "ms", atMost(100))];
});

/** Syncs all the records to Postgres and to SQLite, and then a release that changed one in fifty. */
export const sync = afterFirstRun((creel, site) =>
  closing(startPostgres({ durable: true }), async ({ url }) => {
    const figures: Figure[] = [];
    const syncBoth = async (label: string, expected: number): Promise<void> => {
      for (const [name, to] of Object.entries({ Postgres: url, SQLite: "synced.db" })) {
        const began = performance.now();
        const { written } = await creel.workspace.json(["sync", SOURCE, "--to", to]);
        figures.push(figure(`${name}, ${label}`, (performance.now() - began) / 1000, "s"));
        if (written !== expected) throw new Error(`The sync to ${name} wrote ${written} rows, not ${expected}.`);
      }
    };
    await syncBoth("all", site.records);
    await syncBoth("none", 0);
    const changed = site.changeRecords(0.02);
    await run(creel, { changed });
    await syncBoth("the changes", changed);
    return figures;
  }),
);
