import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import sqlite from "node-sqlite3-wasm";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { startS3 } from "../../../test/support/services.ts";
import { S3Store } from "../../backends/store/s3-store.ts";
import { checkExportOptions, exportRecords } from "./export.ts";
import { inputOf, record } from "./test-records.ts";

let folder: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "creel-export-"));
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const at = (name) => join(folder, name);
const contents = () => fs.readdirSync(folder).map((name) => [name, fs.readFileSync(at(name), "hex")]);
const run = (name, options = {}) =>
  exportRecords(inputOf([record("a", { n: 1 }), record("b", { n: 2 })]), { out: at(name), ...options });

function change(name, sql = "CREATE TABLE mine (a)") {
  const database = new sqlite.Database(at(name));
  database.exec(`PRAGMA locking_mode = EXCLUSIVE; ${sql}`);
  database.close();
  return fs.readFileSync(at(name));
}

async function expectRefused(name, options = {}) {
  const before = contents();
  await expect(run(name, options)).rejects.toThrow(/is a SQLite database .* would destroy it/);
  expect(contents()).toEqual(before);
}

test("a database that Creel did not write is kept, in any format, gzipped or damaged", async () => {
  const mine = change("mine.db");
  fs.writeFileSync(at("mine.db.gz"), gzipSync(mine));
  fs.writeFileSync(at("cut.db"), mine.subarray(0, 200));
  await expect(checkExportOptions({ out: at("mine.db") })).rejects.toThrow('table "mine"');
  for (const name of ["mine.db", "mine.db.gz", "cut.db"]) await expectRefused(name);
  await expectRefused("mine.db", { format: "csv" });
});

test.each([
  "CREATE TABLE mine (a)",
  "PRAGMA journal_mode = WAL; CREATE TABLE mine AS SELECT * FROM product",
  "CREATE VIEW mine AS SELECT 1",
  "ALTER TABLE product ADD COLUMN note",
  "ALTER TABLE product RENAME TO last_year",
])("an export is kept after %s", async (sql) => {
  await run("out.db");
  change("out.db", sql);
  await expectRefused("out.db");
});

test("an export is kept while its -wal file holds changes", async () => {
  await run("out.db");
  fs.writeFileSync(at("out.db-wal"), "frames");
  await expectRefused("out.db");
});

test("an export is replaced with no manifest, and after it was indexed", async () => {
  await run("out.db");
  fs.rmSync(at("out.db.manifest.json"));
  const indexed = change("out.db", "PRAGMA journal_mode = WAL; CREATE INDEX by_n ON product (n); ANALYZE");
  await run("out.db");
  expect(fs.readFileSync(at("out.db")).length).toBeLessThan(indexed.length);
});

test("a later batch is neither replaced nor deleted once it has a table of the user's", async () => {
  await run("out.db", { batchSize: 1 });
  change("out-00002.db");
  for (const batchSize of [1, 2]) await expectRefused("out.db", { batchSize });
});

test("a database on S3 is kept, and an export there is replaced", async () => {
  const s3 = await startS3();
  Object.assign(process.env, s3.env);
  const url = `s3://${s3.newBucketName()}/exports`;
  const store = new S3Store({ url, endpoint: s3.url });
  onTestFinished(() => store.close().then(() => s3.close()));
  const options = { out: `${url}/out.db`, s3Endpoint: s3.url };
  for (const _time of [1, 2]) await run("", options);
  await store.put("out.db", change("mine.db"));
  await expectRefused("", options);
});

test("an export with a column for usage is Creel's own too", async () => {
  await exportRecords(inputOf([record("a", {}, { usage: { tdm: false } }), record("b", {})]), { out: at("out.db") });
  const database = new sqlite.Database(at("out.db"));
  const usages = database.all("SELECT provenance_usage AS usage FROM product");
  database.close();
  expect(usages).toEqual([{ usage: '{"tdm":false}' }, { usage: null }]);
  fs.rmSync(at("out.db.manifest.json"));
  expect(await run("out.db")).toMatchObject({ records: 2 });
});
