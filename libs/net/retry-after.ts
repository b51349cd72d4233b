import { parseDate } from "../util/dates.ts";

/** No wait that a site asks for counts as longer than this, about 25 days: the most that a timer or an int4 holds. */
export const LONGEST_WAIT_MS = 2 ** 31 - 1;

/**
 * How long a response asks us to wait, in whole milliseconds, or null where it does not say. A date is measured
 * against the response's own `Date` where it has one, so that the site's clock need not agree with ours.
 */
export function retryAfterMs(headers: Record<string, string>, now: number): number | null {
  const waitMs = askedWaitMs(headers, now);
  return waitMs === null ? null : Math.min(Math.max(Math.round(waitMs), 0), LONGEST_WAIT_MS);
}

function askedWaitMs({ "retry-after": value = "", date = "" }: Record<string, string>, now: number): number | null {
  // A header that was sent twice, as by a server and its proxy, arrives joined with a comma.
  const seconds = value.split(", ");
  if (seconds.every((part) => /^\d+(\.\d+)?$/.test(part.trim()))) return Math.max(...seconds.map(Number)) * 1000;
  const [until, sent] = [value, date].map((header) => parseDate(header.split(/(?<=GMT|\d{4}), /)[0]));
  return until ? until.getTime() - (sent?.getTime() ?? now) : null;
}
