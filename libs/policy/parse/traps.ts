/** Rules against links that never end. */
import { toggleMark } from "../../model/identity.ts";
import { type Ending, type NewRequest, type RequestDetails, skipped } from "../../model/request.ts";
import { digest } from "../../util/digest.ts";

/** Whether a run of path segments stands more than `limit` times in a row, as in /a/b/a/b/a/b/a/b. */
function repeatsSegments(path: string, limit: number): boolean {
  const segments = path.split("/").filter(Boolean);
  for (let period = 1; period * (limit + 1) <= segments.length; period++) {
    let matched = 0;
    for (let index = period; index < segments.length; index++) {
      matched = segments[index] === segments[index - period] ? matched + 1 : 0;
      if (matched >= period * limit) return true;
    }
  }
  return false;
}

export function trapEnding({ pathname }: URL, maxSegmentRepeats: number): Ending | null {
  if (!repeatsSegments(pathname, maxSegmentRepeats)) return null;
  return skipped("trap", `its path repeats itself more often than limits.maxSegmentRepeats of ${maxSegmentRepeats}`);
}

/** The groups that a link counts against: its path with any query or route, and its URL with any `data`. */
export function variantGroups(url: URL, responseKey: string, details: RequestDetails): NewRequest["variantOf"] {
  const byQuery = url.search || url.hash ? { query: digest("query", url.origin, url.pathname) } : undefined;
  return details.data === undefined ? byQuery : { ...byQuery, data: toggleMark(responseKey, details) };
}
