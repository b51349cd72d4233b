import { matchesWildcard, type Wildcard, wildcardOf } from "../../util/wildcards.ts";

export interface PathRule {
  allow: boolean;
  /** As robots.txt has it, one character an octet. */
  pattern: string;
}

interface CompiledRule<Rule = PathRule> extends Wildcard {
  rule: Rule;
  /** The higher rank wins: the longer pattern, then allow over disallow. */
  rank: number;
}

const KEY_LENGTH = 4;

/** Characters that mean the same escaped or not. The delimiters `/?&=+` do not, and stay as they are written. */
const PLAIN = /[\w.~:@[\]!'(),;*$-]/;
const ESCAPE_OR_UNSAFE = /%[0-9a-f]{2}|[^\w.~:@[\]!'(),;*$/?&=+%-]/gi;

/** Gives every way to percent-encode a path one spelling (RFC 9309, section 2.2.2). */
export function normalisePath(octets: string): string {
  return octets.replace(ESCAPE_OR_UNSAFE, (found) => {
    const octet = found.length === 1 ? found.charCodeAt(0) : Number.parseInt(found.slice(1), 16);
    const character = String.fromCharCode(octet);
    return PLAIN.test(character) ? character : `%${octet.toString(16).toUpperCase().padStart(2, "0")}`;
  });
}

/**
 * Finds the rule that decides on a normalised path. Each rule is filed under a few characters that any path it
 * matches must hold, so that a path meets a handful of rules, however many there are.
 */
export function ruleFinder<Rule extends PathRule>(rules: Rule[]): (path: string) => Rule | undefined {
  const shelves = new Map<string, CompiledRule<Rule>[]>();
  for (const rule of rules.flatMap(compile).sort((a, b) => b.rank - a.rank)) {
    const key = rarestKey(rule, shelves);
    const shelf = shelves.get(key);
    if (shelf) shelf.push(rule);
    else shelves.set(key, [rule]);
  }

  return (path) => {
    const candidates = new Set([shelves.get("")]);
    for (let at = 0; at + KEY_LENGTH <= path.length; at++) candidates.add(shelves.get(path.slice(at, at + KEY_LENGTH)));
    let best: CompiledRule<Rule> | undefined;
    for (const shelf of candidates) {
      const found = shelf?.find((rule) => matchesWildcard(rule, path));
      if (found && found.rank > (best?.rank ?? 0)) best = found;
    }
    return best?.rule;
  };
}

function compile<Rule extends PathRule>(rule: Rule): CompiledRule<Rule>[] {
  const { allow, pattern } = rule;
  const rank = normalisePath(pattern).length * 2 + (allow ? 1 : 0);
  return spellingsOf(pattern).map((spelling) => {
    const anchored = spelling.endsWith("$") ? spelling.slice(0, -1) : `${spelling}*`;
    return { rule, rank, ...wildcardOf(anchored.split("*").map(normalisePath)) };
  });
}

/** In a query a slash delimits nothing, so `?to=/a` and `?to=%2Fa` are one rule. */
function spellingsOf(pattern: string): string[] {
  const queryAt = pattern.indexOf("?");
  if (queryAt < 0) return [pattern];
  const spelled = (slash: string) => pattern.slice(0, queryAt) + pattern.slice(queryAt).replace(/\/|%2f/gi, slash);
  return [...new Set([pattern, spelled("/"), spelled("%2F")])];
}

/** The empty key, which every path holds, is for a rule with no run of characters that is long enough. */
function rarestKey({ head, middle, tail }: CompiledRule, shelves: Map<string, CompiledRule[]>): string {
  let rarest = "";
  let fewest = Number.POSITIVE_INFINITY;
  for (const piece of [tail ?? "", ...middle, head]) {
    for (let at = piece.length - KEY_LENGTH; at >= 0 && fewest > 0; at--) {
      const key = piece.slice(at, at + KEY_LENGTH);
      const filed = shelves.get(key)?.length ?? 0;
      if (filed < fewest) [rarest, fewest] = [key, filed];
    }
  }
  return rarest;
}
