import { readMembers } from "../backends/store/segment-reader.ts";
import type { KnownBodies } from "../backends/store/segment-writer.ts";
import { DamagedError } from "../backends/store/store.ts";
import { referenceIn } from "../backends/store/warc-record.ts";
import { knownBodies, noteRecords } from "../ledger/responses/bodies.ts";
import type { Backends } from "./backends.ts";

/** Enough of a gzip member for its WARC header. */
const HEADER_BYTES = 16 * 1024;

/**
 * Those of these bodies that are stored, each with the record that holds it. Format 1 did not note that in the ledger,
 * so for its bodies the store is asked, once.
 */
export async function originalRecords(
  { ledger, store }: Pick<Backends, "ledger" | "store">,
  hashes: readonly string[],
): Promise<KnownBodies> {
  const known = await knownBodies(ledger, hashes);
  const unnoted = [...known.values()].filter(({ record }) => !record);
  if (unnoted.length === 0) return known;
  const starts = await readMembers(
    store,
    unnoted.map((body) => ({ ...body, length: Math.min(body.length, HEADER_BYTES) })),
  );
  for (const [index, body] of unnoted.entries()) {
    const start = starts[index];
    if (start && !(start instanceof DamagedError)) body.record = referenceIn(start);
  }
  await noteRecords(ledger, unnoted);
  return known;
}
