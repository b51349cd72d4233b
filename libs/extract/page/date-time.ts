/** The time of day beside a date, and the zone that it is in. */
import { dateFrom, offsetMinutes } from "../../util/dates.ts";
import { instantIn } from "../../util/time-zones.ts";

const CLOCK = String.raw`(?<early>午前|上午|오전|午後|下午|오후)? ?(?<![\d:.+])(?<hour>\d\d?)(?:(?::|h| h |[時时点시] ?|\.(?=\d\d ?(?:[ap]\.?m|uhr)))(?<minute>\d\d)(?::(?<second>\d\d(?:\.\d{1,9})?))?|(?= ?(?:[ap]\.?m\b|uhr|[時时시])))(?!\d)(?: ?(?<half>[ap])\.? ?m\b\.?| uhr)?`;
/** After a space or with seconds, so that `10:00-11:00` is not read as an offset. */
const OFFSET = String.raw`(?:(?<=[a-z ]|:\d\d:\d\d|\.\d+|t\d\d:\d\d)|(?=\+))(?<offset>[+-](?:0\d|1[0-4]|\d(?!\d))(?::?[0-5]\d)?)(?!\d)`;
const ZONE = String.raw`(?: ?\(?(?<zone>z|[a-z]{2,4})(?![a-z]))?(?: ?${OFFSET})?`;
const TIME_AFTER = new RegExp(String.raw`^\D{0,12}?${CLOCK}${ZONE}`, "u");
const TIME_BEFORE = new RegExp(String.raw`${CLOCK}${ZONE}[^\d|]{0,16}$`, "u");

/** A day, with the time that is written just after it or just before it, if any is. */
export function withTime(day: string, before: string, after: string, timeZone: string | undefined): string {
  const parts = (TIME_AFTER.exec(after) ?? TIME_BEFORE.exec(before))?.groups;
  if (!parts) return day;
  const { hour, minute, second, early, zone } = parts;
  const half = parts.half ?? (early && (/後|下|후/.test(early) ? "p" : "a"));
  const [year, month, date] = day.split("-");
  const clock = dateFrom({ year, month, day: date, hour, minute, second, half: Number(hour) <= 12 ? half : undefined });
  if (!clock) return day;
  // After any word but a name of UTC, a sign starts something else, as in "10:00 am -11:00 am".
  const east = offsetMinutes({ zone, offset: !zone || offsetMinutes({ zone }) === 0 ? parts.offset : undefined });
  if (east !== null) return new Date(clock.getTime() - east * 60_000).toISOString();
  return timeZone ? instantIn(clock.getTime(), timeZone) : clock.toISOString().replace(/(?:\.000)?Z$/, "");
}
