/** What Intl knows of how a language writes dates. */
import { LRUCache } from "lru-cache";
import { withPlainDigits } from "./locale.ts";

export type Unit = "second" | "minute" | "hour" | "day" | "week" | "month" | "year";

/** A phrase such as "2 days ago". Its pattern captures the count, where it has one. */
export interface RelativePhrase {
  pattern: RegExp;
  unit: Unit;
  /** How many units from now it means, for each one of its count. */
  step: number;
}

/** Tried for a month's name that neither the page's language nor English has. */
const WIDELY_USED = "de fr es it pt nl sv da nb fi pl cs sk hr hu ro ru uk bg el tr id ar he hi".split(" ");
const UNITS: Unit[] = ["second", "minute", "hour", "day", "week", "month", "year"];
/** One for each plural form that a language may have. */
const SAMPLE_COUNTS = [1, 2, 3, 5, 11, 21];

/** The form in which texts and names are compared. */
export function folded(text: string): string {
  const unaccented = withPlainDigits(text)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");
  return unaccented.normalize("NFC").toLowerCase().replace(/\s+/g, " ").replaceAll("’", "'");
}

function byTag<Value extends object>(make: (tag: string) => Value): (tag: string) => Value {
  const cache = new LRUCache<string, Value>({ max: 200, memoMethod: make });
  return (tag) => cache.memo(tag);
}

const monthsOf = byTag((tag) => {
  const months = new Map<string, number>();
  for (const month of ["long", "short"] as const) {
    // Beside a day, many languages put the month in another case.
    for (const day of [undefined, "numeric"] as const) {
      const format = new Intl.DateTimeFormat(tag, { month, day, calendar: "gregory", timeZone: "UTC" });
      for (let index = 0; index < 12; index++) {
        const name = format.formatToParts(Date.UTC(2001, index, 15)).find(({ type }) => type === "month")?.value ?? "";
        months.set(folded(name).replace(/^(?:de |d')|[.॰]$/g, ""), index + 1);
      }
    }
  }
  return months;
});

/** The months, from 1, that a word may name. More than one where languages disagree and none of them is the page's. */
export function monthsNamed(word: string, tag: string | undefined): number[] {
  const own = monthsOf(tag ?? "en").get(word) ?? monthsOf("en").get(word === "sept" ? "sep" : word);
  if (own) return [own];
  // Other languages' abbreviations, such as "ago" and "set", are too often words.
  return word.length < 4 && word !== "mai"
    ? []
    : [...new Set(WIDELY_USED.flatMap((other) => monthsOf(other).get(word) ?? []))];
}

/** The order of a numeric date, such as `dmy`. Empty for English of no country, which has two. */
export function fieldOrder(tag: string): string {
  const { language, region } = new Intl.Locale(tag);
  return language === "en" && !region ? "" : fieldsOf(tag).join("");
}

const fieldsOf = byTag((tag) =>
  new Intl.DateTimeFormat(tag, { calendar: "gregory", timeZone: "UTC" })
    .formatToParts(0)
    .flatMap(({ type }) => (type === "day" || type === "month" || type === "year" ? type.charAt(0) : [])),
);

export const relativePhrases = byTag((tag) => {
  const phrases = new Map<string, RelativePhrase>();
  const add = (written: string, unit: Unit, step: number) => {
    const count = tag.startsWith("en") ? String.raw`(\d{1,4}|an?|one) ?` : String.raw`(\d{1,4}) ?`;
    const source = folded(written)
      .replace(/[.*+?^${}()|[\]\\]/g, (mark) => (mark === "." ? "\\.?" : `\\${mark}`))
      .replace(/\d+ ?/, count);
    const pattern = new RegExp(
      String.raw`(?<![\p{sc=Latin}\p{sc=Cyrl}\d]|\d[.,])${source}(?![\p{sc=Latin}\p{sc=Cyrl}])`,
      "u",
    );
    phrases.set(source, { pattern, unit, step });
  };
  for (const style of ["long", "short", "narrow"] as const) {
    const format = new Intl.RelativeTimeFormat(tag, { style });
    for (const unit of UNITS) {
      for (const count of SAMPLE_COUNTS) {
        for (const sign of [-1, 1]) {
          const written = folded(format.format(sign * count, unit));
          // Some languages abbreviate to a mere sign, as in "-2 d".
          if (/^[\p{L}\d]/u.test(written)) add(written, unit, /\d/.test(written) ? sign : sign * count);
        }
      }
    }
  }
  const named = new Intl.RelativeTimeFormat(tag, { numeric: "auto" });
  for (const days of [-2, -1, 0, 1, 2]) {
    const written = folded(named.format(days, "day"));
    if (!/\d/.test(written)) add(written, "day", days);
  }
  if (tag.startsWith("en")) add("just now", "second", 0);
  return [...phrases.values()];
});
