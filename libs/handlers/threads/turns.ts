/** Who gets a thread next. No owner's work, however slow, keeps another's waiting for long. */

/** Threads beyond the limit, which others get while overdue turns have the regular ones. */
export const SPARE_THREADS = 6;

export interface Turn {
  /** A source, usually. */
  owner: string;
  /** Nothing else may run meanwhile. */
  isAlone: boolean;
  /** It has had its thread for longer than a batch should take. */
  isOverdue: boolean;
}

/**
 * The waiting turn that may start now. Of several, that of the owner with the fewest threads, and then the oldest.
 * `inTheWay` are the owners that have had an overdue turn while one that must be alone was waiting.
 */
export function nextTurn<Waiting extends Turn>(
  waiting: readonly Waiting[],
  running: readonly Turn[],
  limit: number,
  inTheWay: ReadonlySet<string>,
): Waiting | undefined {
  if (running.some(({ isAlone }) => isAlone)) return undefined;
  const slowOwners = new Set(running.filter(({ isOverdue }) => isOverdue).map(({ owner }) => owner));
  const alone = waiting.find(({ isAlone }) => isAlone);
  // The threads are left to drain for it. While a slow turn is in the way anyhow, quick ones go on.
  if (alone && slowOwners.size === 0) return running.length === 0 ? alone : undefined;
  const prompt = running.filter(({ isOverdue }) => !isOverdue).length;
  if (prompt >= limit || running.length >= limit + SPARE_THREADS) return undefined;
  const isHeldBack = ({ owner }: Turn): boolean =>
    alone ? inTheWay.has(owner) || slowOwners.has(owner) : slowOwners.has(owner) && running.length >= limit;
  const threadsOf = ({ owner }: Turn): number => running.filter((turn) => turn.owner === owner).length;
  let next: Waiting | undefined;
  for (const turn of waiting) {
    if (turn.isAlone || isHeldBack(turn)) continue;
    if (!next || threadsOf(turn) < threadsOf(next)) next = turn;
  }
  return next;
}
