/**
 * Copies what is still needed of some segments into new ones. As with a fetcher, a segment is in the store before the
 * ledger points at it, so a kill leaves at most an orphan. The old segments are then unused, and go as any other does.
 */
import { readMembers } from "../../backends/store/segment-reader.ts";
import { newSegmentName, requestMember } from "../../backends/store/segment-writer.ts";
import { DamagedError } from "../../backends/store/store.ts";
import { gzipRecord, isRecordOf, newReference, revisitRecord } from "../../backends/store/warc-writer.ts";
import { markBodiesLost } from "../../ledger/responses/bodies.ts";
import {
  type LiveRecord,
  type LiveResponse,
  type Move,
  moveRecords,
  streamLiveRecords,
} from "../../ledger/retention/compaction.ts";
import type { Backends } from "../../pipeline/backends.ts";
import { followingMoves } from "../../pipeline/moved-bodies.ts";
import { originalRecords } from "../../pipeline/original-records.ts";

const RECORDS_A_SEGMENT = 500;
const BYTES_A_SEGMENT = 16 * 1024 * 1024;

/** The ledger does not say where a revisit or request record lies, but has all that is in one. */
async function recordsWithoutBodies(backends: Backends, responses: LiveResponse[]): Promise<Buffer[]> {
  const originals = await originalRecords(
    backends,
    responses.flatMap(({ head }) => head?.sha256 ?? []),
  );
  return responses.flatMap(({ head, segment }) => {
    const original = head && originals.get(head.sha256);
    if (!head || !original?.record) return [];
    const capture = { ...head, fetchedAt: new Date(head.fetchedAt) };
    // A large download has a segment of its own, with its request in it.
    if (isRecordOf(original.record, capture))
      return head.bodySegment === segment ? requestMember(capture, original.record) : [];
    const own = newReference(capture);
    return [gzipRecord(revisitRecord(capture, head.size, own, original)), ...requestMember(capture, own)];
  });
}

async function writeSegment(backends: Backends, records: LiveRecord[]): Promise<void> {
  const { ledger, store } = backends;
  const bodies = records.flatMap(({ body }) => body ?? []);
  const responses = records.flatMap(({ response }) => response ?? []);
  const read = await readMembers(followingMoves(backends, bodies), bodies);
  const members: Buffer[] = [];
  const moved: Move["bodies"] = [];
  const lost: string[] = [];
  let newOffset = 0;
  for (const [index, { sha256, segment }] of bodies.entries()) {
    const member = read[index];
    if (!member || member instanceof DamagedError) {
      lost.push(sha256);
      continue;
    }
    members.push(member);
    moved.push({ sha256, segment, newOffset });
    newOffset += member.length;
  }
  members.push(...(await recordsWithoutBodies(backends, responses)));
  const to = members.length > 0 ? newSegmentName() : null;
  if (to) await store.put(to, Buffer.concat(members));
  await moveRecords(ledger, { to, bodies: moved, responses });
  await markBodiesLost(ledger, lost);
}

export async function compactSegments(backends: Backends, names: string[], signal: AbortSignal): Promise<void> {
  if (names.length === 0) return;
  const pending: LiveRecord[] = [];
  let bytes = 0;
  for await (const records of streamLiveRecords(backends.ledger, names)) {
    for (const record of records) {
      pending.push(record);
      bytes += record.body?.length ?? 0;
      if (pending.length < RECORDS_A_SEGMENT && bytes < BYTES_A_SEGMENT) continue;
      signal.throwIfAborted();
      await writeSegment(backends, pending.splice(0));
      bytes = 0;
    }
  }
  await writeSegment(backends, pending);
}
