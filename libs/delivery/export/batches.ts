import { posix } from "node:path";

const DIGITS = 5;

/** Splits one pass over `items` into runs of `size`, and drops what is left unread of each. There is always a first. */
export async function* inBatches<T>(items: AsyncIterable<T>, size: number): AsyncGenerator<AsyncIterable<T>> {
  const iterator = items[Symbol.asyncIterator]();
  try {
    let next = await iterator.next();
    let left = size;
    async function* batch() {
      for (; left > 0 && !next.done; left--) {
        yield next.value;
        next = await iterator.next();
      }
    }
    do {
      left = size;
      yield batch();
      for await (const _unread of batch());
    } while (!next.done);
  } finally {
    await iterator.return?.();
  }
}

/** The second batch of `shop.jsonl.gz` is `shop-00002.jsonl.gz`. */
export function batchName(name: string, number: number): string {
  const stem = stemOf(name);
  return `${stem}-${String(number).padStart(DIGITS, "0")}${name.slice(stem.length)}`;
}

export function isBatchOf(name: string, candidate: string): boolean {
  const number = Number.parseInt(candidate.slice(stemOf(name).length + 1), 10);
  return number > 0 && candidate === batchName(name, number);
}

function stemOf(name: string): string {
  return posix.parse(name.replace(/\.gz$/i, "")).name;
}
