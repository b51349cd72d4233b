import { createHash } from "node:crypto";
import { z } from "zod";
import type { License } from "../../handlers/source/types.ts";
import { canonicalJson } from "../../util/json.ts";
import { CREEL_VERSION } from "../../util/package.ts";
import type { Exportable } from "./fields.ts";

export const MANIFEST_SUFFIX = ".manifest.json";

export interface ManifestFile {
  /** In the manifest's own folder; `-` for a stream. */
  name: string;
  records: number;
  size: number;
  sha256: string;
  /** Where a download came from. */
  url?: string;
}

export interface Manifest {
  source: string;
  release: string | null;
  /** Where to go on reading the source's changes. */
  cursor?: string | undefined;
  /** Of an export of changes: the cursor that they follow. */
  after?: string | undefined;
  createdAt: string;
  creelVersion: string;
  format: string;
  gzip: boolean;
  records: number;
  /** Records by kind. */
  counts: Record<string, number>;
  licenses: License[];
  files: ManifestFile[];
}

type Heading = Pick<Manifest, "source" | "release" | "cursor" | "after" | "format" | "gzip">;

/** Notes what passes through an export. */
export class Tally {
  readonly #counts = new Map<string, number>();
  readonly #licenses = new Map<string, License>();
  readonly #files: ManifestFile[] = [];
  readonly #heading: Heading;
  #recordsInFile = 0;

  constructor(heading: Heading) {
    this.#heading = heading;
  }

  async *records<Row extends Exportable>(records: AsyncIterable<Row>): AsyncGenerator<Row> {
    for await (const record of records) {
      this.note(record);
      yield record;
    }
  }

  note({ kind, provenance }: Exportable): void {
    const license = provenance?.license;
    this.#counts.set(kind, (this.#counts.get(kind) ?? 0) + 1);
    if (license) this.#licenses.set(canonicalJson(license), license);
    this.#recordsInFile++;
  }

  /** The file is credited with the records that were noted since the last one ended. */
  async *file(file: Pick<ManifestFile, "name" | "url">, content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const hash = createHash("sha256");
    let size = 0;
    for await (const chunk of content) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
    this.#files.push({ ...file, records: this.#recordsInFile, size, sha256: hash.digest("hex") });
    this.#recordsInFile = 0;
  }

  manifest(): Manifest {
    return {
      ...this.#heading,
      createdAt: new Date().toISOString(),
      creelVersion: CREEL_VERSION,
      records: [...this.#counts.values()].reduce((sum, count) => sum + count, 0),
      counts: Object.fromEntries(this.#counts),
      licenses: [...this.#licenses.values()],
      files: this.#files,
    };
  }
}

const listing = z.object({ files: z.array(z.object({ name: z.string(), sha256: z.string() })) });

/** The checksums, by name, of the files that an earlier export wrote. Text that is no manifest lists none. */
export function filesListedIn(manifestText: string | undefined): Map<string, string> {
  try {
    return new Map(listing.parse(JSON.parse(manifestText ?? "")).files.map(({ name, sha256 }) => [name, sha256]));
  } catch {
    return new Map();
  }
}
