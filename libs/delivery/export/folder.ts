import type { Readable } from "node:stream";
import type { Staged } from "../../backends/store/staged.ts";

/** Where an export's files go: a directory, or a prefix on S3. */
export interface Folder {
  /** Rejects unless a file of this name can be written, and leaves no file behind. */
  check(name: string): Promise<void>;
  stage(name: string, content: AsyncIterable<Uint8Array>): Promise<Staged>;
  /** Undefined where there is no such file. */
  readText(name: string): Promise<string | undefined>;
  /** Replaces a small file in one step. */
  writeText(name: string, text: string): Promise<void>;
  /** Undefined where there is no such file. With a `suffix`, of the file that is named so after it, and lies beside it. */
  sizeOf(name: string, suffix?: string): Promise<number | undefined>;
  open(name: string): Promise<Readable>;
  /** Deleting what is not there succeeds. */
  delete(name: string): Promise<void>;
  close(): Promise<void>;
}
