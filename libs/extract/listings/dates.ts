import { parseDate } from "../../util/dates.ts";

/** A sitemap's or a feed's date as ISO 8601 in UTC, or null. */
export function isoDate(written: string | undefined): string | null {
  return parseDate(written)?.toISOString() ?? null;
}
