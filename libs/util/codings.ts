// The content codings in which a body is stored as it came. Every supported Node can decode them.
import type { Transform } from "node:stream";
import zlib from "node:zlib";

export type Coding = "gzip" | "br";

/** The most by which deflate can shrink anything. */
const MAX_GZIP_RATIO = 1032;
const MAX_CHUNK_BYTES = 64 * 1024 * 1024;
const STREAM_OPTIONS = { chunkSize: 64 * 1024 };

/** What zlib gives with the option `info`. */
interface Decoded {
  buffer: Buffer;
  engine: zlib.Zlib;
}

export function isCoding(name: string | undefined): name is Coding {
  return name === "gzip" || name === "br";
}

/** Decodes on this thread. Throws unless `bytes` are just a whole, sound stream, of at most `maxBytes` of content. */
export function decodeAtOnce(coding: Coding, bytes: Uint8Array, maxBytes?: number): Buffer {
  const chunkSize = coding === "gzip" ? roomForGzip(bytes, maxBytes) : STREAM_OPTIONS.chunkSize;
  const options = { info: true, chunkSize, maxOutputLength: maxBytes };
  const decode = coding === "gzip" ? zlib.gunzipSync : zlib.brotliDecompressSync;
  const { buffer, engine } = decode(bytes, options) as unknown as Decoded;
  if (engine.bytesWritten < bytes.length) throw new RangeError("other bytes follow the compressed ones");
  return buffer;
}

/** Decodes in the thread pool. */
export function createDecoder(coding: Coding): Transform {
  return coding === "gzip" ? zlib.createGunzip(STREAM_OPTIONS) : zlib.createBrotliDecompress(STREAM_OPTIONS);
}

/** A member ends with its content's size. With room for one byte more, zlib fills one buffer and copies nothing. */
function roomForGzip({ buffer, byteOffset, length }: Uint8Array, maxBytes = MAX_CHUNK_BYTES): number {
  const stated = length < 4 ? 0 : new DataView(buffer, byteOffset, length).getUint32(length - 4, true);
  // The last of several members says little of the whole, which is then at least as long as they are.
  return Math.max(zlib.constants.Z_MIN_CHUNK, length, Math.min(stated, length * MAX_GZIP_RATIO, maxBytes) + 1);
}
