/** Reads the first item now, so that a fault at the start shows before an answer is begun. `all` still has that item. */
export async function peek<Item>(
  items: AsyncIterable<Item>,
): Promise<{ first: Item | undefined; all: AsyncIterableIterator<Item> }> {
  const iterator = items[Symbol.asyncIterator]();
  const head = await iterator.next();
  const unread = [head];
  // No generator, since one that was never started would not pass on its `return`.
  const all: AsyncIterableIterator<Item> = {
    [Symbol.asyncIterator]: () => all,
    next: async () => unread.pop() ?? iterator.next(),
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  };
  return { first: head.done ? undefined : head.value, all };
}

export async function* flatten<Item>(batches: AsyncIterable<Item[]>): AsyncGenerator<Item> {
  for await (const batch of batches) yield* batch;
}
