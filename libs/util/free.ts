import { MessageChannel } from "node:worker_threads";

let nowhere: MessageChannel["port1"] | undefined;

/**
 * Gives back at once all the memory that these views lie in, which leaves every view of it empty. V8 would wait until
 * 64 MiB of such garbage had gathered, and then collect the whole heap. Only for memory that nothing will read again.
 */
export function free(views: Iterable<Uint8Array | null | undefined>): void {
  const owned = new Set<ArrayBuffer>();
  // Small Buffers share a pool with others.
  for (const view of views)
    if (view && view.buffer.byteLength > 2 * Buffer.poolSize) owned.add(view.buffer as ArrayBuffer);
  if (owned.size === 0) return;
  // What is transferred to a closed port is dropped. Node 20 has no `ArrayBuffer.prototype.transfer`.
  if (!nowhere) {
    nowhere = new MessageChannel().port1;
    nowhere.close();
  }
  nowhere.postMessage(null, [...owned]);
}
