// Usage: npm run bench [-- JOB... --runs N --scale F --only CONTESTANT,... --pages DIR]

import { execFileSync } from "node:child_process";
import { arch, availableParallelism, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { z } from "zod";
import { messageOf } from "../../libs/util/errors.ts";
import { backfill } from "./jobs/backfill.ts";
import { cancel } from "./jobs/cancel.ts";
import { chain } from "./jobs/chain.ts";
import { daily } from "./jobs/daily.ts";
import { domains } from "./jobs/domains.ts";
import { fetchers } from "./jobs/fetchers.ts";
import { freshness } from "./jobs/freshness.ts";
import { hosts } from "./jobs/hosts.ts";
import { hugePages } from "./jobs/huge-pages.ts";
import { largePages } from "./jobs/large-pages.ts";
import { manual } from "./jobs/manual.ts";
import { migration } from "./jobs/migration.ts";
import { pageBytes } from "./jobs/page-bytes.ts";
import { parsers } from "./jobs/parsers.ts";
import { prunedDays } from "./jobs/pruned-days.ts";
import { release, rollback, sync } from "./jobs/releases.ts";
import { scale } from "./jobs/scale.ts";
import { startup } from "./jobs/startup.ts";
import { sweep } from "./jobs/sweep.ts";
import { formatFigures } from "./rig/figures.ts";
import { CONTESTANTS } from "./rig/job.ts";

/** The name `ledger` stands for all of these. */
const LEDGER_JOBS = {
  daily,
  "pruned-days": prunedDays,
  release,
  rollback,
  sync,
  cancel,
  sweep,
  backfill,
  parsers,
  "page-bytes": pageBytes,
};
const JOBS = {
  "large-pages": largePages,
  manual,
  chain,
  domains,
  hosts,
  "huge-pages": hugePages,
  fetchers,
  scale,
  startup,
  migration,
  freshness,
  ...LEDGER_JOBS,
};
const JobName = z.enum(Object.keys(JOBS) as (keyof typeof JOBS)[]);

const Arguments = z.object({
  jobs: z.array(JobName),
  runs: z.coerce.number().int().positive().default(3),
  scale: z.coerce.number().positive().default(1),
  only: z.array(z.enum(CONTESTANTS)).default([...CONTESTANTS]),
  pages: z.string().optional(),
});

function readArguments(): z.infer<typeof Arguments> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      runs: { type: "string" },
      scale: { type: "string" },
      only: { type: "string" },
      pages: { type: "string" },
    },
  });
  const named = positionals.flatMap((name) => (name === "ledger" ? Object.keys(LEDGER_JOBS) : name));
  const jobs = named.length > 0 ? named : Object.keys(JOBS).filter((name) => name !== "scale");
  const parsed = Arguments.safeParse({ ...values, jobs, only: values.only?.split(",") });
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  return parsed.data;
}

function describeMachine(): string {
  // Node does not know the names of Arm processors.
  const model = /Model name:\s*(.+)/.exec(execFileSync("lscpu", { encoding: "utf8", env: { LC_ALL: "C" } }))?.[1];
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const load = `load average ${loadavg()[0]?.toFixed(1)}`;
  return `${availableParallelism()} cores (${model}, ${arch()}), ${memory}, Node ${process.versions.node}, ${load}`;
}

try {
  const { jobs, ...options } = readArguments();
  if (process.platform !== "linux") throw new Error("The benchmark reads /proc, so it needs Linux.");
  console.log(`${describeMachine()}\nMedians of ${options.runs}, at scale ${options.scale}; targets are for scale 1`);
  for (const name of jobs) {
    console.log(`\n${name}`);
    const figures = await JOBS[name](options);
    console.log(figures.length > 0 ? formatFigures(figures) : "  left out by --only");
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
