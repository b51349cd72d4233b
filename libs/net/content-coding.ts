import { ByteReader } from "./byte-reader.ts";
import { type Decompressor, gunzip, inflate, unbrotli, unzstd } from "./decompress.ts";
import { FetchFault } from "./engine.ts";

const DECOMPRESSORS = new Map([
  ["gzip", gunzip],
  ["x-gzip", gunzip],
  ["deflate", inflate],
  ["br", unbrotli],
  ["zstd", unzstd],
]);

/** Each layer holds a window of up to 16 MiB. */
const MAX_LAYERS = 4;

export const ACCEPT_ENCODING = unzstd ? "gzip, deflate, br, zstd" : "gzip, deflate, br";

/** What undoes a content-encoding header, outermost first. Like browsers, it passes over names that are no coding. */
export function layersOf(contentEncoding: string | undefined): Decompressor[] {
  if (contentEncoding === undefined) return [];
  const names = contentEncoding.toLowerCase().split(/[\s,]+/);
  const codings = names.filter((name) => DECOMPRESSORS.has(name));
  if (codings.length > MAX_LAYERS) {
    throw new FetchFault("broken", `The body is compressed ${codings.length} times over; the limit is ${MAX_LAYERS}`);
  }
  return codings.reverse().map((name) => {
    const layer = DECOMPRESSORS.get(name);
    if (!layer) throw new FetchFault("broken", `The body is compressed with ${name}, which needs Node 22.15 or later`);
    return layer;
  });
}

/** The most that `maxBytes` of content can fairly take when compressed: noise grows a little. */
export function maxEncodedBytes(maxBytes: number): number {
  return maxBytes * 1.125 + 256 * 1024;
}

export function tooLarge(maxBytes: number): FetchFault {
  return new FetchFault("too-large", `The body is larger than the limit of ${maxBytes.toLocaleString("en")} bytes`);
}

/**
 * Decodes no faster than it is read, so the reader bounds the content. What is bounded here is each layer's input,
 * which might go on for ever and decode to nothing.
 */
export function decode(
  chunks: AsyncIterable<Buffer>,
  layers: readonly Decompressor[],
  maxBytes: number,
): AsyncIterable<Buffer> {
  return layers.reduce((encoded, layer) => peel(layer, upTo(maxEncodedBytes(maxBytes), encoded, maxBytes)), chunks);
}

/** Passes on `allowedBytes` of `chunks`, and then fails in the name of the limit `maxBytes`. */
export async function* upTo(
  allowedBytes: number,
  chunks: AsyncIterable<Buffer>,
  maxBytes = allowedBytes,
): AsyncGenerator<Buffer> {
  let leftBytes = allowedBytes;
  for await (const chunk of chunks) {
    yield chunk.subarray(0, leftBytes);
    leftBytes -= chunk.length;
    if (leftBytes < 0) throw tooLarge(maxBytes);
  }
}

async function* peel(layer: Decompressor, encoded: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const input = new ByteReader(encoded);
  if ((await input.peek(1)).length === 0) return;
  yield* layer(input);
  // Stray bytes at the end are harmless, but only the end shows that the body was whole.
  await input.skipRest();
}
