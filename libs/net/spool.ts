import { createHash, randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { messageOf, ServiceError } from "../util/errors.ts";
import type { SpooledBody } from "./engine.ts";

const READ_BYTES = 256 * 1024;

/** Writes `chunks` to a file with no name. If they throw, the file is gone and their error is passed on. */
export async function spool(chunks: AsyncIterable<Buffer>): Promise<SpooledBody> {
  const path = join(tmpdir(), `creel-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600).catch(blameDisk);
  try {
    await unlink(path).catch(blameDisk);
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of chunks) {
      hash.update(chunk);
      size += chunk.length;
      await file.appendFile(chunk).catch(blameDisk);
    }
    return {
      size,
      sha256: hash.digest("hex"),
      open: () => Readable.from(readAll(file), { objectMode: false }),
      discard: () => file.close(),
    };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Unlike a file's own stream, this leaves the file open when its reader gives up half way. */
async function* readAll(file: FileHandle): AsyncGenerator<Buffer> {
  for (let position = 0; ; ) {
    const buffer = Buffer.allocUnsafe(READ_BYTES);
    const { bytesRead } = await file.read({ buffer, position }).catch(blameDisk);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

export function blameDisk(error: unknown): never {
  throw new ServiceError(
    `A temporary file cannot be written in ${tmpdir()}: ${messageOf(error)}. Make room there, or set TMPDIR to another folder.`,
  );
}
