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
    const files = [...this.#staged];
    const content = Readable.from([Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`)]);
    const ownFile = await this.#folder.stage(this.#manifestName, content);
    this.#staged.add(ownFile);
    const earlier = await this.#folder.readText(this.#manifestName);
    await this.#folder.delete(this.#manifestName);
    for (const [index, file] of files.entries()) {
      await this.#publish(file).catch(async (error) => {
        // The earlier export is still whole. The upload is ended first, so that it cannot complete behind its manifest.
        if (index === 0 && earlier !== undefined) {
          await file.abandon();
          await this.#folder.writeText(this.#manifestName, earlier).catch(() => {});
        }
        throw error;
      });
    }
    for (const name of staleNames) await this.#folder.delete(name);
    await this.#publish(ownFile);
    return manifest;
  }

  async #publish(staged: Staged): Promise<void> {
    await staged.commit();
    this.#staged.delete(staged);
  }

  /** Abandons whatever was not committed. */
  async [Symbol.asyncDispose](): Promise<void> {
    await pMap(this.#staged, (staged) => staged.abandon(), { concurrency: PARALLEL_ABANDONS });
    await this.#folder.close();
  }
}
