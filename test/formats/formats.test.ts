import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar/extract";
import { expect, onTestFinished, test } from "vitest";
import { sql } from "../../libs/ledger/db/sql.ts";
import { initialSchema } from "../../libs/ledger/migrations/001-initial.ts";
import { ROOT, Workspace } from "../support/creel.ts";
import { Fleet } from "../support/fleet.ts";
import { loadLedger, withLedger } from "./history/load.ts";

const RELEASED_FORMATS = [1];

test.each(RELEASED_FORMATS)("a data directory of format %i opens whole", async (format) => {
  const creel = new Workspace();
  onTestFinished(() => creel.close());
  await extract({ file: join(import.meta.dirname, `format-${format}.tgz`), cwd: creel.dir });
  const expected = JSON.parse(readFileSync(join(creel.dir, "expected.json"), "utf8"));
  expect(await creel.lines(["export", "shop"])).toMatchObject(expected.records);
  expect(await creel.lines(["changes", "shop"])).toMatchObject(expected.changes);
  expect(await creel.lines(["failures", "shop"])).toMatchObject(expected.failures);
  expect(await creel.lines(["runs", "shop"])).toMatchObject(expected.runs);
  expect(await creel.json(["reparse", join(ROOT, "examples/shop.ts")], 3)).toMatchObject({
    records: { unchanged: 4 },
    failed: { blocked: 1 },
  });
});

/** Users' ledgers were made by these. To change the schema, add a migration. Each release adds its files here. */
const RELEASED_FILES = {
  "libs/ledger/migrations/001-initial.ts": "7d2003c448d6a68bd29ca5f080aee2d62be3a5c79af3d4a3c24a9e2aceb6374b",
  "test/formats/format-1.tgz": "325e9cc9b98ff589925f14cbd22372803b02b79295f3d8e9fc0c301b6584c7dd",
  "test/formats/format-1-history": "75c516bf62399f9a889ac0409df7889811918f0c66d1c10cb3d1a4813c771439",
};

function contentOf(path: string): Buffer {
  if (statSync(path).isFile()) return readFileSync(path);
  return Buffer.concat(
    readdirSync(path)
      .sort()
      .flatMap((name) => [Buffer.from(name), contentOf(join(path, name))]),
  );
}

test.each(Object.entries(RELEASED_FILES))("%s is as it was released", (path, sha256) => {
  expect(
    createHash("sha256")
      .update(contentOf(join(ROOT, path)))
      .digest("hex"),
  ).toBe(sha256);
});

test.each([
  [
    "an early build of 0.1.0",
    1,
    "alter table sites drop answered",
    /early build of Creel 0.1.0.*CREEL_DATA_DIR to a new folder/,
  ],
  ["a later Creel", 99, "", /has format 99.*Upgrade Creel/],
])("a data directory of %s is refused plainly, and left as it is", async (_, version, change, message) => {
  const creel = Fleet.unstarted();
  onTestFinished(() => creel.close());
  await loadLedger(creel, `${initialSchema}; create table ledger_format as select ${version} as version; ${change}`);
  expect(await creel.run("runs")).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(await withLedger(creel, (ledger) => ledger.rows(sql`table ledger_format`))).toEqual([{ version }]);
});
