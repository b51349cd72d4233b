import { Readable } from "node:stream";
import pMap from "p-map";
import type { Staged } from "../../backends/store/staged.ts";
import type { Folder } from "./folder.ts";
import { filesListedIn, type Manifest } from "./manifest.ts";

const PARALLEL_ABANDONS = 32;

/** The files of one export. None is seen until all are written, and a manifest is never beside another's files. */
export class Delivery implements AsyncDisposable {
  readonly #folder: Folder;
  readonly #manifestName: string;
  readonly #staged = new Set<Staged>();

  constructor(folder: Folder, manifestName: string) {
    this.#folder = folder;
    this.#manifestName = manifestName;
  }

  /** The checksums, by name, of the files in the manifest that this one will replace. */
  async earlierFiles(): Promise<Map<string, string>> {
    return filesListedIn(await this.#folder.readText(this.#manifestName));
  }

  async add(name: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    this.#staged.add(await this.#folder.stage(name, content));
  }

  async commit(manifest: Manifest, staleNames: string[]): Promise<Manifest> {
    await this.add(this.#manifestName, Readable.from([Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`)]));
    for (const name of [this.#manifestName, ...staleNames]) await this.#folder.delete(name);
    for (const staged of this.#staged) {
      await staged.commit();
      this.#staged.delete(staged);
    }
    return manifest;
  }

  /** Abandons whatever was not committed. */
  async [Symbol.asyncDispose](): Promise<void> {
    await pMap(this.#staged, (staged) => staged.abandon(), { concurrency: PARALLEL_ABANDONS });
    await this.#folder.close();
  }
}
