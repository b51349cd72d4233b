/** A cursor is a position in a source's feed of changes, as text. The cursors of one feed sort in its order. */
import { UsageError } from "../util/errors.ts";

/** After every earlier release, and `ordinal` changes of this one. */
export interface Position {
  release: number;
  ordinal: number;
}

export interface Cursor extends Position {
  /** Which feed it is of. The beginning is that of every feed. */
  feed?: string | undefined;
  /** Tells apart two releases with one id, as there are once a ledger has been restored from a backup. */
  stamp?: string | undefined;
}

const BEGINNING = "0";

const CURSOR = /^([01]\d{9})-([01]\d{9})-([\da-f]{8})([\da-f]{4})$/;

export function stampOf(releasedAt: Date | undefined): string {
  return ((releasedAt?.getTime() ?? 0) % 0x10000).toString(16).padStart(4, "0");
}

export function formatCursor({ release, ordinal, feed, stamp }: Cursor): string {
  const padded = (count: number): string => String(count).padStart(10, "0");
  return release === 0 ? BEGINNING : `${padded(release)}-${padded(ordinal)}-${feed}${stamp}`;
}

export function parseCursor(text: string): Cursor {
  if (text.trim() === BEGINNING) return { release: 0, ordinal: 0 };
  const [, release, ordinal, feed, stamp] = CURSOR.exec(text.trim()) ?? [];
  if (!feed)
    throw new UsageError('That is no cursor. Give the "cursor" of a change or an export, or 0 for the beginning');
  return { release: Number(release), ordinal: Number(ordinal), feed, stamp };
}

export function isBefore(one: Position, other: Position): boolean {
  return one.release < other.release || (one.release === other.release && one.ordinal < other.ordinal);
}
