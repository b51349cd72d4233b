import { JSON_OUTPUT, RUN, SOURCE, wholeNumber } from "../arguments.ts";
import type { CommandSet } from "../command-set.ts";

const backups = () => import("../commands/backup.ts");
const control = () => import("../commands/control.ts");
const upkeep = () => import("../commands/upkeep.ts");

export function operating({ command }: CommandSet): void {
  for (const [name, summary] of [
    ["pause", "stop fetching for a source's open runs"],
    ["resume", "resume a source's paused runs"],
    ["cancel", "end a source's open runs, releasing nothing"],
  ] as const) {
    command(name, summary, `creel ${name} shop`, async () => (await control())[name])
      .argument(...SOURCE)
      .option("--run <run>", "only that run")
      .option(...JSON_OUTPUT);
  }
  command(
    "release",
    "release a run although it failed a check",
    "creel release shop",
    async () => (await control()).release,
  )
    .argument(...SOURCE)
    .option(...RUN)
    .option(...JSON_OUTPUT);
  command(
    "rollback",
    "give consumers an earlier release again",
    "creel rollback shop --to 12",
    async () => (await import("../commands/releases.ts")).rollback,
  )
    .argument(...SOURCE)
    .option("--to <run>", "the run whose release comes back; by default the one before the latest")
    .option(...JSON_OUTPUT);
  command(
    "prune",
    "drop old runs, and the stored responses that nothing cites",
    "creel prune --keep 2 --older-than 30d",
    async () => (await upkeep()).prune,
  )
    .argument("[source]", "only this source's runs")
    .option(
      "--keep <runs>",
      "the newest runs of each source and params that stay (default: its retention, or 3)",
      wholeNumber,
    )
    .option("--older-than <age>", "drop only runs that ended longer ago than this, such as 30d")
    .option("--grace <age>", "how long a segment stays after it was marked unused (default: 1h)")
    .option("--dry-run", "count what would go, and change nothing")
    .option("--unknown", "in an adopted store, also delete the segments that this ledger does not know")
    .option(...JSON_OUTPUT);
  command(
    "forget",
    "delete all of a source's data, after asking",
    "creel forget shop",
    async () => (await upkeep()).forget,
  )
    .argument(...SOURCE)
    .option("--yes", "do not ask")
    .option(...JSON_OUTPUT);
  command(
    "backup",
    "copy the ledger and the store to one file, even during a crawl",
    "creel backup creel.tar",
    async () => (await backups()).backup,
  )
    .argument("<file>", "the file to write, or - for standard output")
    .option(...JSON_OUTPUT);
  command(
    "restore",
    "fill an empty data directory or fleet from a backup",
    "CREEL_DATA_DIR=restored creel restore creel.tar",
    async () => (await backups()).restore,
  )
    .argument("<file>", "a backup, or - for standard input")
    .option(...JSON_OUTPUT);
  command(
    "adopt-store",
    "make this ledger the owner of its store, in place of another",
    "creel adopt-store",
    async () => (await upkeep()).adoptStore,
  ).option(...JSON_OUTPUT);
  command(
    "keygen",
    "make a key that signs requests, and the directory file to publish",
    "creel keygen",
    async () => (await import("../commands/keygen.ts")).keygen,
  )
    .argument("[key]", "the private key's file, which is kept if it exists", "signing-key.pem")
    .option("--directory <file>", "the file that the public key is added to", "http-message-signatures-directory")
    .option(...JSON_OUTPUT);
  command(
    "doctor",
    "check the services, and the store against the ledger",
    "creel doctor",
    async () => (await upkeep()).doctor,
  )
    .option("--quick", "check that segments are there, without reading every body")
    .option(...JSON_OUTPUT);
}
