import { type FileHandle, open, rm, stat } from "node:fs/promises";
import { beginsAsBackup } from "../../libs/control/backup/backup-file.ts";
import { BLOCK_BYTES } from "../../libs/control/backup/tar.ts";
import { writeFault } from "../../libs/delivery/export/write-faults.ts";
import { tryLock } from "../../libs/runtime/data-directory.ts";
import { renameDurably, unlessMissing } from "../../libs/util/durable-files.ts";
import { ConflictError, CreelError, messageOf, UsageError } from "../../libs/util/errors.ts";

/** Where a backup is written. Unless `keep` was called, disposing of it leaves things as they were. */
export interface Destination extends AsyncDisposable {
  write(bytes: Uint8Array): Promise<void>;
  keep(): Promise<void>;
}

function standardOutput(): Destination {
  if (process.stdout.isTTY) throw new UsageError("A backup is not text. Name a file, or send the output into a pipe");
  const cannotWrite = (error: unknown) =>
    new CreelError(`Cannot write the backup to standard output (${messageOf(error)})`);
  return {
    write: (bytes) =>
      new Promise((resolve, reject) =>
        process.stdout.write(bytes, (error) => (error ? reject(cannotWrite(error)) : resolve())),
      ),
    keep: async () => {},
    [Symbol.asyncDispose]: async () => {},
  };
}

async function requireReplaceable(path: string): Promise<void> {
  const existing = await unlessMissing(stat(path));
  if (!existing) return;
  if (existing.isFile()) {
    const file = await open(path);
    const { buffer } = await file.read(Buffer.alloc(BLOCK_BYTES)).finally(() => file.close());
    if (existing.size === 0 || beginsAsBackup(buffer)) return;
  }
  throw new UsageError(`${path} exists, and is not a backup. Name another file`);
}

/** The draft has a fixed name, so that the next backup clears away what a killed one left. */
async function openDraft(path: string, draft: string): Promise<FileHandle> {
  await requireReplaceable(path);
  // It holds cookies and login tokens.
  const file = await open(draft, "a", 0o600);
  if (tryLock(file.fd)) return file.truncate().then(() => file);
  await file.close();
  throw new ConflictError(`Another backup is being written to ${path}`);
}

export async function openDestination(path: string): Promise<Destination> {
  if (path === "-") return standardOutput();
  const draft = `${path}.partial`;
  const explained = <Result>(work: Promise<Result>) =>
    work.catch((error) => Promise.reject(writeFault(path, error, "another file")));
  const file = await explained(openDraft(path, draft));
  let isKept = false;
  return {
    write: (bytes) => explained(file.appendFile(bytes)),
    async keep() {
      await explained(file.sync().then(() => renameDurably(draft, path)));
      isKept = true;
    },
    async [Symbol.asyncDispose]() {
      if (!isKept) await rm(draft, { force: true });
      await file.close();
    },
  };
}
