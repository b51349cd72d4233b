/** The WARC files among those that a user names. A WACZ file is a ZIP archive of some. */
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { openPromise } from "yauzl";
import { digest, sha256OfStream } from "../util/digest.ts";
import { codeOf, messageOf, UsageError } from "../util/errors.ts";
import { discard } from "./content.ts";
import { warcRecords } from "./warc-records.ts";

export interface WarcFile {
  name: string;
  size: number;
  open(): Promise<AsyncIterable<Buffer>>;
}

export interface ArchiveFiles {
  /** The same for the same bytes, whatever the files' names and order. */
  id: string;
  warcs: WarcFile[];
}

const WARC_ENTRY = /^(?!__MACOSX\/).*\.warc(\.gz)?$/i;

async function warcsInZip(path: string): Promise<WarcFile[]> {
  const zip = await openPromise(path, { autoClose: false });
  const warcs: WarcFile[] = [];
  let isNested = false;
  for await (const entry of zip.eachEntry()) {
    const { fileName, uncompressedSize: size } = entry;
    isNested ||= fileName.endsWith(".wacz");
    if (WARC_ENTRY.test(fileName))
      warcs.push({ name: `${path}:${fileName}`, size, open: () => zip.openReadStreamPromise(entry) });
  }
  if (warcs.length > 0) return warcs;
  throw new UsageError(
    isNested
      ? `${path} holds other WACZ files. Unzip it, and import those`
      : `${path} is a ZIP archive with no WARC file in it`,
  );
}

async function hasRecord(path: string): Promise<boolean> {
  const stream = createReadStream(path);
  for await (const record of warcRecords(stream)) {
    if ("damage" in record) continue;
    stream.destroy();
    await discard(record.block);
    return true;
  }
  return false;
}

async function warcsAt(path: string): Promise<WarcFile[]> {
  if (/^(https?|s3):\/\//i.test(path)) throw new UsageError(`${path} is a URL. Download it, and import the file`);
  const stats = await stat(path);
  if (!stats.isFile()) throw new UsageError(`${path} is not a plain file. Name the WARC or WACZ files themselves`);
  const [start] = await createReadStream(path, { end: 1 }).toArray();
  if (String(start) === "PK") return warcsInZip(path);
  if (!(await hasRecord(path)))
    throw new UsageError(`${path} has no whole WARC record. Creel reads WARC, plain or in gzip, and WACZ`);
  return [{ name: path, size: stats.size, open: async () => createReadStream(path) }];
}

/** Refuses at once what is no archive. A file that is named twice is read once. */
export async function openArchive(paths: string[]): Promise<ArchiveFiles> {
  const byHash = new Map<string, WarcFile[]>();
  for (const path of paths) {
    try {
      const warcs = await warcsAt(path);
      byHash.set(await sha256OfStream(createReadStream(path, { highWaterMark: 1024 * 1024 })), warcs);
    } catch (error) {
      if (error instanceof UsageError) throw error;
      throw new UsageError(
        codeOf(error) === "ENOENT" ? `There is no file ${path}` : `Cannot read ${path}: ${messageOf(error)}`,
      );
    }
  }
  return { id: digest(...[...byHash.keys()].sort()), warcs: [...byHash.values()].flat() };
}
