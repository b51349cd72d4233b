/** What a release teaches about one page. */
import type { SeenPage, Visit } from "../../model/freshness.ts";
import { intervalAfter, withVisit } from "./intervals.ts";
import { isSameDate } from "./listed-dates.ts";

export interface PageHistory extends SeenPage {
  visits: Visit[];
  /** A digest of its records and links. Null where today's cannot be compared with it, as after a change of code. */
  content: string | null;
}

export type Sighting = Pick<PageHistory, "key" | "confirmedAt" | "listedAt" | "content">;

export interface Lesson {
  page: PageHistory;
  /** Where it had changed: whether its date said so. */
  change?: "dated" | "undated";
}

export function learn(before: PageHistory | null, seen: Sighting): Lesson {
  const page = { visits: before?.visits ?? [], intervalMs: before?.intervalMs ?? null, ...seen };
  // A response that was reused is no visit.
  if (!before?.content || seen.confirmedAt <= before.confirmedAt) return { page };
  const hadChanged = seen.content !== before.content;
  page.visits = withVisit(before.visits, [seen.confirmedAt - before.confirmedAt, hadChanged]);
  page.intervalMs = intervalAfter(page.visits);
  if (!hadChanged || seen.listedAt === null) return { page };
  return { page, change: isSameDate(before, seen.listedAt, seen.confirmedAt) ? "undated" : "dated" };
}
