import { createReadStream } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { digest, sha256OfStream } from "../../util/digest.ts";
import { unlessMissing } from "../../util/durable-files.ts";
import { validate } from "../../util/validate.ts";
import type { Delivery } from "./delivery.ts";
import { safeFileName } from "./file-names.ts";
import type { ExportInput } from "./format.ts";
import type { Tally } from "./manifest.ts";
import { verifiedBody } from "./verified-body.ts";
import { writeFault } from "./write-faults.ts";

const download = z.object({ url: z.string(), name: z.string().nullish(), sha256: z.string() });

/** Adds the body of each `file` record to a delivery into `directory`. */
export async function addDownloads(
  input: ExportInput,
  directory: string,
  delivery: Delivery,
  tally: Tally,
): Promise<void> {
  const earlier = await delivery.earlierFiles();
  const taken = new Set<string>();

  async function claim(name: string, sha256: string): Promise<boolean> {
    // Some file systems ignore case.
    const folded = name.toLowerCase().toUpperCase();
    if (taken.has(folded) || !(await isFreeOrHolds(join(directory, name), [sha256, earlier.get(name)]))) return false;
    taken.add(folded);
    return true;
  }

  async function* bodyOf(sha256: string) {
    yield* verifiedBody((await input.openBody(sha256)).body, sha256);
  }

  for await (const record of input.records) {
    if (record.kind !== "file") continue;
    const subject = `--format files writes downloads, and the file record ${JSON.stringify(record.id)} is not one`;
    const { url, name: crawled, sha256 } = validate(download, record.data, subject);
    let name = safeFileName(crawled ?? url);
    for (let attempt = 0; !(await claim(name, sha256)); attempt++) {
      name = safeFileName(crawled ?? url, `-${digest(String(attempt), record.id).slice(0, 8)}`);
    }
    tally.note(record);
    await delivery.add(name, tally.file({ name, url }, bodyOf(sha256)));
  }
}

/** Whether a write to `path` loses nothing: it is free, or is a file with one of these checksums. */
async function isFreeOrHolds(path: string, checksums: (string | undefined)[]): Promise<boolean> {
  try {
    const existing = await unlessMissing(lstat(path));
    if (!existing?.isFile()) return !existing;
    return checksums.includes(await sha256OfStream(createReadStream(path)));
  } catch (error) {
    throw writeFault(path, error);
  }
}
