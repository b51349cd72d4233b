import { CreelError } from "../../util/errors.ts";

/** The tag in Intl's form, if Intl knows the language. It would answer for an unknown one with this machine's own. */
export function supportedTag(locale: string): string | undefined {
  try {
    return Intl.NumberFormat.supportedLocalesOf(locale.trim().replaceAll("_", "-"))[0];
  } catch {
    return undefined;
  }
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
