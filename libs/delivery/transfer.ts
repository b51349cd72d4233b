/** The exports and syncs that a source names, made straight from the ledger. */
import { readDelta } from "../ledger/records/delta.ts";
import { cursorAt, readChangesOf } from "../ledger/records/feed.ts";
import { getRelease } from "../ledger/records/releases.ts";
import { recordsIn, streamRelease } from "../ledger/records/stream-records.ts";
import { filtered } from "../model/change.ts";
import type { Transfer } from "../model/destinations.ts";
import type { Secrets } from "../model/secrets.ts";
import type { Backends } from "../pipeline/backends.ts";
import { citedBodies } from "./cited-bodies.ts";
import { exportChanges, exportRecords } from "./export/export.ts";
import { sync } from "./sync/sync.ts";

async function* rowsOf<Row>(batches: AsyncIterable<Row[]>, signal: AbortSignal): AsyncGenerator<Row> {
  for await (const batch of batches) {
    signal.throwIfAborted();
    yield* batch;
  }
}

export async function makeTransfer(
  backends: Backends,
  { source, release }: { source: string; release: number },
  { transfer, secrets, signal }: { transfer: Transfer; secrets: Secrets; signal: AbortSignal },
): Promise<void> {
  const { ledger } = backends;
  if ("sync" in transfer) {
    const read = async (after: string | undefined) => {
      const { batches, ...head } = await readDelta(ledger, source, after);
      return { ...head, rows: rowsOf(batches, signal) };
    };
    const to = transfer.sync.includes("://") ? secrets.revealUrl(transfer.sync) : secrets.reveal(transfer.sync);
    await sync(read, { source, to, prefix: transfer.prefix, signal });
    return;
  }
  const { kind, format, gzip, batch: batchSize } = transfer;
  const out = secrets.reveal("export" in transfer ? transfer.export : transfer.changes);
  const options = {
    out,
    format,
    gzip,
    batchSize,
    s3Endpoint: backends.environmentOf(source).CREEL_S3_ENDPOINT || undefined,
  };
  const { run } = await getRelease(ledger, release);
  if ("changes" in transfer) {
    const { after, cursor, batches } = await readChangesOf(ledger, source, release);
    await exportChanges(
      { source, release: run, after, cursor, signal, records: rowsOf(filtered(batches, { kind }), signal) },
      options,
    );
    return;
  }
  const cursor = await cursorAt(ledger, source, release);
  const released = streamRelease(ledger, { source, kind }, { id: release, run: Number(run) });
  const records = rowsOf(recordsIn(released, transfer.omitReserved), signal);
  await exportRecords(
    { source, release: run, cursor, signal, records, openBody: citedBodies(backends, source) },
    options,
  );
}
