/** A tar file of plain files with short names, written and read as a stream. */
import { Header } from "tar/header";

export const BLOCK_BYTES = 512;
export const TRAILER = Buffer.alloc(2 * BLOCK_BYTES);

export interface Entry {
  name: string;
  size: number;
  content: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export function paddingOf(size: number): number {
  return -size & (BLOCK_BYTES - 1);
}

export function entryOf(name: string, bytes: Uint8Array): Entry {
  return { name, size: bytes.length, content: [bytes] };
}

export async function* tarEntry({ name, size, content }: Entry, mtime: Date): AsyncGenerator<Uint8Array> {
  const block = Buffer.alloc(BLOCK_BYTES);
  new Header({ path: name, size, mtime, mode: 0o600, type: "File" }).encode(block);
  yield block;
  yield* content;
  if (paddingOf(size) > 0) yield Buffer.alloc(paddingOf(size));
}

/** Undefined where the block is no file's header. */
export function parseHeader(block: Buffer): Omit<Entry, "content"> | undefined {
  try {
    const { cksumValid, path, size } = new Header(block);
    return cksumValid && path && size !== undefined ? { name: path, size } : undefined;
  } catch {
    return undefined;
  }
}
