/** Tells a currency from other words beside a number, by what Intl knows. */
import { byTag } from "./locale.ts";

/** A sign such as `$` or `US$`, or a word that may be a currency, such as `kr.`, `S/.` or `руб`. */
export const CURRENCY_LIKE = String.raw`(?:[A-Z]{0,3}\p{Sc}[A-Z]{0,2}|\p{L}[\p{L}\p{M}./]{0,7})`;

const symbolsOf = byTag((tag) => {
  const words = new Set<string>();
  const names = new Intl.DisplayNames(tag, { type: "currency" });
  for (const currency of Intl.supportedValuesOf("currency")) {
    const format = new Intl.NumberFormat(tag, { style: "currency", currency, currencyDisplay: "narrowSymbol" });
    const symbol = format.formatToParts(1).find(({ type }) => type === "currency")?.value ?? currency;
    const letters = bare(symbol);
    words.add(currency).add(letters);
    // "Lei" is lei, but "km" is not the KM of Bosnia.
    if (/^\p{Ll}/u.test(letters)) words.add(letters.toUpperCase()).add(capitalised(letters));
  }
  for (const currency of ["USD", "EUR"]) {
    const name = (names.of(currency) ?? currency).split(/[ -]/).at(-1)?.toLowerCase() ?? "";
    for (const form of [name, `${name}s`]) words.add(form).add(capitalised(form));
  }
  return words;
});

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

function bare(word: string): string {
  return word.replace(/[./]/g, "");
}

export function isCurrency(word: string | undefined, tag: () => string | undefined): boolean {
  if (!word) return false;
  if (/\p{Sc}|^[円元圓원]|^\p{Lu}\/\.?$/u.test(word)) return true;
  const letters = bare(word);
  // Many units, such as m and L, are some country's symbol.
  if (letters.length === 1) return letters === "R" || (/^\p{Lu}/u.test(word) && word.endsWith("."));
  return symbolsOf("en").has(letters) || symbolsOf(tag() ?? "en").has(letters);
}
