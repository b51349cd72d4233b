import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type S3Service, startS3 } from "../../../test/support/services.ts";
import { S3Store } from "../../backends/store/s3-store.ts";
import { sha256 } from "../../util/digest.ts";
import { UsageError } from "../../util/errors.ts";
import { forTerminal } from "./bytes.ts";
import { checkExportOptions, exportRecords } from "./export.ts";
import { safeFileName } from "./file-names.ts";
import { inputOf, record, stored } from "./test-records.ts";

let folder: string;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), "creel-export-"));
});
afterEach(() => fs.rmSync(folder, { recursive: true }));

const at = (name) => join(folder, name);
const read = (name) => fs.readFileSync(at(name), "utf8");
const some = (count) => Array.from({ length: count }, (_, index) => record(`${index}`, { index }));
const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const contents = () => Object.fromEntries(fs.readdirSync(folder).map((name) => [name, read(name)]));

// It looks like a closed pipe, but is the ledger's.
const LEDGER_FAULT = Object.assign(new Error("write EPIPE"), { code: "EPIPE", syscall: "write" });
function* failingAfter(count) {
  yield* some(count);
  throw LEDGER_FAULT;
}

describe.each(["a folder", "S3"])("files in %s", (place) => {
  let s3: S3Service | undefined;
  let store: S3Store | undefined;
  let base: string;
  beforeAll(async () => {
    if (place === "S3") s3 = await startS3();
    Object.assign(process.env, s3?.env);
  });
  afterAll(() => s3?.close());
  beforeEach(() => {
    base = s3 ? `s3://${s3.newBucketName()}/exports` : folder;
    store = s3 && new S3Store({ url: base, endpoint: s3.url });
  });
  afterEach(() => store?.close());

  const run = (records, name, options) =>
    exportRecords(inputOf(records), { out: `${base}/${name}`, s3Endpoint: s3?.url, ...options });
  async function files() {
    if (!store) return contents();
    const found = {};
    for await (const { name } of store.list()) found[name] = await store.readText(name);
    return found;
  }

  test("come with a manifest", async () => {
    const records = [...some(2), record("x", {}, { kind: "shop", license: null })];
    const manifest = await run(records, "out.anything");
    const written = await files();
    expect(written["out.anything"]).toBe(lines(records));
    expect(JSON.parse(written["out.anything.manifest.json"])).toEqual(manifest);
    expect(manifest).toMatchObject({
      source: "shop",
      release: "run-1",
      format: "jsonl",
      records: 3,
      counts: { product: 2, shop: 1 },
      licenses: [{ name: "CC BY 4.0" }],
      files: [{ name: "out.anything", records: 3, size: lines(records).length, sha256: sha256(lines(records)) }],
    });
  });

  test("in batches replace the earlier batches, and nothing else", async () => {
    await run(some(1), "out-00009.jsonl");
    const earlier = await run(some(5), "out.jsonl", { batchSize: 2 });
    expect(earlier.files.map((file) => file.records)).toEqual([2, 2, 1]);
    await run(some(4), "out.jsonl", { batchSize: 2 });
    expect(await files()).toEqual({
      "out-00001.jsonl": lines(some(2)),
      "out-00002.jsonl": lines(some(4).slice(2)),
      "out.jsonl.manifest.json": expect.not.stringContaining("00003"),
      "out-00009.jsonl": lines(some(1)),
      "out-00009.jsonl.manifest.json": expect.any(String),
    });
  });

  test("stay as they were when the records break off", async () => {
    await run(some(1), "out.jsonl", { batchSize: 2 });
    const before = await files();
    await expect(run(failingAfter(5), "out.jsonl", { batchSize: 2 })).rejects.toBe(LEDGER_FAULT);
    expect(await files()).toEqual(before);
  });

  test("are written for no records too", async () => {
    await run([], "out.jsonl", { batchSize: 2 });
    expect((await files())["out-00001.jsonl"]).toBe("");
  });

  test("are not made by a check", async () => {
    await checkExportOptions({ out: `${base}/new/out.csv`, s3Endpoint: s3?.url });
    expect(await files()).toEqual({});
  });
});

test.each(["json", "jsonl.gz", "csv", "parquet", "sqlite", "warc.gz"])("a broken .%s leaves nothing", async (type) => {
  await expect(exportRecords(inputOf(failingAfter(500)), { out: at(`out.${type}`) })).rejects.toBe(LEDGER_FAULT);
  expect(contents()).toEqual({});
});

test("all batches have the same columns", async () => {
  await exportRecords(inputOf([record("a", { x: 1 }), record("b", { y: 2 })]), { out: at("out.csv"), batchSize: 1 });
  for (const name of ["out-00001.csv", "out-00002.csv"]) expect(read(name)).toMatch(/^kind,id,x,y,/);
});

describe("a user's own format", () => {
  function run(body, options) {
    fs.writeFileSync(at("own.mjs"), `export default { async *write(records) { ${body} } };`);
    return exportRecords(inputOf(some(5)), { format: at("own.mjs"), out: at("out.txt"), ...options });
  }

  test("may stop before the last record of each file", async () => {
    const firstId = "for await (const { id } of records) return yield id;";
    const written = async (options) => (await run(firstId, options)).files.map(({ name }) => read(name));
    expect(await written({})).toEqual(["0"]);
    expect(await written({ batchSize: 2 })).toEqual(["0", "2", "4"]);
  });

  test("is told where it yields something else than text or bytes", async () => {
    await expect(run("yield* records;")).rejects.toThrow(/own.mjs failed: .*text or bytes, and yielded object/);
  });
});

test("missing folders are made, a link stays a link, and a private file stays private", async () => {
  fs.symlinkSync("deep/er/real.jsonl", at("link"));
  await exportRecords(inputOf(some(1)), { out: at("link") });
  fs.chmodSync(at("link"), 0o600);
  await exportRecords(inputOf(some(2)), { out: at("link") });
  expect(read("deep/er/real.jsonl")).toBe(lines(some(2)));
  expect(fs.statSync(at("deep/er/real.jsonl")).mode & 0o777).toBe(0o600);
});

test.each([
  [{ format: "cvs" }, 'Did you mean "csv"?'],
  [{ batchSize: 10 }, "Give --out a file"],
  [{ out: "out.csv", batchSize: 0 }, "--batch takes a whole number"],
  [{ out: "out.csv", batchSize: Number.NaN }, "--batch takes a whole number"],
  [{ out: "." }, "names a folder"],
  [{ out: "new/" }, "names a folder"],
  [{ out: "file/out.csv" }, "not a directory"],
  [{ out: "x".repeat(250) }, "name too long"],
  [{ out: "gs://bucket/out.csv" }, "--out takes a path"],
  [{ out: "s3://bucket" }, "names a folder"],
  [{ format: "files" }, "Add --out FOLDER"],
  [{ format: "files", out: "new", gzip: true }, "Leave out --gzip"],
  [{ format: "files", out: "file" }, "not a directory"],
])("%j is refused at once", async ({ out, ...options }, mend) => {
  fs.writeFileSync(at("file"), "");
  const check = checkExportOptions({ ...options, out: !out || out.includes("://") ? out : at(out) });
  await expect(check).rejects.toThrow(UsageError);
  await expect(check).rejects.toThrow(mend);
});

describe("streams", () => {
  function exportInChild(records, options, stdout = "pipe") {
    const script = `
      import { exportRecords } from "${new URL("export.ts", import.meta.url)}";
      import { inputOf, record } from "${new URL("test-records.ts", import.meta.url)}";
      await exportRecords(inputOf((async function* () { ${records} })()), ${JSON.stringify(options)});`;
    const stdio = ["pipe", stdout, "pipe"];
    return spawn(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { stdio });
  }

  function newFifo() {
    execFileSync("mkfifo", [at("fifo")]);
    return at("fifo");
  }

  test("a closed pipe ends the export quietly, and lets go of the records", async () => {
    const records = `try { for (let i = 0; i < 1e6; i++) yield record("a", {}); console.error("not stopped"); }
      finally { console.error("released"); }`;
    const child = exportInChild(records, {});
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["released\n", [0, null]]);
  });

  test("/dev/stdout appends to a file that it was redirected to", async () => {
    fs.writeFileSync(at("log"), "before\n");
    const log = fs.openSync(at("log"), "a");
    await once(exportInChild(`yield record("a", {})`, { out: "/dev/stdout" }, log), "exit");
    fs.closeSync(log);
    expect(contents()).toEqual({ log: `before\n${lines([record("a", {})])}` });
  });

  test("a named pipe is written to, not replaced", async () => {
    const out = newFifo();
    await checkExportOptions({ out });
    const [received] = await Promise.all([readFile(out, "utf8"), exportRecords(inputOf(some(2)), { out })]);
    expect(received).toBe(lines(some(2)));
    expect(fs.readdirSync(folder)).toEqual(["fifo"]);
  });

  test("a fault of the records is never taken for a closed pipe", async () => {
    const out = newFifo();
    await Promise.all([
      readFile(out),
      expect(exportRecords(inputOf(failingAfter(1)), { out })).rejects.toBe(LEDGER_FAULT),
    ]);
  });

  test("what a killed export left is removed by the next, but not what a living one is writing", async () => {
    const records = `yield record("a", {}); console.error("writing"); for await (const _ of process.stdin);`;
    const child = exportInChild(records, { out: at("killed.jsonl") });
    await once(child.stderr, "data");
    async function unfinishedAfterAnother() {
      await exportRecords(inputOf([]), { out: at("other.jsonl") });
      return fs.readdirSync(folder).filter((name) => !name.startsWith("other"));
    }
    expect(await unfinishedAfterAnother()).toEqual([expect.stringMatching(/^\..*\.tmp$/)]);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(await unfinishedAfterAnother()).toEqual([]);
  });

  test("a terminal is shown control characters, not sent them", async () => {
    expect(await text(Readable.from(forTerminal(["a\x1b[2J\r\x9b\tb\n"])))).toBe("a\\u001b[2J\\u000d\\u009b\tb\n");
  });
});

describe("downloads", () => {
  const download = (id, name, body, checksum) =>
    record(id, { url: `http://shop.test/${id}`, name, sha256: stored(Buffer.from(body), checksum) }, { kind: "file" });
  const run = (records) => exportRecords(inputOf(records), { format: "files", out: folder });

  test("each gets a file of its own, and replaces no file of the user's", async () => {
    fs.writeFileSync(at("notes.txt"), "mine");
    fs.symlinkSync("notes.txt", at("link.txt"));
    const names = ["a.pdf", "A.pdf", "../../a.pdf", "notes.txt", "link.txt", ".manifest.json"];
    const { files, counts } = await run([...names.map((name, index) => download(`${index}`, name, name)), ...some(1)]);
    expect(files.map(({ name }) => name.replace(/-[0-9a-f]{8}/, "-#")).join(" ")).toBe(
      "a.pdf A-#.pdf a-#.pdf notes-#.txt link-#.txt manifest.json",
    );
    expect(files.map(({ name }) => read(name))).toEqual(names);
    expect(read("notes.txt")).toBe("mine");
    expect(counts).toEqual({ file: 6 });
    expect(JSON.parse(read(".manifest.json")).files[0]).toMatchObject({ name: "a.pdf", url: "http://shop.test/0" });
  });

  test("a later export updates its own files, unless they were edited", async () => {
    await run([download("1", "a.txt", "old"), download("2", "b.txt", "old")]);
    fs.writeFileSync(at("b.txt"), "edited");
    const { files } = await run([download("1", "a.txt", "new"), download("2", "b.txt", "new")]);
    expect([read("a.txt"), read("b.txt"), read(files[1].name)]).toEqual(["new", "edited", "new"]);
  });

  test("a damaged body stops the export", async () => {
    const records = [download("1", "a", "sound"), download("2", "b", "rotten", sha256("fresh"))];
    await expect(run(records)).rejects.toThrow(/does not match its checksum.*creel doctor/);
    expect(contents()).toEqual({});
  });

  test.each([
    ["Bericht über 2026.tar.gz", "Bericht über 2026.tar.gz"],
    ["C:\\Windows\\con.txt", "_con.txt"],
    ["..", "download"],
    [".bashrc", "bashrc"],
    ["-rf", "rf"],
    ["a\u202Efdp\n.exe", "a_fdp_.exe"],
    [`${"é".repeat(300)}.pdf`, `${"é".repeat(90)}.pdf`],
  ])("%j is named %j", (crawled, name) => {
    expect(safeFileName(crawled)).toBe(name);
  });

  test("no name is a path, hidden or too long", () => {
    const unit = fc.constantFrom(".", "..", "/", "\\", " ", "-", "\0", "a", "😀".repeat(40), "\ud800", ".tar");
    const isSafe = (crawled) => {
      const name = safeFileName(crawled, "-12345678");
      return /^[^\s./\\-][^/\\\0]*$/.test(name) && Buffer.byteLength(name) <= 255;
    };
    fc.assert(fc.property(fc.string({ unit }), isSafe), { seed: 11, numRuns: 500 });
  });
});
