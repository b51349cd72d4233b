import { isTag, type ParentNode } from "domhandler";
import { type DateFields, dateFrom } from "../../util/dates.ts";
import { CreelError } from "../../util/errors.ts";
import { quote } from "../../util/text/quote.ts";
import { isTimeZone, offsetMs } from "../../util/time-zones.ts";
import { withTime } from "./date-time.ts";
import { fieldOrder, folded, monthsNamed, relativePhrases } from "./date-words.ts";
import type { PageDocument } from "./document.ts";
import { supportedTag, unknownLocale } from "./locale.ts";
import { textOf } from "./text.ts";
import { findElements } from "./tree.ts";

export interface DateOptions {
  /** A language tag, such as `"en-GB"`, for names and for the order in `03/04/2026`. Default: the page's language. */
  locale?: string;
  /** The zone, such as `"Europe/Berlin"`, of a time that names none. Default: such a time is given with no zone. */
  timeZone?: string;
}

interface Context {
  tag: string | undefined;
  timeZone: string | undefined;
  now(): Date;
}

const MAX_SEARCHED_LENGTH = 10_000;
/** Between them they have the usual abbreviations: "5 min. ago", "5 mins ago", "5m ago". */
const ENGLISHES = ["en", "en-AU"];
const UNIT_MS = { second: 1000, minute: 60_000, hour: 3_600_000, day: 86_400_000, week: 604_800_000 };

const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er|\.?o)?`;
const NAME = String.raw`(?<![\p{L}\p{M}])(?<name>[\p{L}\p{M}]{2,15})[.॰]?`;
const YEAR = String.raw`(?<year>[12]\d{3})`;

/** Where two forms match at one place, the earlier one here wins. */
const FORMS = [
  String.raw`${YEAR}(?<mark>[-/.]) ?(?<month>\d\d?)\k<mark> ?(?<day>\d\d?)`,
  String.raw`${YEAR} ?[年년] ?(?<month>\d\d?) ?[月월](?: ?(?<day>\d\d?) ?[日일号])?`,
  String.raw`(?<!\d[./-])(?<first>\d\d?)(?<mark>[-/.]) ?(?<second>\d\d?)\k<mark> ?(?<third>[12]\d{3}|\d\d?)(?!\k<mark>\d)`,
  String.raw`(?<!:)${DAY}[-./ ]{0,2}(?:of |de |d')?${NAME}[-,/ ]{0,2}(?:del? )?(?:${YEAR}|(?<=-)(?<shortYear>\d\d)|(?<shortYear2>\d\d)(?= \d\d:))`,
  `${NAME}[- ]?${DAY}[-, ]{1,2}${YEAR}`,
  String.raw`${YEAR}\.?[- ]${NAME}[- ]${DAY}(?!:)`,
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
  for (const text of typeof source === "string" ? [source] : textsOf(source, document.isHtml)) {
    const date = findDate(text, { tag, timeZone, now: () => document.fetchedAt });
    if (date) return date;
  }
  return null;
}

function* textsOf(node: ParentNode, isHtml: boolean): Generator<string> {
  if (isTag(node)) yield node.attribs.datetime ?? node.attribs.content ?? "";
  yield findElements(node, ({ name, attribs }) => name === "time" && "datetime" in attribs, 1)[0]?.attribs.datetime ??
    "";
  yield textOf(node, isHtml);
}

function findDate(written: string, context: Context): string | null {
  if (!written) return null;
  const text = folded(written.slice(0, MAX_SEARCHED_LENGTH)).trim();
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
    if (date) return date.length < 10 ? date : timed(date, text, match, context);
  }
  return relativeDate(text, context);
}

function timed(day: string, text: string, match: RegExpExecArray, { timeZone }: Context): string {
  const end = match.index + match[0].length;
  return withTime(day, text.slice(Math.max(0, match.index - 50), match.index), text.slice(end, end + 60), timeZone);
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

/** Counts from the fetch, and is no more exact than the phrase: "2 months ago" gives a month. */
function relativeDate(text: string, context: Context): string | null {
  const phrases = [context.tag ?? "en", ...ENGLISHES].flatMap(relativePhrases);
  const [found] = phrases
    .flatMap((phrase) => {
      const match = phrase.pattern.exec(text);
      return match ? { ...phrase, match } : [];
    })
    .sort((first, second) => first.match.index - second.match.index || second.match[0].length - first.match[0].length);
  if (!found) return null;
  const { unit, step, match } = found;
  const count = step * (/^\d/.test(match[1] ?? "") ? Number(match[1]) : 1);
  const now = context.now().getTime();
  if (unit === "second" || unit === "minute" || unit === "hour")
    return new Date(now + count * UNIT_MS[unit]).toISOString();
  const local = new Date(now + offsetMs(now, context.timeZone ?? "UTC"));
  if (unit === "day" || unit === "week") {
    return timed(new Date(local.getTime() + count * UNIT_MS[unit]).toISOString().slice(0, 10), text, match, context);
  }
  local.setUTCMonth(local.getUTCMonth() + (unit === "year" ? 12 * count : count), 1);
  return /^\d{4}/.test(local.toISOString()) ? local.toISOString().slice(0, unit === "year" ? 4 : 7) : null;
}
