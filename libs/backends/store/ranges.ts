import { Readable } from "node:stream";
import { type ByteRange, DamagedError } from "./store.ts";

const STREAM_READ_BYTES = 4 * 1024 * 1024;

export function missingObject(name: string): DamagedError {
  return new DamagedError(`${name} is missing from the store`);
}

export function shortObject(name: string, { offset, length }: ByteRange): DamagedError {
  return new DamagedError(`${name} is cut short in the store: it should have at least ${offset + length} bytes`);
}

/**
 * Streams a range as a series of reads. Nothing is held open in between, so a slow consumer trips no time-out and
 * an abandoned stream leaks nothing. The first read is made at once, so that a missing object rejects here.
 */
export async function streamInReads(read: (part: ByteRange) => Promise<Buffer>, range: ByteRange): Promise<Readable> {
  const end = range.offset + range.length;
  const readFrom = (offset: number) => read({ offset, length: Math.min(STREAM_READ_BYTES, end - offset) });
  async function* startingWith(first: Buffer) {
    yield first;
    for (let offset = range.offset + first.length; offset < end; offset += STREAM_READ_BYTES) {
      yield await readFrom(offset);
    }
  }
  return Readable.from(startingWith(await readFrom(range.offset)), { objectMode: false });
}
