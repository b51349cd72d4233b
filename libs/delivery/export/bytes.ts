import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { printable } from "../../util/printable.ts";

export type Pieces = AsyncIterable<string | Uint8Array>;

const CHUNK_LENGTH = 64 * 1024;

/** Encodes text as UTF-8, many small pieces at a time. */
export async function* toBytes(pieces: Pieces): AsyncGenerator<Buffer> {
  let text = "";
  for await (const piece of pieces) {
    const isText = typeof piece === "string";
    if (isText) text += piece;
    if (isText && text.length < CHUNK_LENGTH) continue;
    if (text) yield Buffer.from(text);
    text = "";
    if (!isText) yield Buffer.from(piece.buffer, piece.byteOffset, piece.length);
  }
  if (text) yield Buffer.from(text);
}

export async function* gzipped(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* pipeline(bytes, createGzip({ chunkSize: CHUNK_LENGTH }), () => {});
}

/** Spells out the control characters that a terminal would obey. */
export async function* forTerminal(pieces: Pieces): AsyncGenerator<string> {
  for await (const piece of pieces) yield printable(String(piece));
}
