/** Rewrites the years and dates of other calendars, in folded text, as Gregorian ones. Intl knows their names and rules. */
import { HAN_NUMERAL, hanNumber } from "./cjk-numbers.ts";
import { folded, literal, monthsNamed } from "./date-words.ts";
import { byTag } from "./locale.ts";

const DAY_MS = 86_400_000;
const BUDDHIST_LEAD = 543;
/** A Thai year of two digits is Buddhist from 2540 (1997), and Gregorian below that. */
const FIRST_SHORT_BUDDHIST_YEAR = 40;
const HAN_FIELD = new RegExp(`${HAN_NUMERAL}{1,4}(?= ?[年月日号號時时点點分])`, "gu");
const THAI_SHORT_YEAR = /(?<=\d ?(\p{sc=Thai}{2,10})\.? ?|(?<![\d/.-])\d\d?[/.-]\d\d?[/.-])\d\d(?![\d:]|[/.-]\d)/gu;

/** Those that count from the Hijra, with the languages that use them, and the length of their years. */
const HIJRI = [
  { calendar: "persian", languages: ["fa", "ps"], yearDays: 365.2422, epoch: Date.UTC(622, 2, 21) },
  { calendar: "islamic-umalqura", languages: ["ar"], yearDays: 354.367, epoch: Date.UTC(622, 6, 19) },
];
type Hijri = (typeof HIJRI)[number];

export function inGregorian(written: string, tag: string | undefined): string {
  const language = tag?.split("-")[0] ?? "";
  let text = written;
  if (language === "ja" || language === "zh" || /\p{sc=Han}|reiwa|heisei|showa|minguo/u.test(text)) {
    text = withoutEras(text, tag ?? "");
  }
  if (language === "th" || language === "lo" || /\p{sc=Thai}|\d b\.?e\b|\bb\.?e\.? \d/u.test(text)) {
    text = withoutBuddhistYears(text);
  }
  return /(?<!\d)1[34]\d\d(?!\d)/.test(text)
    ? HIJRI.reduce((all, one) => withoutHijri(all, one, language), text)
    : text;
}

function partsOf(format: Intl.DateTimeFormat, time: number): Record<string, string> {
  return Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
}

/** For each era's name, the Gregorian year before its first. */
const erasOf = byTag((tag) => {
  const eras = new Map<string, number>();
  for (const era of ["long", "narrow"] as const) {
    const format = new Intl.DateTimeFormat(tag, { era, year: "numeric", timeZone: "UTC" });
    for (let year = tag.endsWith("roc") ? 2000 : 1875; year < 2100; year += 10) {
      const parts = partsOf(format, Date.UTC(year, 6));
      eras.set(folded(parts.era ?? ""), year - (Number(parts.year) || 1));
    }
  }
  return eras;
});

function withoutEras(written: string, tag: string): string {
  const tags = ["ja-u-ca-japanese", "en-u-ca-japanese", "zh-TW-u-ca-roc", "zh-u-ca-roc", "en-u-ca-roc"];
  const eras = new Map(tags.flatMap((one) => [...erasOf(one)]));
  // 令7 is short for 令和7.
  for (const [name, start] of erasOf(tags[0] ?? "")) eras.set(name.charAt(0), start);
  const names = [...eras.keys()].sort((first, second) => second.length - first.length).map(literal);
  const eraYear = new RegExp(String.raw`(?<![a-z])(${names.join("|")})\.? ?(元|\d{1,3})(?!\d)(?=(.?.?.?.?.?))`, "gu");

  const text = written
    .replace(HAN_FIELD, (numeral) => String(hanNumber(numeral)))
    .replace(eraYear, (all, name: string, year: string, next: string) => {
      const isDate = name.length > 1 || /^(?:年|([./-])\d\d?\1\d)/.test(next);
      return isDate ? ` ${(eras.get(name) ?? 0) + (Number(year) || 1)}` : all;
    })
    // The year is often given in both ways.
    .replace(/(\d{4} ?年?) ?\([^()]{0,4}\d{4} ?年?\)/g, "$1");
  const isTaiwanese = /^zh-(?:TW|Hant)/.test(tag);
  const minguo = isTaiwanese
    ? /(?<![\d./-])1[0-4]\d(?=([./-])\d\d?\1\d\d?(?!\d|\.\d)| ?年 ?\d)/g
    : /(?<!\d)1[01]\d(?=年\d\d?月\d)/g;
  return isTaiwanese || !tag ? text.replace(minguo, (year) => String(Number(year) + (eras.get("minguo") ?? 0))) : text;
}

function withoutBuddhistYears(text: string): string {
  const gregorian = (year: number) => String(year - BUDDHIST_LEAD);
  return text
    .replace(/(?:เดือน|(?:ปี ?)?(?:[พค] ?ศ\.?|พุทธศักราช)|ปี(?= ?\d{4})|\bb\.?e\b\.?) ?/g, " ")
    .replace(/ +/g, " ")
    .replace(THAI_SHORT_YEAR, (year, month: string | undefined) => {
      if (month && monthsNamed(month, "th").length === 0) return year;
      return Number(year) < FIRST_SHORT_BUDDHIST_YEAR ? `20${year}` : gregorian(2500 + Number(year));
    })
    .replace(/(?<!\d)2[4-6]\d\d(?!\d)/g, (year) => gregorian(Number(year)));
}

const fieldFormats = byTag((calendar) => new Intl.DateTimeFormat("en", { calendar, timeZone: "UTC" }));

/** Walks from an estimate to the day that Intl writes so. */
function dayOf({ calendar, yearDays, epoch }: Hijri, year: number, month: number, day: number): number | undefined {
  const estimate = epoch + Math.round((year - 1 + (month - 1) / 12) * yearDays + day) * DAY_MS;
  for (let shift = -6; shift <= 6; shift++) {
    const parts = partsOf(fieldFormats(calendar), estimate + shift * DAY_MS);
    if (`${parts.year} ${parts.month} ${parts.day}` === `${year} ${month} ${day}`) return estimate + shift * DAY_MS;
  }
  return undefined;
}

const hijriMonths = byTag((calendar) => {
  const hijri = HIJRI.find((one) => one.calendar === calendar) as Hijri;
  const months = new Map<string, number>();
  for (const tag of ["en", "id", "tr", "fa", "fa-AF", "ar"]) {
    const format = new Intl.DateTimeFormat(tag, { calendar, month: "long", day: "numeric", timeZone: "UTC" });
    for (let month = 1; month <= 12; month++) {
      months.set(folded(partsOf(format, dayOf(hijri, 1400, month, 15) ?? 0).month ?? ""), month);
    }
  }
  return months;
});

function withoutHijri(text: string, hijri: Hijri, language: string): string {
  // A day that the calendar lacks is no date, and must not be read as a Gregorian one.
  const gregorian = (year: string, month: number | string, day: string): string => {
    const time = dayOf(hijri, Number(year), Number(month), Number(day));
    return time === undefined ? "" : new Date(time).toISOString().slice(0, 10);
  };
  const months = hijriMonths(hijri.calendar);
  const name = `(?<name>${[...months.keys()].map(literal).join("|")})`;
  const [year, day] = [String.raw`(?<year>1[34]\d\d)`, String.raw`(?<day>\d\d?)`];
  const numeric = String.raw`(?<mark>[/.-])(?<month>\d\d?)\k<mark>`;
  const forms = [`${day} ${name}(?: ماه)?[,،]? ${year}`, `(?<![a-z])${name} ${day}, ${year}`];
  const isMarked = hijri.calendar !== "persian" && /\d ?(?:هـ?|ah)(?!\p{L})/u.test(text);
  if (hijri.languages.includes(language) || isMarked) forms.push(year + numeric + day, day + numeric + year);
  return forms.reduce(
    (all, form) =>
      all.replace(new RegExp(String.raw`(?<!\d)${form}(?!\d)`, "gu"), (...match) => {
        const fields: Record<string, string> = match.at(-1);
        return gregorian(fields.year ?? "", fields.month ?? months.get(fields.name ?? "") ?? 0, fields.day ?? "");
      }),
    text,
  );
}
