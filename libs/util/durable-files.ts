import { closeSync, fchmodSync, fsync, openSync, renameSync, writeFile, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { codeOf } from "./errors.ts";

const [sync, write] = [promisify(fsync), promisify(writeFile)];

/** Fewer bytes than this are copied to or from the system's cache sooner than a call would reach the thread pool. */
export const INLINE_BYTES = 64 * 1024;

/** Opens and closes on this thread, which is usually quicker than a trip through the thread pool. */
export function openFile(path: string, flags: string, mode?: number): { descriptor: number } & Disposable {
  const descriptor = openSync(path, flags, mode);
  return { descriptor, [Symbol.dispose]: () => closeSync(descriptor) };
}

/** Windows syncs only what is open for writing, which a directory cannot be. */
export const SYNCS_DIRECTORIES = process.platform !== "win32";

export async function syncFile(path: string): Promise<void> {
  using file = openFile(path, "r+");
  await sync(file.descriptor);
}

/** Makes the names in a directory survive a power cut. */
export async function syncDirectory(path: string): Promise<void> {
  if (!SYNCS_DIRECTORIES) return;
  using directory = openFile(path, "r");
  await sync(directory.descriptor);
}

/** Like `mkdir -p`, but what it creates survives a power cut. */
export async function makeDirectory(directory: string): Promise<void> {
  const deepest = resolve(directory);
  const highest = await mkdir(deepest, { recursive: true });
  if (highest === undefined) return;
  for (let created = deepest; created.length >= highest.length; created = dirname(created)) {
    await syncDirectory(dirname(created));
  }
}

/** Creates a file that must not exist yet, and syncs it. On failure the caller removes what there is of it. */
export async function writeNewFile(
  path: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
  mode?: number,
): Promise<void> {
  using file = openFile(path, "wx", mode);
  // The umask narrows the mode that `open` is given.
  if (mode !== undefined) fchmodSync(file.descriptor, mode);
  if (!(content instanceof Uint8Array)) for await (const chunk of content) await write(file.descriptor, chunk);
  else if (content.length < INLINE_BYTES) writeFileSync(file.descriptor, content);
  else await write(file.descriptor, content);
  await sync(file.descriptor);
}

export async function renameDurably(from: string, to: string): Promise<void> {
  renameSync(from, to);
  await syncDirectory(dirname(to));
}

/** Whether the operating system raised the error, rather than the code that produces a file's content. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}

export function isDiskFull(error: unknown): boolean {
  return codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
}

/** The outcome of a call on a path, or undefined where the path does not exist. */
export async function unlessMissing<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
