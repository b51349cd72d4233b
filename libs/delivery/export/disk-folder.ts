import { randomBytes } from "node:crypto";
import { open, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import type { Staged } from "../../backends/store/staged.ts";
import { makeDirectory, renameDurably, unlessMissing, writeNewFile } from "../../util/durable-files.ts";
import { codeOf, UsageError } from "../../util/errors.ts";
import type { Folder } from "./folder.ts";
import { followLinks } from "./links.ts";
import { writeFault, writing } from "./write-faults.ts";

// A temporary file's name holds its writer's host and process, so that a later export can tell if it was abandoned.
const TEMPORARY_PREFIX = `.creel-${encodeURIComponent(hostname())}.`;
const TEMPORARY_REST = /^(\d+)\.[0-9a-f]+\.tmp$/;

export class DiskFolder implements Folder {
  readonly #swept = new Set<string>();

  constructor(readonly directory: string) {}

  check(name: string): Promise<void> {
    return this.#at(name, async (path) => {
      let directory = dirname((await findTarget(path)).path);
      while (!(await unlessMissing(stat(directory)))) directory = dirname(directory);
      const probe = temporaryIn(directory);
      await writeFile(probe, "", { flag: "wx" });
      await rm(probe);
    });
  }

  stage(name: string, content: AsyncIterable<Uint8Array>): Promise<Staged> {
    const path = join(this.directory, name);
    const write = async (bytes: AsyncIterable<Uint8Array>) => {
      const target = await findTarget(path);
      await this.#prepare(dirname(target.path));
      const temporary = temporaryIn(dirname(target.path));
      const abandon = () => rm(temporary, { force: true }).catch(() => {});
      try {
        await writeNewFile(temporary, bytes, target.mode);
      } catch (error) {
        await abandon();
        throw error;
      }
      return { commit: () => this.#at(name, () => renameDurably(temporary, target.path)), abandon };
    };
    return writing(content, write, (error) => {
      throw writeFault(path, error);
    });
  }

  readText(name: string): Promise<string | undefined> {
    return this.#at(name, (path) => unlessMissing(readFile(path, "utf8")));
  }

  async writeText(name: string, text: string): Promise<void> {
    await (await this.stage(name, Readable.from([Buffer.from(text)]))).commit();
  }

  sizeOf(name: string, suffix = ""): Promise<number | undefined> {
    return this.#at(name, async (path) => (await unlessMissing(stat((await followLinks(path)) + suffix)))?.size);
  }

  open(name: string): Promise<Readable> {
    return this.#at(name, async (path) => (await open(path)).createReadStream());
  }

  delete(name: string): Promise<void> {
    return this.#at(name, async (path) => rm(await followLinks(path), { force: true }));
  }

  async close(): Promise<void> {}

  async #at<T>(name: string, work: (path: string) => Promise<T>): Promise<T> {
    const path = join(this.directory, name);
    try {
      return await work(path);
    } catch (error) {
      throw writeFault(path, error);
    }
  }

  async #prepare(directory: string): Promise<void> {
    if (this.#swept.has(directory)) return;
    this.#swept.add(directory);
    await makeDirectory(directory);
    // Tidying is a courtesy: the folder may not be listable, or the leftovers may be another user's.
    for (const name of await readdir(directory).catch(() => [])) {
      if (isAbandoned(name)) await rm(join(directory, name)).catch(() => {});
    }
  }
}

/** The file that a write to `path` replaces, and the permissions that it must keep. */
async function findTarget(path: string): Promise<{ path: string; mode?: number }> {
  const target = await followLinks(path);
  const existing = await unlessMissing(stat(target));
  if (existing && !existing.isFile()) {
    throw new UsageError(`${path} is in the way, and is not a file. Move it, or choose another place with --out.`);
  }
  return { path: target, mode: existing && existing.mode & 0o777 };
}

function temporaryIn(directory: string): string {
  return join(directory, `${TEMPORARY_PREFIX}${process.pid}.${randomBytes(6).toString("hex")}.tmp`);
}

function isAbandoned(name: string): boolean {
  const pid = name.startsWith(TEMPORARY_PREFIX) && TEMPORARY_REST.exec(name.slice(TEMPORARY_PREFIX.length))?.[1];
  if (!pid) return false;
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
