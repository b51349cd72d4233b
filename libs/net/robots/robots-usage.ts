/** The `Content-Signal` and `Content-Usage` lines of a robots.txt. */
import { combineUsage, type Usage } from "../../model/usage.ts";
import { parseContentSignal, parseContentUsage } from "../../model/usage-signals.ts";
import { normalisePath, ruleFinder } from "./robots-patterns.ts";

const PARSERS = { "content-signal": parseContentSignal, "content-usage": parseContentUsage };

export type UsageLine = [field: keyof typeof PARSERS, value: string];

/** Takes a normalised path. Of each field the longest matching pattern counts, and lines with one pattern combine. */
export function usageMatcher(lines: UsageLine[]): (path: string) => Usage {
  const finders = Object.entries(PARSERS).map(([wanted, parse]) => {
    const byPattern = new Map<string, Usage>();
    for (const [, value] of lines.filter(([field]) => field === wanted)) {
      const [, written = "", said = ""] = /^(\/[^ \t]*)?[ \t]*(.*)$/.exec(value) ?? [];
      const pattern = normalisePath(written);
      byPattern.set(pattern, combineUsage([byPattern.get(pattern) ?? {}, parse(said)]));
    }
    return ruleFinder(Array.from(byPattern, ([pattern, usage]) => ({ allow: true, pattern, usage })));
  });
  return (path) => combineUsage(finders.map((find) => find(path)?.usage ?? {}));
}
