import { LRUCache } from "lru-cache";
import { CreelError } from "../../util/errors.ts";
import { quote } from "../../util/text/quote.ts";
import { supportedTag, unknownLocale, withPlainDigits } from "./locale.ts";
import type { LayoutMarks } from "./text.ts";

/** Keeps the digits of two cells, or of a number and its footnote, from being read as one number. */
export const NUMBER_MARKS: LayoutMarks = { apart: " | ", raised: "^" };

/** Arabic has marks of its own for decimals and for groups, so neither is ever in doubt. */
const SURE_DECIMAL = "٫";
const SURE_GROUP = "٬";

/** Digits and the marks between them; or a fraction alone, as in `$.99` but not in `Rs.500`. */
const NUMERAL = /(?:\d|(?<![\p{L}.,])\.(?=\d))(?:\d|[.,٫٬](?=\d)){0,400}/u;
const SPACED_GROUPS = /(?<![\d.,٫])[1-9]\d{0,2}(?: \d{3}(?!\d)){1,100}/g;
const MINUS_BEFORE = /(?<![\p{L}\d-])(?:[-–]|− ?)(?:[A-Z]{0,3}\p{Sc} ?|[A-Z]{3} )?$/u;
const EXPONENT = /^e[-+]?\d{1,3}\b/i;
/** Currencies that have no thousandths, and whose countries do not write them with a decimal comma (Brazil's does). */
const COMMA_GROUPING_CURRENCY = /(?:(?<!R)\$|[£¥₹]) ?$/;

/** Plain, in threes, or in India's twos and a last three. */
const WHOLE_PART = /^(?:\d*|[1-9]\d{0,2}([.,٬])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d{2})+,\d{3})$/;

export interface NumberLocales {
  /** What the caller asked for. */
  chosen: string | undefined;
  /** What the page declares; asked only for an ambiguous number. */
  declared: () => string;
}

/** The first number in a text, or null. Throws where it has two readings and nothing says which is meant. */
export function parseNumber(written: string, locales: NumberLocales): number | null {
  const chosenMarks = locales.chosen === undefined ? undefined : marksOfChosen(locales.chosen);
  const text = normalise(written);
  const match = NUMERAL.exec(text);
  if (!match) return null;
  const [numeral] = match;
  const before = text.slice(Math.max(0, match.index - 8), match.index);

  const decimalMark = /^[1-9]\d{0,2}[.,]\d{3}$/.test(numeral)
    ? (chosenMarks?.decimal ?? settle(numeral, before, written, locales.declared()))
    : [".", ",", SURE_DECIMAL].find((mark) => isNumeral(numeral, mark));
  if (decimalMark === undefined) return null;

  const [whole = "", fraction = "0"] = numeral.split(decimalMark);
  const exponent = EXPONENT.exec(text.slice(match.index + numeral.length))?.[0] ?? "";
  const value = Number(`${whole.replace(/\D/g, "")}.${fraction}${exponent}`);
  if (!Number.isFinite(value)) return null;
  return value !== 0 && isNegative(before, fraction) ? -value : value;
}

/** A hyphen after a letter joins a name, as in `A-17`, except between a currency's code and a price: `CHF-5.00`. */
function isNegative(before: string, fraction: string): boolean {
  return MINUS_BEFORE.test(before) || (fraction.length === 2 && /\b[A-Z]{3}-$/.test(before));
}

/** Rewrites the ways of writing a number that need no locale into digits and four marks. */
function normalise(written: string): string {
  const text = withPlainDigits(written)
    .replace(/[，．－￥]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?<=\d)['’ʼ](?=\d{3}(?!\d))/g, SURE_GROUP)
    .replace(SPACED_GROUPS, (groups) => groups.replaceAll(" ", SURE_GROUP))
    // No cents, as in `1.299,–`.
    .replace(/(?<=\d[.,])[-–—](?!\d)/g, "00");
  // Cents after the sign or raised, as in `19€99` and `$19<sup>99</sup>`.
  return /\p{Sc}/u.test(text)
    ? text.replace(/(?<=\d)(?<![.,]\d\d)(?:\^?€\^?|[.,]?\^[.,]?)(?=\d\d(?!\d))/g, SURE_DECIMAL)
    : text;
}

function isNumeral(numeral: string, decimalMark: string): boolean {
  const [whole = "", fraction = "", ...more] = numeral.split(decimalMark);
  return more.length === 0 && WHOLE_PART.test(whole) && /^\d*$/.test(fraction);
}

/** The decimal mark for a numeral such as `1,299`, where the caller chose no locale. */
function settle(numeral: string, before: string, written: string, language: string): string {
  const mark = numeral.includes(",") ? "," : ".";
  if (mark === "," && COMMA_GROUPING_CURRENCY.test(before)) return ".";
  const marks = marksOf(language);
  if (marks && (mark === marks.decimal || mark === marks.group)) return marks.decimal;
  const why = language
    ? `the page's language, ${quote(language)}, does not settle it`
    : "the page declares no language";
  const shown = written.replaceAll(NUMBER_MARKS.apart.trim(), "").trim();
  throw new CreelError(
    `The number in ${quote(shown)} could be ${numeral.replace(mark, "")} or ${numeral.replace(mark, ".")}, and ${why}. ` +
      `Give number() a locale: { locale: "en" } reads 1,234.5 and { locale: "de" } reads 1.234,5.`,
  );
}

interface Marks {
  decimal: string;
  group: string | undefined;
}

const marksByLocale = new LRUCache<string, Marks>({ max: 200 });

function marksOfChosen(locale: string): Marks {
  const marks = marksOf(locale);
  if (!marks) throw unknownLocale(locale);
  return marks;
}

function marksOf(locale: string): Marks | undefined {
  const cached = marksByLocale.get(locale);
  const tag = cached ? undefined : supportedTag(locale);
  if (!tag) return cached;
  const parts = new Intl.NumberFormat(tag, { numberingSystem: "latn" }).formatToParts(1234567.5);
  const markOf = (type: string) => parts.find((part) => part.type === type)?.value;
  const marks = { decimal: markOf("decimal") ?? ".", group: markOf("group") };
  marksByLocale.set(structuredClone(locale), marks);
  return marks;
}
