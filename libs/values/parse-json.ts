import { lazyPackage } from "../package/lazy.ts";

const lossless = lazyPackage<typeof import("lossless-json")>("lossless-json");

/** Sixteen digits where a value may begin. Every shorter integer is safe. */
const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16}/;

function parseNumber(text: string): number | string {
  const number = Number(text);
  return Number.isSafeInteger(number) || /[.e]/i.test(text) ? number : text;
}

/** For crawled JSON: as `JSON.parse`, but an integer beyond ±(2^53 − 1) comes as its digits, in a string. */
export function parseJson(text: string): unknown {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  return lossless().parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}
