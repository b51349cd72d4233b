import { matchesWildcard, wildcardOf } from "../util/wildcards.ts";

/** A glob or a RegExp, in a form that can be stored. */
export type Pattern = { glob: string } | { source: string; flags: string };

export type UrlTest = (url: string) => boolean;

function expandBraces(glob: string): string[] {
  const group = /\{([^{}]*,[^{}]*)\}/.exec(glob);
  if (!group?.[1]) return [glob];
  const [before, after] = [glob.slice(0, group.index), glob.slice(group.index + group[0].length)];
  return group[1].split(",").flatMap((choice) => expandBraces(before + choice + after));
}

function globTest(glob: string): UrlTest {
  const wildcard = wildcardOf(glob.split("*"));
  return (url) => matchesWildcard(wildcard, url);
}

function matchesAny(patterns: readonly Pattern[]): UrlTest {
  const tests = patterns.flatMap((pattern) => {
    if ("glob" in pattern) return expandBraces(pattern.glob).map(globTest);
    const expression = new RegExp(pattern.source, pattern.flags.replace(/[gy]/g, ""));
    return [(url: string) => expression.test(url)];
  });
  return (url) => tests.some((test) => test(url));
}

export class UrlFilter {
  readonly excludes: UrlTest;
  readonly includes: UrlTest;

  constructor({ include = [], exclude = [] }: { include?: Pattern[]; exclude?: Pattern[] }) {
    this.excludes = matchesAny(exclude);
    this.includes = include.length ? matchesAny(include) : () => true;
  }
}
