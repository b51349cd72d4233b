/** An export replaces a whole file, and a database may hold much that no export can bring back. */

import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { pipeline as pipe } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { blameDisk } from "../../net/spool.ts";
import { sha256OfStream } from "../../util/digest.ts";
import { codeOf, messageOf, UsageError } from "../../util/errors.ts";
import type { Folder } from "./folder.ts";

const SQLITE_HEADER = "SQLite format 3\0";
const GZIP_HEADER = "\x1f\x8b";

type Open = () => Promise<Readable>;

async function startOf(open: Open): Promise<string> {
  try {
    for await (const chunk of await open()) return chunk.toString("latin1", 0, SQLITE_HEADER.length);
  } catch (error) {
    if (!codeOf(error)?.startsWith("Z_")) throw error;
  }
  return "";
}

/** Reads a copy, since the file may be on S3, and SQLite writes beside a file that it opens. */
async function whyNotAnExport(open: Open): Promise<string | undefined> {
  const { foreignObjectIn } = await import("./formats/sqlite.ts");
  const folder = await mkdtemp(join(tmpdir(), "creel-")).catch(blameDisk);
  try {
    const copy = join(folder, "copy.sqlite");
    await pipe(await open(), createWriteStream(copy));
    const object = foreignObjectIn(copy);
    return object && `is a SQLite database whose ${object} Creel did not write`;
  } catch (error) {
    return `is a SQLite database that cannot be read (${messageOf(error)})`;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function whyKept(folder: Folder, name: string, exported: string | undefined): Promise<string | undefined> {
  const open = () => folder.open(name);
  if (!(await folder.sizeOf(name))) return undefined;
  const isGzipped = (await startOf(open)).startsWith(GZIP_HEADER);
  const content: Open = isGzipped ? async () => pipeline(await open(), createGunzip(), () => {}) : open;
  if ((await startOf(content)) !== SQLITE_HEADER) return undefined;
  if (await folder.sizeOf(name, "-wal")) return "is a SQLite database with changes that are still in its -wal file";
  return exported && exported === (await sha256OfStream(await open())) ? undefined : whyNotAnExport(content);
}

/** Rejects where the file is a SQLite database with more in it than an export. `exported` is the manifest's checksum. */
export async function refuseForeignDatabase(folder: Folder, name: string, exported: string | undefined): Promise<void> {
  const reason = await whyKept(folder, name, exported);
  if (reason) {
    throw new UsageError(
      `${name} ${reason}, and an export would destroy it. Move it, or choose another place with --out.`,
    );
  }
}
