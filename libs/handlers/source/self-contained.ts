import type { Bundle } from "./bundle.ts";

const CLOCK_OR_CHANCE = /\bDate\b(?!\s*\(\s*[^\s)]|\.(?:parse|UTC)\b)|\bMath\.random\b|\b(?:Temporal|DateTimeFormat)\b/;
const OUTSIDE = /(?<![\w.])(?:process|performance|crypto|globalThis)\s*[.[]|\b_*require\s*\(|\bimport\s*\(/;
const IMPORT = /^import\b[^;]*?"([^"]+)";?$/gm;
const OWN_MODULE = /\/dist\/(?:apps\/library\/index|libs\/builtin\/\w+)\.js$|^node:(?:module|url|path|querystring)$/;

/**
 * Whether all that a source's handlers can read is their page and the code that its version covers. A source that
 * names the clock, chance, the environment, a file or a package may give another result for the same page tomorrow.
 */
export function isSelfContained({ code }: Pick<Bundle, "code">): boolean {
  if (CLOCK_OR_CHANCE.test(code) || OUTSIDE.test(code)) return false;
  return Array.from(code.matchAll(IMPORT)).every(([, specifier = ""]) => OWN_MODULE.test(specifier));
}
