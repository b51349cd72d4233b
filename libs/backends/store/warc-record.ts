// Reads WARC records. Handler threads load this file, so its imports stay light.
import { constants, gunzipSync } from "node:zlib";
import { messageOf } from "../../util/errors.ts";
import { DamagedError } from "./store.ts";

/** Ends a record's header, the HTTP head in its block, and the record itself. */
export const BLANK_LINE = Buffer.from("\r\n\r\n");

const MAX_CHUNK_BYTES = 64 * 1024 * 1024;

/** The body in one gzip member that holds a `response` record. */
export function unpackBody(member: Uint8Array): Buffer {
  const record = inflate(member);
  const body = locateBody(record);
  if (!body) throw corruptRecord("it has no HTTP head");
  checkRecordLength(body, record.length);
  return record.subarray(body.start, body.end);
}

export interface BodySpan {
  start: number;
  end: number;
}

/** Where the body lies in a record, given its first bytes; undefined while those do not hold both heads. */
export function locateBody(recordStart: Buffer): BodySpan | undefined {
  const headerEnd = recordStart.indexOf(BLANK_LINE);
  if (headerEnd < 0) return undefined;
  const header = recordStart.toString("latin1", 0, headerEnd);
  const blockLength = /\r\nContent-Length: (\d+)/.exec(header)?.[1];
  if (!blockLength || !header.startsWith("WARC/1.1\r\nWARC-Type: response\r\n")) {
    throw corruptRecord("it is not a WARC response record");
  }
  const blockStart = headerEnd + BLANK_LINE.length;
  const httpHeadEnd = recordStart.indexOf(BLANK_LINE, blockStart);
  if (httpHeadEnd < 0) return undefined;
  return { start: httpHeadEnd + BLANK_LINE.length, end: blockStart + Number(blockLength) };
}

export function headersIn(recordStart: Buffer, body: BodySpan): Record<string, string> {
  const head = recordStart.toString("utf8", recordStart.indexOf(BLANK_LINE) + BLANK_LINE.length, body.start);
  return Object.fromEntries(
    Array.from(head.matchAll(/\r\n([^:\r]+): ([^\r]*)/g), ([, name = "", value = ""]) => [name, value]),
  );
}

export function checkRecordLength(body: BodySpan, recordBytes: number): void {
  if (body.start > body.end || body.end + BLANK_LINE.length !== recordBytes) {
    throw corruptRecord("its length is not the one that it states");
  }
}

export function corruptRecord(reason: string): DamagedError {
  return new DamagedError(`The stored response is corrupt: ${reason}`);
}

function inflate(member: Uint8Array): Buffer {
  try {
    // A member ends with its inflated size. With room for one byte more, zlib fills one buffer and copies nothing.
    const size = Buffer.from(member.buffer, member.byteOffset, member.length).readUInt32LE(member.length - 4);
    return gunzipSync(member, { chunkSize: Math.max(constants.Z_MIN_CHUNK, Math.min(size + 1, MAX_CHUNK_BYTES)) });
  } catch (error) {
    throw corruptRecord(messageOf(error));
  }
}
