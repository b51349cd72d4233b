import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { builtPath } from "../../util/package.ts";
import { initialSchema } from "../migrations/001-initial.ts";

export interface MigrationStep {
  /** What it does, as the user is told. */
  title: string;
  script: string;
}

/** A migration is a folder of SQL files, which run in the order of their names: `03-count-requests.sql`. */
function readFolder(name: string): MigrationStep[] {
  const folder = join(dirname(builtPath("libs/ledger/migrations/001-initial.js")), name);
  return readdirSync(folder)
    .sort()
    .map((file) => ({
      title: file.replace(/^\d+-|\.sql$/g, "").replaceAll("-", " "),
      script: readFileSync(join(folder, file), "utf8"),
    }));
}

/** One for each format. Only ever appended to: a released migration never changes. */
export const MIGRATIONS: (() => MigrationStep[])[] = [
  () => [{ title: "create the tables", script: initialSchema }],
  () => readFolder("002"),
];
