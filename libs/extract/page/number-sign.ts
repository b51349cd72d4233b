/** Whether a number is negative, by what is written around it. */
import { CURRENCY_LIKE, isCurrency } from "./currency.ts";

export interface Surroundings {
  /** The text on each side, cut to its nearest part, with every dash but the minus sign written as a hyphen. */
  before: string;
  after: string;
  numeral: string;
  fraction: string;
  tag(): string | undefined;
}

const UNIT = `(?:(${CURRENCY_LIKE}) ?)?`;
const pattern = (source: string) => new RegExp(source, "u");

/** After a letter or a digit, a hyphen joins a name, as in `A-17`. */
const MINUS = pattern(String.raw`(?<![\p{L}\p{M}\d-])(?:-|− ?)${UNIT}$`);
const MINUS_AFTER_WORD = pattern(String.raw`(?<!\p{L})(${CURRENCY_LIKE})[-−]$`);
/** With a space after it, a dash may also end a label or start an item of a list. */
const SPACED_MINUS = pattern(String.raw`(?:^|: )(?:\p{Sc} ?)?- ${UNIT}$`);
const ONLY_A_UNIT = pattern(String.raw`^ ?(?:%|(${CURRENCY_LIKE}))?(?: \||$)`);
const OPENING = pattern(String.raw`(?:^|: ?|\| )${UNIT}\( ?${UNIT}$`);
const CLOSING = pattern(String.raw`^ ?${UNIT}(?:\| )?\) ?${UNIT}(?:\||$)`);
const LAST_WORD = pattern(String.raw`(?<!\p{L})(${CURRENCY_LIKE}) ?$`);

/** Undefined where it could be either. */
export function isNegative(around: Surroundings): boolean | undefined {
  const { before, after, fraction, tag } = around;
  if (!/[-−(△▲]/.test(before + after)) return false;
  // Intl lacks many local abbreviations, so in what looks like an amount any short word counts.
  const minus = MINUS.exec(before);
  const isShort = (minus?.[1]?.length ?? 0) <= 4 && (fraction.length === 2 || (minus?.index === 0 && after === ""));
  const areMoney = (match: RegExpExecArray | null) =>
    match?.slice(1).every((word) => !word || isCurrency(word, tag)) ?? false;
  if (minus && (isShort || areMoney(minus))) return true;

  const word = MINUS_AFTER_WORD.exec(before)?.[1];
  if (word && (before.endsWith("−") || (fraction.length === 2 && isCurrency(word, tag)))) return true;
  if (areMoney(SPACED_MINUS.exec(before)) && areMoney(ONLY_A_UNIT.exec(after))) return true;
  if (/[△▲] ?\p{Sc}?$/u.test(before)) return tag()?.startsWith("ja") ?? false;

  // After a space, a dash may also start the end of a range, as it does in "$5.00 -".
  const isPlain = fraction.length === 2 && !/\p{Sc} ?$/u.test(before);
  const trailing = (isPlain ? /^ ?(?:\p{Sc} ?)?[-−]/u : /^(?:-| ?−)/).exec(after)?.[0];
  const end = trailing ? ONLY_A_UNIT.exec(after.slice(trailing.length)) : null;
  if (areMoney(end)) {
    // "¥1,000-" is a whole amount, and "2020-" a range with no end.
    const isAmount = Boolean(end?.[1]) || /\D/.test(around.numeral);
    return fraction !== "" || (isAmount && !isCurrency(LAST_WORD.exec(before)?.[1], tag));
  }
  return isInAccountingBrackets(around);
}

/** Brackets also hold counts and ratings, as in `(128)` and `(4.5)`, and prices after a name. */
function isInAccountingBrackets({ before, after, numeral, fraction, tag }: Surroundings): boolean | undefined {
  const [opening, closing] = [OPENING.exec(before), CLOSING.exec(after)];
  if (!opening || !closing) return false;
  const words = [...opening.slice(1), ...closing.slice(1)].filter(Boolean);
  // "(5 KM)" is more likely a distance than a loss in Bosnia.
  const isSure = (word: string) => fraction.length === 2 || !/^[A-Z][A-Za-z]?$/.test(word) || opening.includes(word);
  if (words.length > 0) return words.every((word) => isSure(word) && isCurrency(word, tag));
  if (fraction.length !== 2) return fraction !== "" && /\d\D\d{3}\D/.test(numeral);
  return /^[1-5]\D\d\d$/.test(numeral) ? undefined : true;
}
