/** The words and letters that multiply a number, as in `1.5 million` and `1.2k`. */
import { CURRENCY_LIKE, isCurrency } from "./currency.ts";
import { byTag, WIDELY_USED } from "./locale.ts";

export interface Scale {
  /** The powers of ten that it may stand for. More than one is a text with two readings. */
  exponents: number[];
  /** How much of the text after the number it takes. */
  length: number;
}

export interface Scaled {
  value: number;
  before: string;
  after: string;
  tag(): string | undefined;
}

/** In wide use, but not in Intl. Those in the second list are also units, and count only in an amount of money. */
const UNLISTED = { bn: 9, mln: 6, bln: 9, trn: 12, tsd: 3, lakh: 5, lac: 5, crore: 7 };
const UNLISTED_IN_MONEY = new Map(Object.entries({ mm: 6, mn: 6, mil: 6, mill: 6, bil: 9, tn: 12, l: 5, cr: 7 }));
/** One for each plural form that a language may have. */
const SAMPLE_COUNTS = [1, 1.5, 2, 3, 5];
const WORDS = /^ ?([\p{L}\p{M}]+)(?:\.? ([\p{L}\p{M}]+))?/u;
const UNSPACED_SCRIPT = /^[\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const CURRENCY_BEFORE = new RegExp(String.raw`(?<!\p{L})(${CURRENCY_LIKE}) ?[-−(]?$`, "u");
const CURRENCY_AFTER = new RegExp(String.raw`^ ?(${CURRENCY_LIKE})(?!\p{L})`, "u");
/** English for what is counted: "views", "people", "sold", "watching". */
const COUNTED = /^(?:\+|[ |]+(?:(?:\p{Ll}+ )?\p{L}\p{Ll}+[^\P{Ll}su]s|people|sold|\p{Ll}{3,}(?:ed|ing))(?!\p{L}))/u;
/** Screens, races, carats and a pension plan. */
const NAMED_WITH_K = new Set([2, 4, 5, 6, 8, 9, 10, 14, 18, 22, 24, 401]);

const scalesOf = byTag((tag) => {
  const scales = new Map<string, number>();
  for (const compactDisplay of ["long", "short"] as const) {
    const format = new Intl.NumberFormat(tag, { notation: "compact", compactDisplay, numberingSystem: "latn" });
    for (let power = 3; power <= 12; power++) {
      for (const count of SAMPLE_COUNTS) {
        const parts = format.formatToParts(count * 10 ** power);
        const valuesOf = (wanted: string) => parts.flatMap(({ type, value }) => (type === wanted ? value : []));
        const word = valuesOf("compact").join(" ").toLowerCase().replaceAll(".", "").replace(/\s/g, " ");
        const digits = valuesOf("integer").join("").length;
        if (word && digits > 0 && !scales.has(word)) scales.set(word, power + 1 - digits);
      }
    }
  }
  if (tag === "en") for (const [word, exponent] of Object.entries(UNLISTED)) scales.set(word, exponent);
  return scales;
});

export function scaleAfter(number: Scaled): Scale | undefined {
  const { after } = number;
  const [both = "", first = "", second] = WORDS.exec(after) ?? [];
  if (!first) return undefined;
  const tag = number.tag();
  const word = first.toLowerCase();
  const own = scalesOf(tag ?? (UNSPACED_SCRIPT.test(word) ? "th" : "en"));
  const length = after.indexOf(first) + first.length;

  const ofBoth = second && own.get(`${word} ${second.toLowerCase()}`);
  if (ofBoth) return { exponents: [ofBoth], length: both.length };
  if (UNSPACED_SCRIPT.test(word)) {
    const [start, exponent] = [...own].findLast(([known]) => word.startsWith(known)) ?? [];
    return start && exponent ? { exponents: [exponent], length: length - first.length + start.length } : undefined;
  }
  // "5m²", "4K60"
  if (/^\p{N}/u.test(after.slice(length)) && word.length === 1) return undefined;

  let exponents: number[];
  if (word.length === 1) exponents = letterExponents(first, own.get(word), number, after.slice(length));
  else exponents = wordExponents(word, own.get(word), number, after.slice(length));
  return exponents.length > 0 ? { exponents, length } : undefined;
}

function wordExponents(word: string, own: number | undefined, number: Scaled, rest: string): number[] {
  const english = scalesOf("en");
  const known = own ?? english.get(word) ?? (word.length > 3 ? english.get(word.replace(/s$/, "")) : undefined);
  if (known) return [known];
  const inMoney = UNLISTED_IN_MONEY.get(word);
  if (inMoney && isMoney(number, rest)) return [inMoney];
  const isLatin = /^\p{sc=Latin}/u.test(word);
  // Many pages declare English by mistake. But other languages' short words, such as "bill" and "bin", may be English.
  const tag = number.tag();
  const mayBeForeign = tag
    ? /^en\b/.test(tag) && /^m(?:[^aeiouy]{2}|io)$|^[mb]il.{3}/.test(word)
    : /^m[^aeouy]|^[mb]il.{3}/.test(word);
  if (word.length < 3 || (isLatin && !mayBeForeign)) return [];
  const foreign = [...new Set(WIDELY_USED.flatMap((other) => scalesOf(other).get(word) ?? []))];
  return isLatin && foreign.every((exponent) => exponent === 3) ? [] : foreign;
}

/** A letter may as well be a unit or part of a name: `2700K`, `5 m`, `4K monitor`. */
function letterExponents(letter: string, own: number | undefined, number: Scaled, rest: string): number[] {
  const { value, after } = number;
  const lower = letter.toLowerCase();
  const exponent = own ?? scalesOf("en").get(lower) ?? UNLISTED_IN_MONEY.get(lower);
  if (!exponent) return [];
  const isEnglish = /^en\b/.test(number.tag() ?? "en");
  const isSpaced = after.startsWith(" ");
  // "$5 T-shirt", "$9 L"
  const isWord = /^[-&'’]\p{L}/u.test(rest) && (isSpaced || lower === "t");
  const isRare = lower === "l" ? !/(?:₹|Rs\.?|INR) ?$/.test(number.before) : letter === "t" && isSpaced;
  if (isWord || isRare) return [];
  if (isMoney(number, rest)) return [exponent];
  if (value >= 1000 || /^\/[a-z]\b/.test(rest)) return [];

  const isCounted = COUNTED.test(rest);
  const hasWord = /^(?: |-)?\p{L}/u.test(rest);
  const isWhole = Number.isInteger(value);
  if (lower === "k") {
    if (isCounted || !isWhole) return [exponent];
    const isKelvin = isSpaced && letter === "K" && (isEnglish || value >= 100);
    return isKelvin || (hasWord && !isSpaced && NAMED_WITH_K.has(value) && (isEnglish || isName(rest)))
      ? []
      : [exponent];
  }
  if (letter === lower) return isEnglish && !isSpaced && isCounted && "mb".includes(letter) ? [exponent] : [];
  if (!isEnglish && own) return hasWord || !isWhole || letter === "M" ? [exponent] : [];
  if (letter !== "M" && letter !== "B") return [];
  if (isCounted) return [exponent];
  if (!hasWord) return isWhole && (isSpaced || /\p{L} ?$/u.test(number.before)) ? [] : [exponent];
  return isWhole || isSpaced ? [] : isEnglish ? [0, exponent] : [exponent];
}

/** "4K UHD", "4K-Fernseher" */
function isName(rest: string): boolean {
  return /^(?:-| \p{Lu}{2}| Ultra| Gold)/u.test(rest);
}

function isMoney({ before, tag }: Scaled, rest: string): boolean {
  // "5 m €2" is a length and its price.
  const next = CURRENCY_AFTER.exec(rest);
  const isNextOwn = next && !/^ ?\d/.test(rest.slice(next[0].length));
  return isCurrency(CURRENCY_BEFORE.exec(before)?.[1], tag) || Boolean(isNextOwn && isCurrency(next[1], tag));
}
