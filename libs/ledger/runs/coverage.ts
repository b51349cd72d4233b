/** Whether a run saw the whole collection, which is the only proof that a record is gone. */

import type { SourceSettings } from "../../handlers/source/settings.ts";
import { hasOnlyAdded } from "../../model/additions.ts";
import { type Counts, totalOf } from "../../model/counts.ts";

/** Why a run, by its own settings or limits, looked at only a part. Losing records is then no sign of a fault. */
export function whyPartial({ incremental }: SourceSettings, counts: Counts): string | null {
  if (hasOnlyAdded({ counts })) return "it asked only for the URLs that were added";
  if (incremental ?? Boolean(counts["partial.feed"])) return "the source is incremental";
  return counts["partial.modifiedSince"] ? "it filtered by last-modified date" : whyCapped(counts);
}

export function whyCapped(counts: Counts): string | null {
  if (counts["skipped.maxPages"] || counts["partial.maxPages"]) return "limits.maxPages cut it";
  if (counts["skipped.maxSeconds"] || counts["partial.maxSeconds"]) return "limits.maxSeconds cut it";
  if (counts["skipped.maxDepth"]) return "limits.maxDepth cut it";
  if (counts["skipped.trap"]) return "a trap rule cut it";
  if (counts["skipped.chain"]) return "limits.maxEmptyChain cut it";
  return null;
}

export function whyNothingIsRemoved(settings: SourceSettings, counts: Counts): string | null {
  if (totalOf(counts, "failed") > 0) return "requests failed";
  if (counts.rejected) return "records were rejected";
  if (counts["skipped.stopped"] || counts["skipped.cancelled"]) return "it was stopped";
  if (counts["partial.listing"]) return "a sitemap or feed could not be read whole";
  return whyPartial(settings, counts);
}
