import { LRUCache } from "lru-cache";
import { CreelError } from "../../util/errors.ts";

/** Tried for a word that neither the page's language nor English has. */
export const WIDELY_USED = "de fr es it pt nl sv da nb fi pl cs sk hr hu ro ru uk bg el tr id ar he hi th".split(" ");

/** Intl's objects are slow to make, so what is learnt from them is kept for each language. */
export function byTag<Value extends object>(make: (tag: string) => Value): (tag: string) => Value {
  const cache = new LRUCache<string, Value>({ max: 200, memoMethod: make });
  return (tag) => cache.memo(tag);
}

const tagsFor = byTag((locale) => {
  try {
    return Intl.NumberFormat.supportedLocalesOf(locale.trim().replaceAll("_", "-"));
  } catch {
    return [];
  }
});

/** The tag in Intl's form, if Intl knows the language. It would answer for an unknown one with this machine's own. */
export function supportedTag(locale: string): string | undefined {
  // A slice of the page, kept as a key, would keep the whole page alive.
  return tagsFor(structuredClone(locale))[0];
}

export function unknownLocale(locale: string): CreelError {
  return new CreelError(`"${locale}" is not a known locale. Give a language tag such as "en-GB" or "de-CH".`);
}

/** Writes the digits of any script as 0 to 9, and drops the invisible marks that set the direction of writing. */
export function withPlainDigits(text: string): string {
  return text.replace(/\p{Cf}/gu, "").replace(/[^\P{Nd}0-9]/gu, digitValue);
}

/** Unicode keeps each script's digits in a row, from zero to nine. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let offset = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(code - offset - 1))) offset++;
  return String(offset % 10);
}
