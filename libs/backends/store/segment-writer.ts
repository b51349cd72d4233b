import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { free } from "../../util/free.ts";
import type { Store } from "./store.ts";
import { BLANK_LINE, type RecordReference } from "./warc-record.ts";
import {
  type CapturedHead,
  gzipRecord,
  gzipRecordStream,
  newReference,
  type Original,
  requestRecord,
  responseStart,
  revisitRecord,
  streamResponse,
  wrapRecord,
} from "./warc-writer.ts";

// The thread pool nearly doubles the CPU that a small page costs, so only bodies that would block go there.
const MAX_INLINE_BODY_BYTES = 128 * 1024;
const MAX_BLOCKING_MS = 2;

export interface Capture extends CapturedHead {
  /** After content decoding, unless it is `coded`. */
  body: Buffer;
  /** Of the body after content decoding. */
  size: number;
}

export interface LargeCapture extends CapturedHead {
  size: number;
  open(): Readable;
}

/** The gzip member that holds a body's `response` record. */
export interface BodyLocation {
  segment: string;
  offset: number;
  length: number;
}

export interface PackedBody extends BodyLocation, Original {
  /** Hex, of the body after content decoding, as is its size. */
  sha256: string;
  size: number;
}

/** The bodies that the store has, by SHA-256, and how each is kept there. */
export type KnownBodies = ReadonlyMap<string, Original>;

export interface Segment {
  name: string;
  bytes: Buffer;
  /** The bodies that are stored here for the first time, by SHA-256. */
  bodies: Map<string, PackedBody>;
}

/** Packs captures into one WARC file, for the caller to put. A body that is known becomes a `revisit` record. */
export async function packSegment(captures: Capture[], known: KnownBodies = new Map()): Promise<Segment> {
  const name = newSegmentName();
  const bodies = new Map<string, PackedBody>();
  const members: Buffer[] = [];
  let offset = 0;
  let blockingSince = performance.now();
  for (const capture of captures) {
    if (performance.now() - blockingSince > MAX_BLOCKING_MS) {
      await nextTurn();
      blockingSince = performance.now();
    }
    const { sha256, size, coded } = capture;
    const first = bodies.get(sha256) ?? known.get(sha256);
    const record = newReference(capture);
    const member = first
      ? gzipRecord(revisitRecord(capture, size, record, first))
      : await packResponse(capture, record);
    if (!first) bodies.set(sha256, { sha256, size, coded, record, segment: name, offset, length: member.length });
    for (const written of [member, ...requestMember(capture, record)]) {
      members.push(written);
      offset += written.length;
    }
  }
  const bytes = Buffer.concat(members);
  free(members);
  return { name, bytes, bodies };
}

/** Streams one download into the store, as a segment of its own. */
export async function putLargeCapture(store: Store, capture: LargeCapture): Promise<BodyLocation & Original> {
  const record = newReference(capture);
  const location = { segment: newSegmentName(), offset: 0, length: 0, record };
  async function* member() {
    for await (const chunk of gzipRecordStream(streamResponse(capture, capture.size, capture.open(), record))) {
      location.length += chunk.length;
      yield chunk;
    }
    yield* requestMember(capture, record);
  }
  await store.put(location.segment, Readable.from(member()));
  return location;
}

/** The gzip member for a capture's request, where it had one. */
export function requestMember({ request }: CapturedHead, response: RecordReference): Buffer[] {
  return request ? [wrapRecord(requestRecord(request, response))] : [];
}

async function packResponse(capture: Capture, own: RecordReference): Promise<Buffer> {
  const { body, coded } = capture;
  if (!coded && body.length > MAX_INLINE_BODY_BYTES) {
    return Buffer.concat(await gzipRecordStream(streamResponse(capture, body.length, [body], own)).toArray());
  }
  const pieces = [responseStart(capture, body.length, own), body, BLANK_LINE];
  return coded ? wrapRecord(...pieces) : gzipRecord(Buffer.concat(pieces));
}

/** Such as `2026-12-31/04/20261231044136123-9f2c41d07be35a68.warc.gz`, in UTC. */
export function newSegmentName(): string {
  const now = new Date().toISOString();
  return `${now.slice(0, 10)}/${now.slice(11, 13)}/${now.replace(/\D/g, "")}-${randomUUID().replaceAll("-", "").slice(-16)}.warc.gz`;
}
