// What the ledger's jobs measure: its size, its write-ahead log, and how long it keeps others waiting.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { Fleet } from "../../support/fleet.ts";
import { type Creel, type Setup, withFleet } from "./creel.ts";
import { type Figure, medians } from "./figures.ts";
import { closing, type Options } from "./job.ts";

const SAMPLE_MS = 5;

export type Side = "embedded" | "fleet";

/** A Creel whose API is up throughout. */
export type Served = Creel & { workspace: Fleet };

/** Measures each side that is asked for, and puts its name before its figures. */
export function onEachSide(options: Options, measure: (side: Side) => Promise<Figure[]>): Promise<Figure[]> {
  return medians(options.runs, async () => {
    const figures: Figure[] = [];
    for (const side of ["embedded", "fleet"] as const) {
      if (options.only.includes(side))
        figures.push(...(await measure(side)).map((one) => ({ ...one, label: `${side}: ${one.label}` })));
    }
    return figures;
  });
}

export function withCoordinator<Result>(
  side: Side,
  setup: Setup,
  work: (creel: Served) => Promise<Result>,
): Promise<Result> {
  if (side === "fleet") return withFleet(setup, work);
  return closing(Fleet.embedded(setup.env), (workspace) =>
    work({ workspace, servers: [], ledgerDir: join(workspace.dir, ".creel/ledger") }),
  );
}

export function bytesIn(dir: string): number {
  return Number.parseInt(execFileSync("du", ["--summarize", "--bytes", dir], { encoding: "utf8" }), 10);
}

function databaseUrl({ workspace }: Creel): string | undefined {
  return workspace instanceof Fleet ? workspace.serviceEnv.CREEL_DATABASE_URL : undefined;
}

async function connected<Result>(url: string, work: (ask: (query: string) => Promise<number>) => Promise<Result>) {
  const client = new pg.Client(url);
  await client.connect();
  const ask = async (text: string) => Number((await client.query({ text, rowMode: "array" })).rows[0]?.[0]);
  return work(ask).finally(() => client.end());
}

/** Its tables and indexes. */
export async function ledgerBytes(creel: Creel): Promise<number> {
  const url = databaseUrl(creel);
  if (!url) return bytesIn(join(creel.ledgerDir, "base"));
  return connected(url, (ask) => ask("select pg_database_size(current_database())"));
}

/** The whole data directory, or a fleet's database. */
export async function keptBytes(creel: Creel): Promise<number> {
  return databaseUrl(creel) ? ledgerBytes(creel) : bytesIn(dirname(creel.ledgerDir));
}

/** The same without the write-ahead log, which comes and goes in whole files. */
export async function dataBytes(creel: Creel): Promise<number> {
  return (await keptBytes(creel)) - (databaseUrl(creel) ? 0 : bytesIn(join(creel.ledgerDir, "pg_wal")));
}

/** How much write-ahead log has been written so far. */
export async function walBytes(creel: Creel): Promise<number> {
  const url = databaseUrl(creel);
  if (url) return connected(url, (ask) => ask("select pg_current_wal_lsn() - '0/0'"));
  // Nobody else can ask PGlite. It reuses no file, so its log ends where only zeros follow.
  const dir = join(creel.ledgerDir, "pg_wal");
  for (const name of readdirSync(dir)
    .filter((file) => /^[\dA-F]{24}$/.test(file))
    .sort()
    .reverse()) {
    const end = readFileSync(join(dir, name)).findLastIndex((byte) => byte !== 0);
    const [high = 0, low = 0] = [name.slice(8, 16), name.slice(16)].map((digits) => Number.parseInt(digits, 16));
    if (end >= 0) return high * 2 ** 32 + low * statSync(join(dir, name)).size + end;
  }
  throw new Error(`${dir} has no write-ahead log.`);
}

async function samplesDuring(work: () => Promise<unknown>, sample: () => Promise<number>): Promise<number[]> {
  const samples: number[] = [];
  let isOver = false;
  const sampling = async () => {
    for (; !isOver; await sleep(SAMPLE_MS)) samples.push(await sample());
  };
  await Promise.all([
    sampling(),
    work().finally(() => {
      isOver = true;
    }),
  ]);
  return samples;
}

const SESSIONS = "pg_stat_activity where datname = current_database() and application_name = 'creel'";

const HOLDERS = {
  "any lock": "backend_xid is not null",
  "a source's or a run's lock": `pid in (select pid from pg_locks where granted and (
    locktype = 'advisory' and mode = 'ExclusiveLock'
    or relation = 'runs'::regclass and mode in ('RowShareLock', 'RowExclusiveLock')))`,
};

/**
 * In ms. On a fleet, the age of the oldest transaction that was seen to hold such a lock. Embedded, the one connection
 * is a lock on everything, so it is the longest that a small call of the API waited.
 */
export async function longestLockMs(
  creel: Served,
  lock: keyof typeof HOLDERS,
  work: () => Promise<unknown>,
): Promise<number> {
  const url = databaseUrl(creel);
  const age = `select coalesce(extract(epoch from max(clock_timestamp() - xact_start)) * 1000, 0) from ${SESSIONS} and ${HOLDERS[lock]}`;
  const timedCall = async () => {
    const startMs = performance.now();
    await creel.workspace.api("/schedules?limit=1");
    return performance.now() - startMs;
  };
  const samples = await (url
    ? connected(url, (ask) => samplesDuring(work, () => ask(age)))
    : samplesDuring(work, timedCall));
  return samples.reduce((longest, ms) => Math.max(longest, ms), 0);
}

/** How many of a fleet's sessions were waiting for a row, on average. Undefined embedded, where there is only one. */
export async function meanRowWaiters(creel: Served, work: () => Promise<unknown>): Promise<number | undefined> {
  const url = databaseUrl(creel);
  if (!url) return work().then(() => undefined);
  const waiting = `select count(*) from ${SESSIONS} and wait_event in ('tuple', 'transactionid')`;
  const samples = await connected(url, (ask) => samplesDuring(work, () => ask(waiting)));
  return samples.reduce((total, count) => total + count, 0) / samples.length;
}

/** A benchmark's days pass faster than a fleet's autovacuum looks. */
export async function vacuumAsAutovacuumWould(creel: Creel): Promise<void> {
  const url = databaseUrl(creel);
  if (url) await connected(url, (ask) => ask("vacuum analyze"));
}
