import type { ParentNode } from "domhandler";
import { CreelError } from "../../util/errors.ts";
import { quote } from "../../util/text/quote.ts";
import { cjkNumber, HAN_NUMERAL, withHanDigitsPlain } from "./cjk-numbers.ts";
import { isCurrency } from "./currency.ts";
import type { PageDocument } from "./document.ts";
import { byTag, supportedTag, unknownLocale, withPlainDigits } from "./locale.ts";
import { APART, numberText, RAISED, SURE_DECIMAL } from "./number-markup.ts";
import { scaleAfter } from "./number-scale.ts";
import { isNegative } from "./number-sign.ts";

/** Like `SURE_DECIMAL`, Arabic's mark for groups is never in doubt. */
const SURE_GROUP = "٬";
/** How much of the text on each side of a number can bear on it. */
const NEARBY = 60;

/** Most are such, and need none of the rules. */
const PLAIN_AMOUNT = /^[$£€]?(\d{1,15}(?:\.\d\d?)?)$/;
const DIGITS = String.raw`\d(?:\d|[.,٫٬](?=\d)){0,400}`;
/** As in `$.99` and `,89 €`. A dot after a word or a rupee sign ends an abbreviation: `Rs.500`, `S/.120`. */
const FRACTION_ALONE = String.raw`(?:(?<![\p{L}\p{M}.,)₹₨৳]|\/ ?)\.(?!(?<=[^\P{Sc}$£€]\.)\d{3})\d{1,400}|(?<=^(?:\p{Sc} ?)?),\d\d?)(?![.,]?\d)`;
const NUMERAL = new RegExp(`${FRACTION_ALONE}|${DIGITS}`, "u");
const SPACED_GROUPS = /(?<![\d.,٫])[1-9]\d{0,2}(?: \d{3}(?!\d)){1,100}/g;
const EXPONENT = /^(?:e([-+]?\d{1,3})\b| ?[×x·] ?10\^([-+−]?\d{1,3})\b)/i;
const RANGE_END = /^(?: ?[-~〜～] ?| to )\p{Sc}?(?=\d)/u;
/** With no currency or digit after them, Han numerals are too often parts of words. */
const HAN_NUMBER = new RegExp(String.raw`(?<![\p{L}\d] ?)${HAN_NUMERAL}{2,30}(?=[\d円元圓]|$)`, "gu");
/** Currencies that have no thousandths, and whose countries do not write them with a decimal comma (Brazil's does). */
const COMMA_GROUPING_CURRENCY = /(?:(?<!R)\$|[£¥₹]) ?[-−(]?$/;

/** Plain, in threes, or in India's twos and a last three. */
const WHOLE_PART = /^(?:\d*|[1-9]\d{0,2}([.,٬])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d{2})+,\d{3})$/;

export interface NumberLocales {
  /** What the caller asked for. */
  chosen: string | undefined;
  /** What the page declares; asked only where it matters. */
  declared: () => string;
}

interface Context extends NumberLocales {
  written: string;
  tag(): string | undefined;
}

/** A number with its exponent or scale, and no sign. */
interface Amount {
  value: number;
  numeral: string;
  fraction: string;
  /** The power of ten of its scale, or 0. */
  exponent: number;
  rest: string;
}

export function numberIn(node: ParentNode, document: PageDocument, chosen: string | undefined): number | null {
  const declared = () => document.languageOf(node);
  const text = numberText(node, document.isHtml, () => supportedTag(chosen ?? declared()));
  return parseNumber(text, { chosen, declared });
}

/** The first number in a text, or null. Throws where it has two readings and nothing says which is meant. */
export function parseNumber(written: string, locales: NumberLocales): number | null {
  const { chosen, declared } = locales;
  if (chosen !== undefined && !supportedTag(chosen)) throw unknownLocale(chosen);
  const plain = PLAIN_AMOUNT.exec(written)?.[1];
  if (plain) return Number(plain);
  const context = { chosen, declared, written, tag: () => supportedTag(chosen ?? declared()) };
  const text = normalise(written, context);
  const match = NUMERAL.exec(text);
  if (!match) return null;
  const before = text.slice(Math.max(0, match.index - NEARBY), match.index).replaceAll(RAISED, "");
  // "Rs .500"
  const isAbbreviated = /^\.\d{3}/.test(match[0]) && isCurrency(/(\p{L}+)\.? $/u.exec(before)?.[1], context.tag);
  const first = amountAt(
    match[0].slice(isAbbreviated ? 1 : 0),
    before,
    text.slice(match.index + match[0].length).slice(0, NEARBY),
    context,
  );
  if (!first) return null;
  const { value, numeral, fraction, rest } = withNextAmounts(first, before, context);
  if (!Number.isFinite(value)) return null;
  if (value === 0) return 0;
  const negative = isNegative({ before, after: rest, numeral, fraction, tag: context.tag });
  if (negative === undefined) throw twoReadings(context, value, -value, "Read it with text() instead.");
  return negative ? -value : value;
}

/** Rewrites the ways of writing a number that need no locale into digits and a few marks. */
function normalise(written: string, { tag }: Context): string {
  const text = withPlainDigits(written)
    .replace(/[，．￥（）]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?![〜゠])\p{Pd}/gu, "-")
    .replace(/[➖˗]/g, "−")
    .replace(/(?<=\d)(?<![.,]\d\d)[.,]?[⁰¹²³⁴-⁹]{2}(?![⁰¹²³⁴-⁹])/, (cents) =>
      /\p{Sc}/u.test(written) ? SURE_DECIMAL + cents.slice(-2).normalize("NFKC") : cents,
    )
    .replace(/(?<=\d)[⁻⁰¹²³⁴-⁹]+/g, (raised) => RAISED + raised.normalize("NFKC"))
    .replace(HAN_NUMBER, withHanDigitsPlain)
    .replace(/(?:(\d{1,9}) ?)?([¼-¾⅐-⅞])/, (_, whole = "0", glyph: string) => {
      const [above = 0, below = 1] = glyph.normalize("NFKC").split("⁄").map(Number);
      return String(Number(whole) + above / below).replace(".", SURE_DECIMAL);
    })
    .replace(/(?<=\d)['’ʼ](?=\d{3}(?!\d))/g, SURE_GROUP)
    .replace(SPACED_GROUPS, (groups) => groups.replaceAll(" ", SURE_GROUP))
    // A dash for no cents, as in `1.299,–`, or for nothing but cents, as in `–,89`.
    .replace(/(?<=\d[.,])\^?[-−]{1,2}(?!\d)/g, "00")
    .replace(/(?<!\d)-(?=([.,])\d\d(?!\d))/, (dash, mark) => (mark === "," || tag()?.startsWith("de") ? "0" : dash));
  // Cents after the sign, or a space, as in `19€99` and `19, 99 €`.
  return /\p{Sc}/u.test(text)
    ? text
        .replace(
          /(?<=\d)(?<![.,٫]\d\d)(?:\^?€\^?| ?\^?€ ?\^| ?€ (?=\d\d$))(?=\d\d(?![\d%€]|[.,]\d| [%€]))/g,
          SURE_DECIMAL,
        )
        .replace(/(?<=^\p{Sc}? ?[\d.,٬]{0,20}\d) ?[.,] (?=\d\d ?\p{Sc}?$)/u, SURE_DECIMAL)
    : text;
}

function amountAt(numeral: string, before: string, after: string, context: Context): Amount | null {
  const digits = numeral.replace(/[,٫](?=\d\d?$)/, ".").replaceAll(SURE_GROUP, ",");
  // 제3조 is Article 3.
  const cjk = /^ ?[\p{sc=Han}\p{sc=Hang}]/u.test(after) && !before.endsWith("제") && cjkNumber(digits + after);
  if (cjk) {
    const exponent = Math.round(Math.log10(cjk.value / Number(digits.replaceAll(",", ""))));
    return { value: cjk.value, numeral, fraction: "", exponent, rest: (numeral + after).slice(cjk.length) };
  }
  const decimalMark = /^[1-9]\d{0,2}[.,]\d{3}$/.test(numeral)
    ? settle(numeral, before, after, context)
    : [".", ",", SURE_DECIMAL].find((mark) => isNumeral(numeral, mark));
  if (decimalMark === undefined) return null;

  const [whole = "", fraction = ""] = numeral.split(decimalMark);
  // Multiplying would round: 1.1 * 100 is not 110.
  const times = (power: number) => Number(`0${whole.replace(/\D/g, "")}.${fraction}e${power}`);
  const [scientific, power, raisedPower] = EXPONENT.exec(after) ?? [];
  if (scientific) {
    const value = times(Number(power ?? raisedPower?.replace("−", "-")));
    return { value, numeral, fraction, exponent: 0, rest: after.slice(scientific.length) };
  }
  const scale = scaleAfter({ value: times(0), before, after, tag: context.tag });
  const [exponent = 0, other] = scale?.exponents ?? [];
  if (other !== undefined) throw twoReadings(context, times(exponent), times(other), "Read it with text() instead.");
  return { value: times(exponent), numeral, fraction, exponent, rest: after.slice(scale?.length) };
}

/** In `2 million 300 thousand` the next amount is part of the first, and in `10-15k` it has the first one's scale. */
function withNextAmounts(amount: Amount, before: string, context: Context): Amount {
  const { value, exponent, rest } = amount;
  const joint = (exponent > 0 ? /^\.? (?=\d)/ : RANGE_END).exec(rest)?.[0];
  const numeral = joint && /^\d{1,4}(?:[.,]\d\d?)?(?= ?\p{L})/u.exec(rest.slice(joint.length))?.[0];
  const after = joint && numeral ? rest.slice(joint.length + numeral.length) : "";
  const next = numeral && amountAt(numeral, exponent > 0 ? "" : before, after, context);
  if (!next || next.exponent === 0) return amount;
  if (exponent === 0) {
    const scaled = Number((value * 10 ** next.exponent).toPrecision(15));
    return scaled < next.value ? { ...amount, value: scaled } : amount;
  }
  // "3M 12k" are two counts.
  const isPart = next.value < 10 ** exponent && !amount.fraction && /^ \p{L}{2}/u.test(after);
  return isPart ? withNextAmounts({ ...next, value: value + next.value }, before, context) : amount;
}

function isNumeral(numeral: string, decimalMark: string): boolean {
  const [whole = "", fraction = "", ...more] = numeral.split(decimalMark);
  return more.length === 0 && WHOLE_PART.test(whole) && /^\d*$/.test(fraction);
}

/** The decimal mark for a numeral such as `1,299`. */
function settle(numeral: string, before: string, after: string, context: Context): string {
  const mark = numeral.includes(",") ? "," : ".";
  const isChosen = context.chosen !== undefined;
  if (!isChosen && mark === "," && (COMMA_GROUPING_CURRENCY.test(before) || /^ ?[円元원]/.test(after))) return ".";
  const tag = context.tag();
  const marks = tag ? marksOf(tag) : undefined;
  if (marks && (isChosen || mark === marks.decimal || mark === marks.group)) return marks.decimal;
  const language = context.declared();
  const why = language
    ? `the page's language, ${quote(language)}, does not settle it`
    : "the page declares no language";
  const advice = `Give number() a locale: { locale: "en" } reads 1,234.5 and { locale: "de" } reads 1.234,5.`;
  throw twoReadings(context, numeral.replace(mark, ""), `${numeral.replace(mark, ".")}, and ${why}`, advice);
}

function twoReadings({ written }: Context, one: number | string, other: number | string, advice: string): CreelError {
  const shown = written.replaceAll(APART.trim(), "").trim();
  return new CreelError(`The number in ${quote(shown)} could be ${one} or ${other}. ${advice}`);
}

const marksOf = byTag((tag) => {
  const parts = new Intl.NumberFormat(tag, { numberingSystem: "latn" }).formatToParts(1234567.5);
  const markOf = (type: string) => parts.find((part) => part.type === type)?.value;
  return { decimal: markOf("decimal") ?? ".", group: markOf("group") };
});
