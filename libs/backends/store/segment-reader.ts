import { pipeline, Readable } from "node:stream";
import pMap from "p-map";
import { type Coding, createDecoder } from "../../util/codings.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import type { BodyLocation } from "./segment-writer.ts";
import { DamagedError, type RangeReader } from "./store.ts";
import { type BodySpan, checkRecordLength, corruptRecord, headersIn, locateBody } from "./warc-record.ts";

// Skipping fewer bytes than this costs more than reading them.
const MAX_GAP_BYTES = 64 * 1024;
const MAX_JOINED_BYTES = 16 * 1024 * 1024;
const PARALLEL_READS = 8;

interface Wanted extends BodyLocation {
  /** Its place in the answer. */
  index: number;
}

interface Read extends BodyLocation {
  wanted: Wanted[];
}

/**
 * The gzip members at these locations, in the same order, for `unpackBody`. Neighbours are views of one buffer.
 * Rejects with a ServiceError where the store cannot be used.
 */
export async function readMembers(store: RangeReader, locations: BodyLocation[]): Promise<(Buffer | DamagedError)[]> {
  const members = new Array<Buffer | DamagedError>(locations.length);
  async function perform({ segment, offset, length, wanted }: Read): Promise<void> {
    try {
      const bytes = await store.read(segment, { offset, length });
      for (const member of wanted) {
        const start = member.offset - offset;
        members[member.index] = bytes.subarray(start, start + member.length);
      }
    } catch (error) {
      if (!(error instanceof DamagedError)) throw error;
      // A segment that was cut short may still hold some of them.
      for (const member of wanted) {
        if (wanted.length > 1) await perform(readOf(member));
        else members[member.index] = error;
      }
    }
  }
  await pMap(planReads(locations), perform, { concurrency: PARALLEL_READS });
  return members;
}

/** The body alone, decompressed. Damage that lies further in makes the stream fail, with a DamagedError. */
export async function streamBody(store: RangeReader, location: BodyLocation): Promise<Readable> {
  return Readable.from(bodyIn(await store.stream(location.segment, location)), { objectMode: false });
}

/** As `streamBody`, with the headers of the response that the body was first stored for. */
export async function openBody(
  store: RangeReader,
  location: BodyLocation,
): Promise<{ headers: Record<string, string>; body: Readable }> {
  const { headers, chunks } = await openRecord(await store.stream(location.segment, location));
  return { headers, body: Readable.from(chunks, { objectMode: false }) };
}

function planReads(locations: BodyLocation[]): Read[] {
  const sorted = locations
    .map(({ segment, offset, length }, index) => ({ segment, offset, length, index }))
    .sort((a, b) => (a.segment === b.segment ? a.offset - b.offset : a.segment < b.segment ? -1 : 1));
  const reads: Read[] = [];
  for (const member of sorted) {
    const last = reads.at(-1);
    if (last && canJoin(last, member)) {
      last.length = Math.max(last.length, member.offset + member.length - last.offset);
      last.wanted.push(member);
    } else {
      reads.push(readOf(member));
    }
  }
  return reads;
}

function readOf(member: Wanted): Read {
  return { wanted: [member], ...member };
}

function canJoin(read: Read, member: Wanted): boolean {
  return (
    read.segment === member.segment &&
    member.offset - (read.offset + read.length) <= MAX_GAP_BYTES &&
    member.offset + member.length - read.offset <= MAX_JOINED_BYTES
  );
}

async function* bodyIn(member: Readable): AsyncGenerator<Buffer> {
  yield* (await openRecord(member)).chunks;
}

/** Reads as far as the body. */
async function openRecord(
  member: Readable,
): Promise<{ headers: Record<string, string>; chunks: AsyncIterable<Buffer> }> {
  const rest = decoded("gzip", member);
  let start = Buffer.alloc(0);
  let body: BodySpan | undefined;
  while (!body) {
    const { done, value } = await rest.next();
    if (done) throw corruptRecord("it has no HTTP head");
    start = Buffer.concat([start, value]);
    body = locateBody(start);
  }
  const payload = payloadIn(body, start, rest);
  return { headers: headersIn(start, body), chunks: body.coding ? decoded(body.coding, payload) : payload };
}

async function* payloadIn(body: BodySpan, start: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield start.subarray(body.start, body.end);
  let offset = start.length;
  for await (const chunk of rest) {
    yield chunk.subarray(0, Math.max(0, body.end - offset));
    offset += chunk.length;
  }
  checkRecordLength(body, offset);
}

async function* decoded(coding: Coding, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* pipeline(chunks, createDecoder(coding), () => {});
  } catch (error) {
    // zlib's codes, and Brotli's.
    throw /^(?:Z_|ERR__ERROR_)/.test(codeOf(error) ?? "") ? corruptRecord(messageOf(error)) : error;
  }
}
