import { lazyPackage } from "./lazy-package.ts";

const lossless = lazyPackage<typeof import("lossless-json")>("lossless-json");

/** Every shorter integer is safe. Spelt out, it lets V8 skip through a text ten times faster than `\d{16}` does. */
const SIXTEEN_DIGITS = new RegExp("\\d".repeat(16));
/** The same where a value may begin, and so not in a fraction or a quoted id. */
const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;

function parseNumber(text: string): number | string {
  const number = Number(text);
  return Number.isSafeInteger(number) || /[.e]/i.test(text) ? number : text;
}

/** For crawled JSON: as `JSON.parse`, but an integer beyond ±(2^53 − 1) comes as its digits, in a string. */
export function parseJson(text: string): unknown {
  if (!SIXTEEN_DIGITS.test(text) || !LONG_INTEGER.test(text)) return JSON.parse(text);
  return lossless().parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}
