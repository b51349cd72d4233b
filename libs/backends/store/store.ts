import type { Readable } from "node:stream";

export interface ByteRange {
  offset: number;
  length: number;
}

export interface StoredObject {
  name: string;
  size: number;
  modifiedAt: Date;
}

/** The object is not there, or is not what the ledger says it is. Unlike a ServiceError, trying again cannot help. */
export class DamagedError extends Error {
  override name = "DamagedError";
}

/** Named, immutable objects. A fault of the disk or the service is a ServiceError. */
export interface Store {
  /** Resolves once the whole object is durable. A reader never sees part of one. `content` may then be freed. */
  put(name: string, content: Uint8Array | Readable): Promise<void>;
  read(name: string, range: ByteRange): Promise<Buffer>;
  stream(name: string, range: ByteRange): Promise<Readable>;
  /** All of a small object, or undefined where there is none. */
  readText(name: string): Promise<string | undefined>;
  /** Undefined where there is no such object. */
  sizeOf(name: string): Promise<number | undefined>;
  list(): AsyncIterable<StoredObject>;
  /** Deleting what is not there succeeds. */
  delete(name: string): Promise<void>;
  /** Creates the bucket or folder if it is missing, and rejects unless the store can be used now. */
  check(): Promise<void>;
  close(): Promise<void>;
}

export type RangeReader = Pick<Store, "read" | "stream">;
