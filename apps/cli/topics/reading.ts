import { InvalidArgumentError } from "commander";
import { CHANGE_FORMAT_NAMES, FORMAT_NAMES } from "../../../libs/model/format-names.ts";
import { USES, type Use } from "../../../libs/model/usage.ts";
import { JSON_OUTPUT, RUN, SOURCE, wholeNumber } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const inspect = () => import("../commands/inspect.ts");

function uses(text: string): Use[] {
  return text.split(",").map((name) => {
    const use = USES.find((known) => known === name.trim().toLowerCase());
    if (!use) throw new InvalidArgumentError(`Expected some of ${USES.join(", ")}.`);
    return use;
  });
}

export function reading({ command }: CommandSet): void {
  command(
    "status",
    "show the latest run's report, also while it runs",
    "creel status shop",
    async () => (await inspect()).status,
  )
    .argument(...SOURCE)
    .option(...RUN)
    .option(...JSON_OUTPUT);
  command(
    "export",
    "write out the released records",
    "creel export shop --kind product --out products.parquet",
    async () => (await import("../commands/records.ts")).exportCommand,
  )
    .argument(...SOURCE)
    .option("--kind <kind>", "only records of this kind")
    .option(
      "-f, --format <format>",
      `${FORMAT_NAMES.join(", ")}, or the file of your own; by default as the file's name says, or jsonl`,
    )
    .option("-o, --out <file>", "a file or s3://bucket/key, in place of standard output")
    .option("--run <run>", "the records as that run's release left them")
    .option("--latest", "all that is stored, released or not")
    .option("--omit-reserved <uses>", `leave out what a site reserves for any of these: ${USES.join(", ")}`, uses)
    .option("--gzip", "compress the output")
    .option("--batch <records>", "numbered files of this many records", wholeNumber)
    .option("--chunk-size <characters>", "with --format chunks, the longest chunk; 2000 by default", wholeNumber)
    .option("--since <run>", "with --format chunks, only what changed after that run's release")
    .option("--json", "with --out, print the manifest as JSON");
  command(
    "releases",
    "list a source's releases, newest first, rollbacks included",
    "creel releases shop",
    async () => (await import("../commands/releases.ts")).releases,
  )
    .argument(...SOURCE)
    .option("--limit <releases>", "list at most this many", wholeNumber)
    .option(...JSON_OUTPUT);
  command(
    "changes",
    "list the records that a release added, changed or removed",
    "creel changes shop --since 12",
    async () => (await import("../commands/changes.ts")).changes,
  )
    .argument(...SOURCE)
    .option("--since <run>", "the net effect of all releases after that run's")
    .option("--after <cursor>", "every change after that one, in order, each with its cursor; 0 is the beginning")
    .option("--limit <changes>", "with --after, read at most this many", wholeNumber)
    .option("--follow", "with --after, wait for more changes until interrupted")
    .option("--kind <kind>", "only changes of this kind")
    .option("-f, --format <format>", `${CHANGE_FORMAT_NAMES.join(", ")}; by default as the file's name says`)
    .option("-o, --out <file>", "write them to a file or s3://bucket/key, with a manifest")
    .option("--gzip", "compress the output")
    .option("--batch <changes>", "numbered files of this many changes", wholeNumber)
    .option(...JSON_OUTPUT);
  command(
    "sync",
    "update tables in Postgres or SQLite to match the release",
    "creel sync shop --to postgres://localhost/prices",
    async () => (await import("../commands/sync.ts")).sync,
  )
    .argument(...SOURCE)
    .requiredOption("--to <database>", "a postgres:// URL, or a SQLite file")
    .option("--prefix <text>", "put this before the name of each table")
    .option("--reload", "write every record again, whatever the database was synced from")
    .option(...JSON_OUTPUT);
  command(
    "deliveries",
    "list a source's webhook calls, exports and syncs, newest first",
    "creel deliveries shop",
    async () => (await import("../commands/deliveries.ts")).deliveries,
  )
    .argument(...SOURCE)
    .option("--limit <deliveries>", "how many", wholeNumber, 20)
    .option(...JSON_OUTPUT);
  command(
    "failures",
    "list the latest run's failed requests and rejected records",
    "creel failures shop",
    async () => (await inspect()).failures,
  )
    .argument(...SOURCE)
    .option(...RUN)
    .option(...JSON_OUTPUT);
  command(
    "why",
    "say what became of a URL, or where a record came from",
    "creel why shop https://shop.example/p/17",
    async () => (await inspect()).why,
  )
    .argument(...SOURCE)
    .argument("<url>", "a URL, or a record's id")
    .option(...RUN)
    .option(...JSON_OUTPUT);
  command(
    "runs",
    "list runs, newest first; with --json, each with its settings",
    "creel runs shop --limit 5",
    async () => (await import("../commands/runs.ts")).runs,
  )
    .argument("[source]", SOURCE[1])
    .option("--limit <runs>", "how many", wholeNumber, 20)
    .option(...JSON_OUTPUT);
}
