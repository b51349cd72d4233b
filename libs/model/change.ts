import { canonicalJson } from "../util/json.ts";

export const CHANGE_TYPES = ["added", "changed", "removed"] as const;

export interface Change {
  change: (typeof CHANGE_TYPES)[number];
  kind: string;
  id: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}

/** A change, with its place in its source's feed. */
export interface FeedChange extends Change {
  /** Reading goes on after this change from here. */
  cursor: string;
  release: string;
  /** For a rollback, the run whose release it returned to. */
  run: string;
  releasedAt: string;
  rollback: boolean;
}

export function fieldOf(data: Change["before"], field: string): unknown {
  return data && Object.hasOwn(data, field) ? data[field] : undefined;
}

export function changedFields({ before, after }: Change): string[] {
  return Object.keys({ ...before, ...after }).filter(
    (field) => canonicalJson(fieldOf(before, field)) !== canonicalJson(fieldOf(after, field)),
  );
}

/** With no kind, all of them. */
export async function* ofKind<Item extends Change>(
  batches: AsyncIterable<Item[]>,
  kind: string | undefined,
): AsyncGenerator<Item[]> {
  for await (const batch of batches) {
    const wanted = batch.filter((change) => kind === undefined || change.kind === kind);
    if (wanted.length > 0) yield wanted;
  }
}
