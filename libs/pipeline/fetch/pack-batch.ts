import { type Capture, packSegment } from "../../backends/store/segment-writer.ts";
import type { FetchOutcome, StoredBatch } from "../../ledger/frontier/commit-fetches.ts";
import type { StoredBody } from "../../ledger/responses/bodies.ts";
import { free } from "../../util/free.ts";
import { timed } from "../../util/telemetry/metrics.ts";
import type { Backends } from "../backends.ts";
import { originalRecords } from "../original-records.ts";

export type Payload = Pick<Capture, "body" | "size" | "coded">;

export interface Fetched {
  outcome: FetchOutcome;
  /** The response's body, still to be stored. */
  payload?: Payload;
  /** Where a large download has been put already. */
  stored?: StoredBody;
  /** What is stored beside a rendered page. */
  attached?: Capture[];
}

export interface PackedBatch extends Omit<StoredBatch, "put"> {
  segmentBytes: number;
  /** Puts the segment in the store: once, unless that fails. */
  put(): Promise<void>;
}

/** The order in which parsers claim a batch's pages, each of whose claims is then one range of the segment. */
function byRunAndRequest({ outcome: { claim: a } }: Fetched, { outcome: { claim: b } }: Fetched): number {
  return a.run - b.run || a.id - b.id;
}

/** Packs the responses of a batch into one segment. */
export async function packBatch({ ledger, store, metrics }: Backends, batch: Fetched[]): Promise<PackedBatch> {
  const bodies = new Map(batch.flatMap(({ stored }) => (stored ? [[stored.sha256, stored] as const] : [])));
  const captures = batch
    .toSorted(byRunAndRequest)
    .flatMap(({ outcome: { response }, payload, attached = [] }): Capture[] => {
      if (!payload || !response?.sha256) return [];
      const { url, status, headers, sha256, fetchedAt, request } = response;
      return [{ url, status, headers, sha256, request, fetchedAt: new Date(fetchedAt), ...payload }, ...attached];
    });
  if (captures.length === 0) return { bodies, segment: null, segmentBytes: 0, put: async () => {} };
  const known = await originalRecords(
    { ledger, store },
    captures.map(({ sha256 }) => sha256),
  );
  const { name, bytes, bodies: packed } = await packSegment(captures, known);
  for (const body of packed.values()) bodies.set(body.sha256, body);
  // A body that is not coded may belong to a source's middleware.
  free(captures.map(({ coded, body }) => coded && body));
  let putting: Promise<void> | undefined;
  const put = (): Promise<void> => {
    putting ??= timed(metrics.storeSeconds, "put", store.put(name, bytes)).then(() => free([bytes]));
    putting.catch(() => {
      putting = undefined;
    });
    return putting;
  };
  return { bodies, segment: name, segmentBytes: bytes.length, put };
}
