/** The time of day beside a date, in folded text. */
import { dateFrom } from "../../util/dates.ts";
import { instantIn } from "../../util/time-zones.ts";
import { zoneIn } from "./date-zone.ts";
import { type DayPeriods, dayPeriodsOf } from "./day-periods.ts";
import { byTag } from "./locale.ts";

export interface TimeContext {
  tag: string | undefined;
  timeZone: string | undefined;
  /** The text before folding. */
  written: string;
}

interface Clock {
  start: number;
  end: number;
  hour: number;
  minute: number;
  second: string | undefined;
  period: string | undefined;
  /** Whether it is a time even with no other beside it, as the 6 of "6-8 pm" is not. */
  isSure: boolean;
}

const MAX_GAP_AFTER = 12;
const MAX_GAP_BEFORE = 16;
const RANGE = /^ ?(?:[-–−~〜]|\p{L}{1,5}) ?$/u;

const clockPatterns = byTag((key) => {
  const { leading, trailing } = dayPeriodsOf(key);
  const seconds = String.raw`(?:[:分분] ?(?<second>\d\d(?:\.\d{1,9})?)(?![\d:]) ?[秒초]?| ?[分분])?`;
  const minutes = String.raw`(?<mark> ?: ?| ?h ?|\.)(?<minute>\d\d)| ?(?<unit>[時时点點시]) ?(?:(?<count>\d\d?)|(?<half>[半반]))?`;
  // A word such as "o'clock" may come before the name of a part of the day.
  const period = String.raw`(?: ?(?<word>uhr|uur|hrs?|hs?|น)(?![a-z])\.?)?(?:,? ?(?:[\p{L}\p{M}']+ (?=\S.{4}))??(?<late>${trailing})|(?<letter>[ap])\b)?`;
  return new RegExp(
    String.raw`(?:(?<early>${leading}) ?)?(?<![\d:+]|\d\.|(?:utc|gmt) ?[-+−–] ?)(?<hour>\d\d?)(?:(?:${minutes})${seconds})?(?!\d)${period}`,
    "gu",
  );
});

const usesDots = byTag((tag) => ({
  value: /\d\.\d/.test(new Intl.DateTimeFormat(tag, { timeStyle: "short", numberingSystem: "latn" }).format(0)),
}));

function clocksIn(text: string, key: string, tag: string | undefined): Clock[] {
  return [...text.matchAll(clockPatterns(key))].map(({ 0: all, index, groups = {} }) => {
    const { hour, mark, minute, unit, count, half, second, word, early, late, letter } = groups;
    // German's "am" is "on", and only makes a difference at 12.
    const isOn = late === "am" && (word === "uhr" || /\bum $/.test(text.slice(0, index)) || tag?.startsWith("de"));
    const isWordOn =
      isOn && /^ (?:\d|\p{L}{5})|^ ?$/u.test(text.slice(index + all.length)) && text.length > index + all.length;
    const period = isWordOn ? early : (late ?? (minute && letter ? `${letter}m` : early));
    const isDotted = mark === "." && (word !== undefined || (tag !== undefined && usesDots(tag).value));
    return {
      start: index,
      end: index + all.length,
      hour: Number(hour),
      minute: half ? 30 : Number(minute ?? count ?? 0),
      second,
      period,
      isSure: Boolean(period || unit || word?.startsWith("u") || (mark && mark !== ".") || isDotted),
    };
  });
}

/** The first time of a range shares the last one's "pm" and zone. */
function withRanges(clocks: Clock[], text: string, periods: DayPeriods): Clock[] {
  const hourOf = ({ hour, period }: Clock) => (period ? periods.hourOf(hour, period) : hour);
  return clocks.map((clock, index) => {
    const next = clocks[index + 1];
    const gap = next && text.slice(clock.end, next.start);
    const isRange = next?.isSure && gap && RANGE.test(gap) && !/utc|gmt/.test(gap);
    if (!isRange || clock.period || !next.period || clock.hour > 12) return { ...clock, hour: hourOf(clock) };
    if (!clock.isSure && !/^(?:[-–]| to )$/.test(gap)) return clock;
    const afternoon = (clock.hour % 12) + 12;
    const last = hourOf(next);
    const isAfternoon = afternoon <= last || clock.hour % 12 > last;
    return { ...clock, hour: isAfternoon ? afternoon : clock.hour % 12, isSure: true };
  });
}

/** A day, with the time that is written just after it or just before it, if any is. */
export function withTime(day: string, before: string, after: string, context: TimeContext): string {
  if (!/\d/.test(before + after)) return day;
  const { tag, timeZone, written } = context;
  const isForeign = tag === undefined ? /\p{L}{4}|[^\P{L}a-z]/u.test(after) : /^en\b/.test(tag);
  const key = `${tag ?? "en"}${isForeign && (!tag || /[^\P{L}a-z]/u.test(after)) ? "*" : ""}`;
  const find = (text: string) => withRanges(clocksIn(text, key, tag), text, dayPeriodsOf(key));

  const later = find(after);
  const isNear = ({ start }: Clock) => {
    const gap = after.slice(0, start).replace(/\(?(?:utc|gmt)[-+−][\d:]+\)?/, "");
    return gap.length <= MAX_GAP_AFTER && !/\d/.test(gap);
  };
  const following = later.find((clock) => clock.isSure && isNear(clock));
  const [text, clocks] = following ? [after, later] : [before, find(before)];
  const clock = following ?? lastBefore(clocks, before);
  if (!clock) return day;

  const [year, month, date] = day.split("-");
  const { hour, minute, second } = clock;
  const time = dateFrom({ year, month, day: date, hour: String(hour), minute: String(minute), second });
  if (!time) return day;

  const isExact = second !== undefined || text.charAt(clock.start - 1) === "t";
  const next = clocks[clocks.indexOf(clock) + 1];
  const places = [
    text.slice(clock.end),
    next?.isSure && RANGE.test(text.slice(clock.end, next.start)) ? text.slice(next.end) : "",
    // "14:00, 18 June 2025 (UTC)", "18 June 2025 (UTC+8) 14:00"
    /^,? ?\(?[a-z]/.test(after) ? after.slice(0, following?.start) : "",
  ];
  const zoneContext = { tag, written, isExact, minutes: hour * 60 + minute };
  const zone = places.map((place) => zoneIn(place, zoneContext)).find((one) => one !== undefined) ?? timeZone;
  if (typeof zone === "number") return new Date(time.getTime() - zone * 60_000).toISOString();
  return zone ? instantIn(time.getTime(), zone) : time.toISOString().replace(/(?:\.000)?Z$/, "");
}

/** The first time after which there is little but a zone, or the end of its range. */
function lastBefore(clocks: Clock[], text: string): Clock | undefined {
  return clocks.find((clock, index) => {
    const next = clocks[index + 1];
    const end = next?.isSure && RANGE.test(text.slice(clock.end, next.start)) ? next.end : clock.end;
    const gap = text.slice(end).replace(/^ ?\(?[a-z]{0,4} ?\(?(?:utc|gmt)? ?[-+−–] ?\d[\d:]*|^ ?\(?[a-z]{1,4}\b/, "");
    return clock.isSure && gap.length <= MAX_GAP_BEFORE && !/[\d|]/.test(gap);
  });
}
