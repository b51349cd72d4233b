import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import pMap from "p-map";
import { codeOf, messageOf } from "../../util/errors.ts";
import type { BodyLocation } from "./segment-writer.ts";
import { DamagedError, type RangeReader } from "./store.ts";
import { type BodySpan, checkRecordLength, corruptRecord, headersIn, locateBody } from "./warc-record.ts";

// Skipping fewer bytes than this costs more than reading them.
const MAX_GAP_BYTES = 64 * 1024;
const MAX_JOINED_BYTES = 16 * 1024 * 1024;
const PARALLEL_READS = 8;
const INFLATED_CHUNK_BYTES = 64 * 1024;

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
  let headers: Record<string, string> = {};
  const chunks = bodyIn(await store.stream(location.segment, location), (found) => {
    headers = found;
  });
  const first = await chunks.next();
  const body = Readable.from(chunks, { objectMode: false });
  if (first.value?.length) body.unshift(first.value);
  return { headers, body };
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

async function* bodyIn(member: Readable, onHead?: (headers: Record<string, string>) => void): AsyncGenerator<Buffer> {
  let body: BodySpan | undefined;
  let held = Buffer.alloc(0);
  let heldOffset = 0;
  for await (const chunk of inflate(member)) {
    held = body ? chunk : Buffer.concat([held, chunk]);
    body ??= locateBody(held);
    if (!body) continue;
    if (heldOffset === 0) onHead?.(headersIn(held, body));
    yield held.subarray(Math.max(0, body.start - heldOffset), Math.max(0, body.end - heldOffset));
    heldOffset += held.length;
  }
  if (!body) throw corruptRecord("it has no HTTP head");
  checkRecordLength(body, heldOffset);
}

async function* inflate(member: Readable): AsyncGenerator<Buffer<ArrayBuffer>> {
  try {
    yield* pipeline(member, createGunzip({ chunkSize: INFLATED_CHUNK_BYTES }), () => {});
  } catch (error) {
    throw codeOf(error)?.startsWith("Z_") ? corruptRecord(messageOf(error)) : error;
  }
}
