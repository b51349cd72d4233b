import { randomUUID } from "node:crypto";
import { STATUS_CODES } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { crc32, createGzip, gzipSync } from "node:zlib";
import type { ArchivedRequest } from "../../model/archived-request.ts";
import { isCredentialInResponse } from "../../model/credentials.ts";
import type { Coding } from "../../util/codings.ts";
import { HTTP_TOKEN } from "../../util/text/http-token.ts";
import { DamagedError } from "./store.ts";
import { BLANK_LINE, type RecordReference, WIRE_HEADERS } from "./warc-record.ts";

// On 14 KB pages, level 1 takes 57% of the CPU of zlib's default and gives 11% more bytes.
const GZIP = { level: 1 };
/** With no time and no system named. */
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const MAX_BLOCK_BYTES = 0xffff;
const STREAM_CHUNK_BYTES = 64 * 1024;

/** How a body is stored that is kept compressed, as it came. */
export interface Coded {
  coding: Coding;
  /** Hex, of the compressed bytes, which are what WARC calls the payload. */
  sha256: string;
}

export interface CapturedHead {
  url: string;
  fetchedAt: Date;
  status: number;
  headers: Record<string, string>;
  /** Hex, of the body after content decoding. */
  sha256: string;
  coded?: Coded | null | undefined;
  request?: ArchivedRequest | null | undefined;
}

/** How a body is stored. */
export interface Original {
  coded?: Coded | null | undefined;
  /** The record that holds it. Missing only where that is damaged. */
  record?: RecordReference | null | undefined;
}

/** For a new record of this capture. */
export function newReference({ url, fetchedAt }: CapturedHead): RecordReference {
  return { id: randomUUID(), url: targetUri(url), date: fetchedAt.toISOString() };
}

export function isRecordOf(
  record: RecordReference | null | undefined,
  head: Pick<CapturedHead, "url" | "fetchedAt">,
): boolean {
  return record?.url === targetUri(head.url) && Date.parse(record.date) === head.fetchedAt.getTime();
}

/** All of a `response` record that comes before its body. */
export function responseStart(capture: CapturedHead, bodyBytes: number, own: RecordReference): Buffer {
  const head = httpHead(capture, bodyBytes);
  const header = warcHeader("response", own, captureFields(capture, own), Buffer.byteLength(head) + bodyBytes);
  return Buffer.from(header + head);
}

/** A whole record, for a response whose body is stored already, as `original`. `bodyBytes` is its decoded size. */
export function revisitRecord(
  capture: CapturedHead,
  bodyBytes: number,
  own: RecordReference,
  original: Original,
): Buffer {
  const { coded, record } = original;
  const refersTo = record
    ? field("WARC-Refers-To", `<urn:uuid:${record.id}>`) +
      field("WARC-Refers-To-Target-URI", record.url) +
      field("WARC-Refers-To-Date", record.date)
    : "";
  const fields =
    captureFields({ ...capture, coded }, own) +
    field("WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest") +
    refersTo +
    field("WARC-Truncated", "length");
  return textRecord("revisit", own, fields, httpHead({ ...capture, coded }, coded ? undefined : bodyBytes));
}

/** A whole record, for the request that the record `response` answers. A body is left out, as it may hold a password. */
export function requestRecord({ method, headers }: ArchivedRequest, response: RecordReference): Buffer {
  const [, host = "", path = ""] = /^\w+:\/\/([^/?#]*)([^#]*)/.exec(response.url) ?? [];
  let head = `${method} ${path || "/"} HTTP/1.1\r\nhost: ${host}\r\n`;
  for (const [name, value] of Object.entries(headers)) head += field(name, value);
  const fields =
    `WARC-Target-URI: ${response.url}\r\nWARC-Concurrent-To: <urn:uuid:${response.id}>\r\n` +
    (method === "GET" || method === "HEAD" ? "" : field("WARC-Truncated", "unspecified")) +
    "Content-Type: application/http; msgtype=request\r\n";
  return textRecord("request", { id: randomUUID(), date: response.date }, fields, `${head}\r\n`);
}

/** A whole record that describes the file which it opens. */
export function infoRecord(facts: Record<string, string>): Buffer {
  const block = Object.entries(facts).map(([name, value]) => field(name, value));
  const stamp = { id: randomUUID(), date: new Date().toISOString() };
  return textRecord("warcinfo", stamp, field("Content-Type", "application/warc-fields"), block.join(""));
}

/** A whole `response` record, in pieces. Throws if the body does not have the size that its header states. */
export async function* streamResponse(
  capture: CapturedHead,
  bodyBytes: number,
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  own: RecordReference,
): AsyncGenerator<Uint8Array> {
  let start: Buffer | undefined = responseStart(capture, bodyBytes, own);
  let seenBytes = 0;
  // The body is read before anything is yielded, so that its errors have a listener and an early end closes it.
  for await (const chunk of body) {
    if (start) yield start;
    start = undefined;
    seenBytes += chunk.length;
    yield chunk;
  }
  if (seenBytes !== bodyBytes) {
    throw new DamagedError(`The body of ${targetUri(capture.url)} has ${seenBytes} bytes instead of ${bodyBytes}`);
  }
  if (start) yield start;
  yield BLANK_LINE;
}

/** One gzip member, made on this thread. */
export function gzipRecord(record: Buffer): Buffer {
  return gzipSync(record, GZIP);
}

/**
 * One gzip member that does not compress, for a record whose body is compressed already or that is too short to gain much.
 * It is made of RFC 1951's stored blocks here, since setting zlib up would cost more than all else that the record does.
 */
export function wrapRecord(...pieces: Buffer[]): Buffer {
  const parts: Buffer[] = [GZIP_HEADER];
  let [checksum, size] = [0, 0];
  for (const piece of pieces) {
    for (let at = 0; at < piece.length; at += MAX_BLOCK_BYTES) {
      const block = piece.subarray(at, at + MAX_BLOCK_BYTES);
      parts.push(blockHeader(block.length, false), block);
      checksum = crc32(block, checksum);
      size += block.length;
    }
  }
  const trailer = Buffer.allocUnsafe(8);
  trailer.writeUInt32LE(size, trailer.writeUInt32LE(checksum));
  return Buffer.concat([...parts, blockHeader(0, true), trailer]);
}

function blockHeader(length: number, isLast: boolean): Buffer {
  const header = Buffer.allocUnsafe(5);
  header.writeUInt16LE(~length & 0xffff, header.writeUInt16LE(length, header.writeUInt8(Number(isLast))));
  return header;
}

/** One gzip member, made in the thread pool. */
export function gzipRecordStream(record: AsyncIterable<Uint8Array>): Readable {
  // An error destroys the returned stream, and so reaches its reader.
  return pipeline(record, createGzip({ ...GZIP, chunkSize: STREAM_CHUNK_BYTES }), () => {});
}

type Stamp = Omit<RecordReference, "url">;

function textRecord(type: string, stamp: Stamp, fields: string, block: string): Buffer {
  return Buffer.from(`${warcHeader(type, stamp, fields, Buffer.byteLength(block))}${block}\r\n\r\n`);
}

function warcHeader(type: string, { id, date }: Stamp, fields: string, blockBytes: number): string {
  return (
    `WARC/1.1\r\nWARC-Type: ${type}\r\nWARC-Record-ID: <urn:uuid:${id}>\r\n` +
    `WARC-Date: ${date}\r\n${fields}Content-Length: ${blockBytes}\r\n\r\n`
  );
}

function captureFields({ sha256, coded }: CapturedHead, { url }: RecordReference): string {
  return (
    `WARC-Target-URI: ${url}\r\n${field("WARC-Payload-Digest", `sha256:${coded?.sha256 ?? sha256}`)}` +
    "Content-Type: application/http; msgtype=response\r\n"
  );
}

/** Without credentials, white space or control characters. */
function targetUri(url: string): string {
  return url
    .replace(/^(\w+:\/\/)[^/?#]*@/, "$1")
    .replace(/[^!-~]+/g, (text) => encodeURIComponent(text.toWellFormed()));
}

function isArchived(name: string): boolean {
  const lower = name.toLowerCase();
  return HTTP_TOKEN.test(name) && !WIRE_HEADERS.includes(lower) && !isCredentialInResponse(lower);
}

/** Those of a response's headers that its record would have. */
export function archivedHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => isArchived(name)));
}

function httpHead({ status, headers, coded }: CapturedHead, bodyBytes: number | undefined): string {
  let head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "Unknown"}\r\n`;
  for (const [name, value] of Object.entries(headers)) if (isArchived(name)) head += field(name, value);
  if (coded) head += `content-encoding: ${coded.coding}\r\n`;
  if (bodyBytes !== undefined) head += `content-length: ${bodyBytes}\r\n`;
  return `${head}\r\n`;
}

function field(name: string, value: string): string {
  return `${name}: ${value.replace(/[^\t -~\x80-\uffff]/g, " ")}\r\n`;
}
