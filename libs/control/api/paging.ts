/** Every list is paged by keyset: a cursor holds the place of the last item given. */
import { z } from "zod";
import { UsageError } from "../../util/errors.ts";

export const LONGEST_PAGE = 1000;

export const paging = {
  cursor: z.string().optional().describe("The `next` of the page before"),
  limit: z.coerce.number().int().min(1).max(LONGEST_PAGE).default(100),
};

export function page<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    next: z.string().nullable().describe("The cursor of the next page, if there is one"),
  });
}

export function readCursor<Place extends z.ZodType>(
  cursor: string | undefined,
  place: Place,
): z.output<Place> | undefined {
  if (!cursor) return undefined;
  try {
    return place.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw new UsageError("The cursor is not one that this call gave");
  }
}

/** `rows` holds one more than `limit` where there is a next page. */
export function pageOf<Row, Item>(
  rows: Row[],
  limit: number,
  itemOf: (row: Row) => Item,
  placeOf: (row: Row) => unknown,
): { items: Item[]; next: string | null } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(itemOf),
    next: last === undefined ? null : Buffer.from(JSON.stringify(placeOf(last))).toString("base64url"),
  };
}

/** For a client: every item of a paged call, or the first `most`. */
export async function* allOf<Item>(
  getPage: (cursor: string | undefined) => Promise<{ items: Item[]; next: string | null }>,
  most = Number.POSITIVE_INFINITY,
): AsyncGenerator<Item> {
  let cursor: string | undefined;
  let left = most;
  do {
    const { items, next } = await getPage(cursor);
    yield* items.slice(0, left);
    left -= items.length;
    cursor = next ?? undefined;
  } while (cursor && left > 0);
}
