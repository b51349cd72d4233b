import type { Store, StoredObject } from "./store.ts";

const SEGMENT_NAME = /^\d{4}-\d\d-\d\d\/\d\d\/[^/\\.][^/\\]*\.warc\.gz$/;
const BATCH_SIZE = 1000;

export function isSegmentName(name: string): boolean {
  return SEGMENT_NAME.test(name);
}

/** A store's segments, in batches. Whatever else is in its bucket or folder is left out. */
export async function* listSegments(store: Store): AsyncGenerator<StoredObject[]> {
  const batch: StoredObject[] = [];
  for await (const object of store.list()) {
    if (isSegmentName(object.name)) batch.push(object);
    if (batch.length === BATCH_SIZE) yield batch.splice(0);
  }
  if (batch.length > 0) yield batch;
}
