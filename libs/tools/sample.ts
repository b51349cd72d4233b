/** Up to `count` items, evenly spaced from the first to the last. */
export function spread<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  const chosen = new Set(
    Array.from({ length: count }, (_, step) => Math.round((step * (items.length - 1)) / (count - 1 || 1))),
  );
  return items.filter((_, index) => chosen.has(index));
}
