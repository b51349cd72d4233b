/** Chinese, Japanese and Korean numbers, which have units between their digits: `1万2000`, `3억 5천만`. */

const UNITS = ["十십", "百백", "千천", "万萬만", "億亿억", "兆조"];
const POWERS = [1, 2, 3, 4, 8, 12];
const UNIT = `[${UNITS.join("")}]`;
const HAN_DIGITS = "〇一二三四五六七八九";
export const HAN_NUMERAL = `[${HAN_DIGITS}零两十百千万萬億亿]`;

const DIGITS = String.raw`(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?`;
/** In Chinese these also start the names of units, such as 千克 for a kilogram, and 兆 alone is "mega". */
const NOT_A_UNIT = String.raw`(?!千[克米瓦卡焦帕赫伏升兆葉代]|千字[节節]|千[位比]|百[分帕度货貨]|[兆조](?! ?[\d円元圓원]|$|[美日欧歐]元| ?달러|ドル)|만[큼두화])`;
/** After a space, most units may as well start a word. */
const SPACE = String.raw`(?: (?=[万萬億亿]|${UNIT}+(?:[円元원명개]|(?!\p{L}))))?`;
const UNITS_RUN = `(?:${SPACE}${NOT_A_UNIT}${UNIT}){1,3}`;
/** After a space, digits with no unit of their own belong to the number only before a currency. */
const LAST_DIGITS = String.raw`(?:零?(?:\d,)?\d{1,4}(?![\d,.]?\d)| (?:\d,)?\d{1,4}(?= ?[円元원명개])| \d,?\d{3}$)`;
const NUMBER = new RegExp(`^${DIGITS}${UNITS_RUN}(?:[ 零]?${DIGITS}${UNITS_RUN}){0,8}${LAST_DIGITS}?`, "u");
const TOKEN = new RegExp(`${DIGITS}|${UNIT}`, "gu");

/** The number that a text starts with, if it has such units. */
export function cjkNumber(text: string): { value: number; length: number } | undefined {
  const written = NUMBER.exec(text)?.[0];
  if (!written) return undefined;
  const { value, length } = sum(written);
  // In speech the last unit is left out: 1万2 is 12,000.
  const [, unit = "", digit] = /([万萬千])(\d)$/.exec(written) ?? [];
  const isClipped = digit && !/^[円人件]/.test(text.slice(written.length));
  return { value: isClipped ? value + Number(digit) * (10 ** (powerOf(unit) - 1) - 1) : value, length };
}

/** The value of a numeral such as 二十五 or 二〇二五. */
export function hanNumber(numeral: string): number {
  return sum(withHanDigitsPlain(numeral)).value;
}

export function withHanDigitsPlain(numeral: string): string {
  const plain = numeral
    .replace(/(?<=[十百千万萬億亿])零/g, " ")
    .replace(/[零两]/g, (one) => (one === "零" ? "0" : "2"));
  return plain
    .replace(/./g, (character) => (HAN_DIGITS.includes(character) ? String(HAN_DIGITS.indexOf(character)) : character))
    .replace(/(?<!\d)(?=[十百千])/g, "1")
    .replaceAll(" ", "零");
}

function powerOf(unit: string): number {
  return POWERS[UNITS.findIndex((forms) => forms.includes(unit))] ?? 0;
}

/** A unit multiplies all the smaller terms before it, so 1億2千万 is 1億 + (2千)万. It stops where a unit comes again. */
function sum(written: string): { value: number; length: number } {
  const terms: { value: number; power: number }[] = [];
  const total = (some: typeof terms) => some.reduce((all, { value }) => all + value, 0);
  let lastDigitsAt = 0;
  for (const { 0: token, index } of written.matchAll(TOKEN)) {
    if (/\d/.test(token)) {
      terms.push({ value: Number(token.replaceAll(",", "")), power: 0 });
      lastDigitsAt = index;
      continue;
    }
    const power = powerOf(token);
    const smaller = terms.splice(terms.findLastIndex((term) => term.power >= power) + 1);
    if (terms.at(-1)?.power === power) return { value: total(terms), length: lastDigitsAt };
    const count = smaller.length > 0 ? total(smaller) : 1;
    terms.push({ value: Number((count * 10 ** power).toPrecision(15)), power });
  }
  return { value: total(terms), length: written.length };
}
