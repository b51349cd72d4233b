/** The build's last step. It does nothing while the template fits the schema and the version of PGlite. */
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import { create } from "tar/create";
import { digest } from "../../../util/digest.ts";
import { PACKAGE } from "../../../util/package.ts";
import { migrate } from "../migrate.ts";
import { MIGRATIONS } from "../migration-steps.ts";
import { openPglite } from "./pglite.ts";
import { TEMPLATE_NAME } from "./template.ts";

const template = fileURLToPath(new URL(TEMPLATE_NAME, import.meta.url));
const stampFile = `${template}.stamp`;
const stamp = digest(
  PACKAGE.dependencies["@electric-sql/pglite"] ?? "",
  await readFile(import.meta.filename, "utf8"),
  ...MIGRATIONS.flatMap((readSteps) => readSteps().map(({ script }) => script)),
);

if (!existsSync(template) || (await readFile(stampFile, "utf8").catch(() => "")) !== stamp) {
  const directory = await mkdtemp(join(tmpdir(), "creel-template-"));
  const postgres = await PGlite.create(directory, { initDbStartParams: ["--wal-segsize=4", "--no-data-checksums"] });
  // Two thirds of a new cluster's files are templates for further databases, which Creel never makes.
  await postgres.exec("update pg_database set datistemplate = false");
  for (const database of ["template0", "template1"]) await postgres.exec(`drop database ${database}`);
  await postgres.close();
  const ledger = openPglite(directory);
  await migrate(ledger);
  await ledger.close();
  await create({ file: template, cwd: directory, gzip: true, portable: true }, ["."]);
  await writeFile(stampFile, stamp);
  await rm(directory, { recursive: true });
}
