/** Office files are ZIP archives of XML parts. Only those are unpacked, and only up to a limit. */
import { buffer } from "node:stream/consumers";
import { type Entry, fromBufferPromise } from "yauzl";
import { messageOf } from "../../../util/errors.ts";
import { pastLimit, Unreadable } from "../document.ts";

export type Parts = Map<string, Buffer>;

const MAX_UNPACKED_MIB = 100;
const MAX_ENTRIES = 20_000;
/** Pictures, films and fonts hold no text, and pivot caches only repeat the sheets. */
const HAS_TEXT = /^mimetype$|^xl\/.*\.bin$|^(?!xl\/pivotCache\/|xl\/calcChain).*\.(?:xml|rels|x?html?|opf|ncx)$/i;

export async function partsOf(bytes: Buffer): Promise<Parts> {
  try {
    const archive = await fromBufferPromise(bytes);
    if (archive.entryCount > MAX_ENTRIES) throw pastLimit(`is an archive of ${archive.entryCount} files`, MAX_ENTRIES);
    const entries: Entry[] = [];
    for await (const entry of archive.eachEntry()) if (HAS_TEXT.test(entry.fileName)) entries.push(entry);
    // A part that is larger than it says fails as soon as it passes that size.
    const mib = entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0) / 2 ** 20;
    if (mib > MAX_UNPACKED_MIB) throw pastLimit(`unpacks to ${Math.ceil(mib)} MiB`, MAX_UNPACKED_MIB, " MiB");
    const parts: Parts = new Map();
    for (const entry of entries) parts.set(entry.fileName, await buffer(await archive.openReadStreamPromise(entry)));
    return parts;
  } catch (error) {
    throw error instanceof Unreadable
      ? error
      : new Unreadable(`is a damaged ZIP archive or Office file (${messageOf(error)})`);
  }
}
