import type { ParentNode } from "domhandler";
import { type DateFields, dateFrom } from "../../util/dates.ts";
import { CreelError } from "../../util/errors.ts";
import { quote } from "../../util/text/quote.ts";
import { isTimeZone } from "../../util/time-zones.ts";
import { inGregorian } from "./calendars.ts";
import { dateAfter, findRelative } from "./date-relative.ts";
import { dateTexts } from "./date-text.ts";
import { type TimeContext, withTime } from "./date-time.ts";
import { fieldOrder, folded, monthsNamed } from "./date-words.ts";
import type { PageDocument } from "./document.ts";
import { supportedTag, unknownLocale } from "./locale.ts";
import { findElements } from "./tree.ts";

export interface DateOptions {
  /** A language tag, such as `"en-GB"`, for names and for the order in `03/04/2026`. Default: the page's language. */
  locale?: string;
  /** The zone, such as `"Europe/Berlin"`, of a time that names none. Default: such a time is given with no zone. */
  timeZone?: string;
}

interface Context extends TimeContext {
  now(): Date;
}

const MAX_SEARCHED_LENGTH = 10_000;

const DAY = String.raw`(?<day>\d\d?)(?: ?(?:st|nd|rd|th|er)(?![a-z])|\.?o)?`;
const NAME = String.raw`(?<![\p{L}\p{M}])(?<name>[\p{L}\p{M}]{2,15})[.॰]?`;
const YEAR = String.raw`(?<year>[12]\d{3})`;
/** C's order, as in "Mar 3 14:30:00 EST 2026". */
const ASCTIME = /(?<=[a-z]{3} )(\d\d?) (\d\d:\d\d:\d\d(?: [a-z]{3,4}| [-+]\d{4})?) ([12]\d{3})(?!\d)/;

/** Where two forms match at one place, the earlier one here wins. */
const FORMS = [
  String.raw`${YEAR} ?(?<mark>[-/.–−]) ?(?<month>\d\d?) ?\k<mark> ?(?<day>\d\d?)`,
  String.raw`${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월](?: ?(?<day>\d\d?) ?[日일号])?`,
  String.raw`(?<!\d[./-])(?<first>\d\d?)(?<mark>[-/.]) ?(?<second>\d\d?)\k<mark> ?(?<third>[12]\d{3}|\d\d?)(?!\k<mark>\d)`,
  String.raw`(?<first>\d\d?) (?<mark>[-/.]) (?<second>\d\d?) \k<mark> (?<third>[12]\d{3})`,
  String.raw`(?<!:)${DAY}(?:[-./ ]{0,2}| [-./] )(?:of |de |d')?${NAME}(?:[-,/ ]{0,2}| [-,/.] )(?:del? )?(?:${YEAR}|(?:(?<=-)|')(?<shortYear>\d\d)|(?<shortYear2>\d\d)(?= \d\d:))`,
  String.raw`${NAME}[- ]?${DAY}[-, ]{1,3}(?:${YEAR}|'(?<shortYear>\d\d))`,
  String.raw`${YEAR}\.?[- ]${NAME}[- ]${DAY}(?!:)`,
  // The fields of a calendar leaf, with nothing beside them.
  String.raw`^(?<first>\d\d?)[ /.-](?<second>\d\d?) (?<third>[12]\d{3})(?=$| \d\d?:)`,
  String.raw`^${YEAR} (?<month>\d\d?)[ /.-](?<day>\d\d?)(?=$| \d\d?:)`,
  String.raw`^${YEAR}[/.-](?<month>\d\d) (?<day>\d\d?)$`,
  String.raw`^(?<day>\d\d?) ${YEAR}[/.-](?<month>\d\d?)$`,
  String.raw`^(?<day>\d\d?) (?<month>\d\d?)[/.-]${YEAR}$`,
  `^${NAME},? ${YEAR} ${DAY}$`,
  `^${YEAR} ${DAY} ${NAME}$`,
  String.raw`(?<!\d(?:st|nd|rd|th)?\.? (?:of |de )?)${NAME},? (?:de )?${YEAR}`,
  String.raw`^${YEAR}-(?<month>\d\d)$`,
].map((form) => new RegExp(String.raw`(?<!\d)${form}(?!\d)`, "gu"));

/** The first date in a text or an element, where the value that the element gives to machines comes first. */
export function dateIn(source: string | ParentNode, document: PageDocument, options: DateOptions): string | null {
  const { locale, timeZone } = options;
  const node = typeof source === "string" ? findElements(document.root, () => true, 1)[0] : source;
  const tag = supportedTag(locale ?? document.languageOf(node ?? null));
  if (locale !== undefined && !tag) throw unknownLocale(locale);
  if (timeZone !== undefined && !isTimeZone(timeZone)) {
    throw new CreelError(`"${timeZone}" is not a known time zone. Give a name such as "Europe/Berlin" or "UTC".`);
  }
  for (const text of typeof source === "string" ? [source] : dateTexts(source, document.isHtml)) {
    const date = findDate({
      written: text.slice(0, MAX_SEARCHED_LENGTH),
      tag,
      timeZone,
      now: () => document.fetchedAt,
    });
    if (date) return date;
  }
  return null;
}

function findDate(context: Context): string | null {
  const { written } = context;
  if (!written) return null;
  const text = inGregorian(folded(written), context.tag).replace(ASCTIME, "$1 $3 $2").trim();
  const matches = FORMS.flatMap((form) => [...text.matchAll(form)]).sort((first, second) => first.index - second.index);
  for (const match of matches) {
    const [date, other] = readingsOf(match.groups ?? {}, context.tag);
    if (date && other) {
      const why = context.tag
        ? `the language ${quote(context.tag)} does not settle it`
        : "the page declares no language";
      throw new CreelError(
        `The date in ${quote(written)} could be ${date} or ${other}, and ${why}. ` +
          `Give date() a locale: { locale: "en-US" } puts the month first, and { locale: "en-GB" } the day.`,
      );
    }
    if (date) return timed(date, text, match.index, match.index + match[0].length, context);
  }
  return relativeDate(text, context);
}

/** Adds the time beside a day. */
function timed(date: string, text: string, start: number, end: number, context: Context): string {
  if (date.length !== 10) return date;
  return withTime(date, text.slice(Math.max(0, start - 50), start), text.slice(end, end + 80), context);
}

/** The days or months that the fields may mean, of those that exist. */
function readingsOf(fields: DateFields, tag: string | undefined): string[] {
  const { first, second, third, name, day, year = fields.shortYear ?? fields.shortYear2 } = fields;
  if (third === undefined) {
    const months = name === undefined ? [fields.month] : monthsNamed(name, tag).map(String);
    return months.flatMap((month) => calendarDate(year, month, day) ?? []);
  }
  const byOrder = new Map([
    ["dmy", calendarDate(third, second, first)],
    ["mdy", calendarDate(third, first, second)],
    ["ymd", third.length > 2 ? null : calendarDate(first, second, third)],
  ]);
  const settled = tag && byOrder.get(fieldOrder(tag));
  if (settled) return [settled];
  // Without a locale that writes dates so, `16.4.1` is a version.
  return third.length === 1 ? [] : [...new Set(byOrder.values())].filter((date) => date !== null);
}

function calendarDate(year = "", month = "", day?: string): string | null {
  if (year.length < 2) return null;
  return (
    dateFrom({ year, month, day })
      ?.toISOString()
      .slice(0, day === undefined ? 7 : 10) ?? null
  );
}

function relativeDate(text: string, context: Context): string | null {
  const phrase = findRelative(text, context.tag);
  const date = phrase && dateAfter(phrase, context.now().getTime(), context.timeZone);
  return phrase && date ? timed(date, text, phrase.start, phrase.end, context) : null;
}
