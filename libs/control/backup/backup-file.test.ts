import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { Parser } from "tar/parse";
import { expect, test } from "vitest";
import { BackupReader, collect, writeBackup } from "./backup-file.ts";
import { entryOf } from "./tar.ts";

const HEAD = {
  backupFormat: 1,
  ledgerFormat: 2,
  creelVersion: "1.0.0",
  takenAt: "2026-01-01T00:00:00.000Z",
  tables: [],
};
const END = { rows: 1, segments: 2, missingSegments: 0, sequences: { runs_id_seq: "7" } };
const FILES = {
  "ledger/runs/0.json.gz": randomBytes(700),
  "store/empty": Buffer.alloc(0),
  "store/even": randomBytes(512),
};

function backupOf(head = HEAD) {
  const entries = Readable.from(Object.entries(FILES).map(([name, bytes]) => entryOf(name, bytes)));
  return collect(writeBackup(head, entries, async () => END));
}

async function read(bytes, pieceBytes = 4096) {
  const pieces = Array.from({ length: Math.ceil(bytes.length / pieceBytes) }, (_, index) =>
    bytes.subarray(index * pieceBytes, (index + 1) * pieceBytes),
  );
  const reader = new BackupReader(Readable.from(pieces), "it");
  const [head, files] = [await reader.head(), {}];
  for await (const { name, content } of reader.entries()) files[name] = await collect(content);
  return { head, files, end: await reader.finish() };
}

const backup = await backupOf();

test.each([7, 512, 100_000])("a backup is read back in pieces of %i bytes", async (pieceBytes) => {
  expect(await read(backup, pieceBytes)).toEqual({ head: HEAD, files: FILES, end: END });
});

test("it is a tar file", () => {
  const names = [];
  new Parser({ strict: true, onReadEntry: (entry) => names.push(entry.resume() ?? entry.path) }).end(backup);
  expect(names).toEqual(["creel-backup.json", ...Object.keys(FILES), "end.json"]);
});

test("wherever it is cut, that is said", async () => {
  for (let length = backup.length - 1; length > 20; length -= 73)
    await expect(read(backup.subarray(0, length))).rejects.toThrow(`it is cut short: it ends after ${length} bytes`);
});

test("no changed byte goes unnoticed", async () => {
  for (let at = backup.indexOf('"sha256"'); at >= 0; at -= 41) {
    const changed = Buffer.from(backup);
    changed[at] ^= 1;
    await expect(read(changed), `byte ${at}`).rejects.toThrow(/^it is (damaged|not a Creel backup)/);
  }
});

test.each([
  [Buffer.alloc(0), "It is empty"],
  [Buffer.from("PGDMP\x01\x0e"), "pg_restore"],
  [gzipSync(backup), "gunzip"],
  [backup.subarray(1024), "not a Creel backup"],
  [randomBytes(5000).fill(0xff, 0, 200), "not a Creel backup"],
  [await backupOf({ ...HEAD, backupFormat: 2, tables: "in another form" }), "newer Creel"],
])("a foreign file is named as one (%#)", (bytes, cause) => expect(read(bytes)).rejects.toThrow(cause));
