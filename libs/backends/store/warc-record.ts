// Reads WARC records. Handler threads load this file, so its imports stay light.
import { constants, gunzipSync } from "node:zlib";
import { type Coding, decodeAtOnce, isCoding } from "../../util/codings.ts";
import { messageOf } from "../../util/errors.ts";
import { DamagedError } from "./store.ts";

/** Ends a record's header, the HTTP head in its block, and the record itself. */
export const BLANK_LINE = Buffer.from("\r\n\r\n");

/** These describe a body as it was sent. The writer states its own, for the body as it is stored. */
export const WIRE_HEADERS = ["content-encoding", "transfer-encoding", "content-length"];

const CONTENT_ENCODING = /\r\ncontent-encoding: (\w+)\r\n/;

/** The decoded body in one gzip member that holds a `response` record. */
export function unpackBody(member: Uint8Array): Buffer {
  const record = decode("gzip", member);
  const body = locateBody(record);
  if (!body) throw corruptRecord("it has no HTTP head");
  checkRecordLength(body, record.length);
  const payload = record.subarray(body.start, body.end);
  return body.coding ? decode(body.coding, payload) : payload;
}

/** What one record says to point at another. */
export interface RecordReference {
  /** A UUID. */
  id: string;
  url: string;
  date: string;
}

/** Of the record in a gzip member, given its first bytes. Undefined where they are damaged. */
export function referenceIn(memberStart: Buffer): RecordReference | undefined {
  let start: Buffer;
  try {
    start = gunzipSync(memberStart, { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return undefined;
  }
  const header = start.toString("latin1", 0, start.indexOf(BLANK_LINE) + 2);
  const [id, url, date] = [
    /\nWARC-Record-ID: <urn:uuid:(.+)>\r/,
    /\nWARC-Target-URI: (.+)\r/,
    /\nWARC-Date: (.+)\r/,
  ].map((pattern) => pattern.exec(header)?.[1]);
  return id && url && date ? { id, url, date } : undefined;
}

export interface BodySpan {
  start: number;
  end: number;
  /** Set where the body is stored compressed, as it came. */
  coding: Coding | undefined;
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
  const start = httpHeadEnd + BLANK_LINE.length;
  const coding = CONTENT_ENCODING.exec(recordStart.toString("latin1", blockStart, start))?.[1];
  return { start, end: blockStart + Number(blockLength), coding: isCoding(coding) ? coding : undefined };
}

/** Without those that would be false of the decoded body. */
export function headersIn(recordStart: Buffer, body: BodySpan): Record<string, string> {
  const head = recordStart.toString("utf8", recordStart.indexOf(BLANK_LINE) + BLANK_LINE.length, body.start);
  const fields = Array.from(
    head.matchAll(/\r\n([^:\r]+): ([^\r]*)/g),
    ([, name = "", value = ""]) => [name, value] as const,
  );
  return Object.fromEntries(body.coding ? fields.filter(([name]) => !WIRE_HEADERS.includes(name)) : fields);
}

export function checkRecordLength(body: BodySpan, recordBytes: number): void {
  if (body.start > body.end || body.end + BLANK_LINE.length !== recordBytes) {
    throw corruptRecord("its length is not the one that it states");
  }
}

export function corruptRecord(reason: string): DamagedError {
  return new DamagedError(`The stored response is corrupt: ${reason}`);
}

function decode(coding: Coding, bytes: Uint8Array): Buffer {
  try {
    return decodeAtOnce(coding, bytes);
  } catch (error) {
    throw corruptRecord(messageOf(error));
  }
}
