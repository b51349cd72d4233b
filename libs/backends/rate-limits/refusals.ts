/** Whether a 429 or 503 speaks for the site or for one page, and when to find that out. */

/** After this many refusals in a row, the whole site may be refusing. */
const DOUBTFUL_REFUSALS = 2;

export interface RefusalHistory {
  /** Answers of 429 or 503 since the domain's last healthy one. */
  refusedInARow: number;
  /** A page of the site keeps answering 503 while others are well. */
  hasBrokenPages: boolean;
  backoff: { refusals: number };
}

/** Whether a 503 is the page's own fault, and so pauses no other. `singledOut` is as in a claim. */
export function isPagesOwnFault({ refusedInARow, hasBrokenPages }: RefusalHistory, singledOut: boolean): boolean {
  return refusedInARow < DOUBTFUL_REFUSALS && (singledOut || hasBrokenPages);
}

/** Whether the next request should be a canary. Only every other pause ends with one, since it may be broken itself. */
export function needsCanary({ refusedInARow, backoff }: RefusalHistory): boolean {
  return refusedInARow >= DOUBTFUL_REFUSALS && backoff.refusals % 2 === 0;
}
