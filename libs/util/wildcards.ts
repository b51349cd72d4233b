/** A pattern with `*` in it, taken apart at the stars. */
export interface Wildcard {
  /** What the text starts with. */
  head: string;
  /** What follows it, in this order, with anything in between. */
  middle: string[];
  /** What it then ends with; null where the text must end at `head`. */
  tail: string | null;
}

export function wildcardOf([head = "", ...rest]: string[]): Wildcard {
  const tail = rest.pop() ?? null;
  return { head, middle: rest.filter(Boolean), tail };
}

/** The earliest place for each piece leaves the most room for the rest, so there is nothing to backtrack over. */
export function matchesWildcard({ head, middle, tail }: Wildcard, text: string): boolean {
  if (tail === null) return text === head;
  if (!text.startsWith(head) || !text.endsWith(tail)) return false;
  let end = head.length;
  for (const piece of middle) {
    const at = text.indexOf(piece, end);
    if (at < 0) return false;
    end = at + piece.length;
  }
  return end <= text.length - tail.length;
}
