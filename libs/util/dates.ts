/** The one place where written dates become instants: for sitemaps, feeds, HTTP headers and pages. */

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Hours east of UTC. RFC 5322 has any other name read as UTC. */
const ZONES = new Map(
  Object.entries({
    Z: 0,
    UT: 0,
    UTC: 0,
    GMT: 0,
    EST: -5,
    EDT: -4,
    CST: -6,
    CDT: -5,
    MST: -7,
    MDT: -6,
    PST: -8,
    PDT: -7,
    BST: 1,
    CET: 1,
    CEST: 2,
    EET: 2,
    EEST: 3,
    MSK: 3,
    JST: 9,
    KST: 9,
    AEST: 10,
    AEDT: 11,
  }),
);

const TIME = String.raw`(?:(?:T|,? )(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d+)?))?(?: ?(?<half>[ap])m)?)?`;
const ZONE = String.raw`(?: ?(?<zone>[a-z]{1,5}))?(?: ?(?<offset>[+-]\d\d?:?(?:\d\d)?))?(?: \(.*\))?`;
const WEEKDAY = String.raw`(?:\p{L}+\.?(?:, ?| ))?`;

/** The W3C's form, RFC 822's, the latter with the month first, and C's `asctime`, which HTTP allows. */
const FORMS = [
  String.raw`(?<year>\d{4})(?:[-/](?<month>\d\d?)(?:[-/](?<day>\d\d?)${TIME}${ZONE})?)?`,
  String.raw`${WEEKDAY}(?<day>\d\d?)[ -](?<month>[a-z]{3,9})\.?[ -](?<year>\d{4}|\d\d)${TIME}${ZONE}`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})${TIME}${ZONE}`,
  String.raw`${WEEKDAY}(?<month>[a-z]{3}) (?<day>\d\d?)${TIME}${ZONE} (?<year>\d{4})`,
].map((form) => new RegExp(`^${form}$`, "iu"));

/** As written: `year`, `month`, `day`, `hour`, `minute`, `second`, `half` (a or p), and a `zone` or an `offset`. */
export type DateFields = Record<string, string | undefined>;

/**
 * Reads a text that is a date and nothing else. A time with no zone is in UTC, where `Date.parse` would take the
 * machine's zone, and would also find a date in "page 1".
 */
export function parseDate(written: string | undefined): Date | null {
  const text = written?.trim().replace(/\s+/g, " ");
  if (!text) return null;
  for (const form of FORMS) {
    const parts = form.exec(text)?.groups;
    if (parts) return dateFrom(parts);
  }
  return null;
}

/** Null where there is no such day or time. */
export function dateFrom(parts: DateFields): Date | null {
  const { year = "", month = "1", day = "1", hour = "0", minute = "0", second = "0", half } = parts;
  const fullYear = Number(year) + (year.length > 2 ? 0 : Number(year) < 50 ? 2000 : 1900);
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  const midnight = new Date(Date.UTC(fullYear, monthIndex, Number(day)));
  const exists = midnight.getUTCFullYear() === fullYear && midnight.getUTCMonth() === monthIndex;
  if (!exists || Number(hour) > 24 || Number(minute) > 59 || Number(second) >= 61) return null;

  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  const minutes = hours * 60 + Number(minute) - (offsetMinutes(parts) ?? 0);
  return new Date(midnight.getTime() + minutes * 60_000 + Math.round(Number(second) * 1000));
}

/** How far east of UTC the fields place a time, or null where they name no zone that is known. */
export function offsetMinutes({ zone = "", offset }: DateFields): number | null {
  if (!offset) {
    const hours = ZONES.get(zone.toUpperCase());
    return hours === undefined ? null : hours * 60;
  }
  const [, hours, minutes = "0"] = /^.(\d\d?):?(\d\d)?$/.exec(offset) ?? [];
  return (offset.startsWith("-") ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}
