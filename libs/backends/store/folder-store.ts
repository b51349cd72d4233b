import { randomUUID } from "node:crypto";
import { read, readSync } from "node:fs";
import { access, constants, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import {
  INLINE_BYTES,
  isDiskFull,
  isSystemError,
  makeDirectory,
  openFile,
  renameDurably,
  unlessMissing,
  writeNewFile,
} from "../../util/durable-files.ts";
import { codeOf, messageOf, ServiceError } from "../../util/errors.ts";
import { missingObject, shortObject, streamInReads } from "./ranges.ts";
import type { ByteRange, Store, StoredObject } from "./store.ts";

const UNFINISHED = ".unfinished";

const readInto = promisify(read);

/** One file an object. One FolderStore owns the folder: it removes any unfinished file that it finds there. */
export class FolderStore implements Store {
  readonly #root: string;
  /** Shared, so that no put resolves while another is still syncing the folder that both are in. */
  #prepared: { directory: string; done: Promise<void> } | undefined;

  constructor(directory: string) {
    this.#root = resolve(directory);
  }

  async put(name: string, content: Uint8Array | Readable): Promise<void> {
    const path = this.#pathOf(name);
    const temporary = join(this.#root, UNFINISHED, randomUUID());
    // An early error stays in the stream, and is thrown when it is read.
    if (content instanceof Readable) content.on("error", () => {});
    try {
      await this.#prepare(dirname(path));
      await writeNewFile(temporary, content);
      await renameDurably(temporary, path);
    } catch (error) {
      if (content instanceof Readable) content.destroy();
      await rm(temporary, { force: true }).catch(() => {});
      throw this.#explain(error);
    }
  }

  async read(name: string, range: ByteRange): Promise<Buffer> {
    try {
      using file = openFile(this.#pathOf(name), "r");
      const bytes = await readRange(file.descriptor, range);
      if (bytes.length < range.length) throw shortObject(name, range);
      return bytes;
    } catch (error) {
      // Without the folder itself, as when a disk is not mounted, the object may well be sound.
      if (codeOf(error) === "ENOENT" && (await unlessMissing(stat(this.#root)))) throw missingObject(name);
      throw this.#explain(error);
    }
  }

  stream(name: string, range: ByteRange): Promise<Readable> {
    return streamInReads((part) => this.read(name, part), range);
  }

  async readText(name: string): Promise<string | undefined> {
    try {
      return await unlessMissing(readFile(this.#pathOf(name), "utf8"));
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async sizeOf(name: string): Promise<number | undefined> {
    try {
      return (await unlessMissing(stat(this.#pathOf(name))))?.size;
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async *list(): AsyncIterable<StoredObject> {
    try {
      yield* this.#listUnder("");
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async delete(name: string): Promise<void> {
    try {
      await rm(this.#pathOf(name), { force: true });
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async check(): Promise<void> {
    try {
      await this.#prepare(this.#root);
      await access(this.#root, constants.R_OK | constants.W_OK);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async close(): Promise<void> {}

  #prepare(directory: string): Promise<void> {
    const previous = this.#prepared;
    if (previous?.directory === directory) return previous.done;
    const unfinished = join(this.#root, UNFINISHED);
    const done = (previous?.done ?? rm(unfinished, { recursive: true, force: true }))
      .catch(() => {})
      .then(() => makeDirectory(unfinished))
      .then(() => makeDirectory(directory));
    this.#prepared = { directory, done };
    return done;
  }

  async *#listUnder(prefix: string): AsyncIterable<StoredObject> {
    for (const entry of await readdir(join(this.#root, prefix), { withFileTypes: true })) {
      const name = prefix + entry.name;
      if (entry.name.startsWith(".")) continue;
      if (entry.isDirectory()) {
        yield* this.#listUnder(`${name}/`);
        continue;
      }
      const stats = await unlessMissing(stat(join(this.#root, name)));
      if (stats) yield { name, size: stats.size, modifiedAt: stats.mtime };
    }
  }

  #pathOf(name: string): string {
    if (name.split(/[/\\]/).some((part) => part === "" || part.startsWith("."))) {
      throw new RangeError(`${JSON.stringify(name)} is not a name for a stored object`);
    }
    return join(this.#root, name);
  }

  #explain(error: unknown): unknown {
    if (!isSystemError(error)) return error;
    // The fault may lie in the folders, so the next put makes them again.
    if (this.#prepared) this.#prepared.directory = "";
    const message = isDiskFull(error)
      ? `The disk that holds ${this.#root} is full. Free some space, or set CREEL_DATA_DIR to a folder on another disk.`
      : `Cannot use the folder ${this.#root} (${messageOf(error)}). Mend it, or set CREEL_DATA_DIR to another.`;
    return new ServiceError(message, { cause: error });
  }
}

/** Shorter than the range where the file ends first. */
async function readRange(descriptor: number, { offset, length }: ByteRange): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  let filled = 0;
  while (filled < length) {
    const rest = [descriptor, bytes, filled, length - filled, offset + filled] as const;
    const bytesRead = length < INLINE_BYTES ? readSync(...rest) : (await readInto(...rest)).bytesRead;
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}
