/** What Intl knows of how a language writes dates. */
import { byTag, WIDELY_USED, withPlainDigits } from "./locale.ts";

const LOOK_ALIKES: Record<string, string> = { "’": "'", "‐": "-", "‒": "–", "—": "–", ی: "ي", ک: "ك" };

/** The form in which texts and names are compared. */
export function folded(text: string): string {
  const unaccented = withPlainDigits(text)
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u064b-\u0655]/g, "");
  return (
    unaccented
      .normalize("NFC")
      .toLowerCase()
      .replace(/\s+/g, " ")
      .replace(/[’‐‒—یک]/g, (character) => LOOK_ALIKES[character] ?? character)
      // Thai abbreviations have dots inside them.
      .replace(/(?<=\p{sc=Thai})\.(?=\p{sc=Thai})/gu, "")
  );
}

/** A pattern for a word, whose dots may be left out. */
export function literal(word: string): string {
  return word.replace(/[.*+?^${}()|[\]\\]/g, (mark) => (mark === "." ? "\\.?" : `\\${mark}`));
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
  // Hebrew joins "in" to the name.
  const own = monthsOf(tag ?? "en").get(word.replace(/^ב/, "")) ?? monthsOf("en").get(word === "sept" ? "sep" : word);
  if (own) return [own];
  // Other languages' abbreviations, such as "ago" and "set", are too often words.
  return /^[a-z]{0,3}$/.test(word) && word !== "mai"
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
