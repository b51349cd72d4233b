import { UsageError } from "../../util/errors.ts";

export const MAX_WINDOWS = 10_000;

/** Cuts `[from, to)` into steps, of which the last is clipped. */
export function cutWindows(from: Date, to: Date, stepMs: number): { from: Date; to: Date }[] {
  const [first, end] = [from.getTime(), to.getTime()];
  if (stepMs < 1000) throw new UsageError("A backfill's step is at least 1s");
  const wholeMs = Math.round(stepMs);
  const count = Math.ceil((end - first) / wholeMs);
  if (count > MAX_WINDOWS) {
    throw new UsageError(
      `That makes ${count} windows, and a backfill has at most ${MAX_WINDOWS}. Take a longer step or a shorter range`,
    );
  }
  return Array.from({ length: count }, (_, index) => ({
    from: new Date(first + index * wholeMs),
    to: new Date(Math.min(first + (index + 1) * wholeMs, end)),
  }));
}
