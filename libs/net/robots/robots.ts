import { productToken } from "../../model/robots-tags.ts";
import type { Usage } from "../../model/usage.ts";
import { LONGEST_WAIT_MS } from "../retry-after.ts";
import { normalisePath, type PathRule, ruleFinder } from "./robots-patterns.ts";
import { type UsageLine, usageMatcher } from "./robots-usage.ts";

/** What lies beyond this is ignored. RFC 9309 asks for at least 500 KiB. */
export const ROBOTS_MAX_BYTES = 512 * 1024;

/** What one robots.txt says to one crawler. */
export interface RobotsRules {
  /** Takes an absolute URL, and looks only at its path and query. */
  allows(url: string): boolean;
  usageOf(url: string): Usage;
  /** 0 where there is none. */
  crawlDelayMs: number;
  /** Distinct and as written, so possibly relative to the robots.txt. */
  sitemaps: string[];
}

/** All the groups that name one agent, merged. */
interface Group {
  rules: PathRule[];
  usage: UsageLine[];
  crawlDelayMs: number;
}

/** Each field with its common misspellings, which the RFC lets a crawler accept. */
const FIELDS = [
  ["user-agent", /^user[-_ ]?agent$/i],
  ["allow", /^allow$/i],
  ["disallow", /^diss?all?ow$/i],
  ["crawl-delay", /^crawl[-_ ]?delay$/i],
  ["content-signal", /^content-signals?$/i],
  ["content-usage", /^content-usage$/i],
  ["sitemap", /^site-?map$/i],
] as const;

type Field = (typeof FIELDS)[number][0];

/**
 * Reads a robots.txt by RFC 9309, for the first token of the `User-Agent` header.
 *
 * The RFC lets only a rule end a run of `User-agent` lines, so in `User-agent: a`, `Crawl-delay: 5`, `User-agent: b`,
 * `Disallow: /` the rule binds both agents. The delay binds the agents straight above it, here `a` alone.
 * So does a line on usage, and one that is above all groups binds every agent.
 */
export function parseRobots(bytes: Uint8Array, userAgent: string): RobotsRules {
  const ownToken = productToken(userAgent);
  const groups = new Map<string, Group>();
  const sitemaps = new Set<string>();
  const ruled = new Set<Group>();
  const delayed = new Set<Group>();
  const usageForAll: UsageLine[] = [];
  let hasAgents = false;
  let previous: Field | undefined;
  let hasRules = false;

  for (const [field, value] of recordsOf(bytes)) {
    if (field === "sitemap") {
      if (value) sitemaps.add(Buffer.from(value, "latin1").toString());
      continue;
    }
    if (field === "user-agent") {
      if (hasRules) ruled.clear();
      if (previous !== "user-agent") delayed.clear();
      hasRules = false;
      hasAgents = true;
      const token = productToken(value);
      if (token && (token === ownToken || token === "*")) {
        const group = groups.get(token) ?? { rules: [], usage: [], crawlDelayMs: 0 };
        groups.set(token, group);
        ruled.add(group);
        delayed.add(group);
      }
    } else if (field === "crawl-delay") {
      for (const group of delayed) group.crawlDelayMs = Math.max(group.crawlDelayMs, delayMs(value));
    } else if (field === "content-signal" || field === "content-usage") {
      if (!hasAgents) usageForAll.push([field, value]);
      for (const group of delayed) group.usage.push([field, value]);
    } else {
      hasRules = true;
      if (value) for (const group of ruled) group.rules.push({ allow: field === "allow", pattern: value });
    }
    previous = field;
  }

  const group = groups.get(ownToken) ?? groups.get("*");
  const ruleFor = ruleFinder(group?.rules ?? []);
  const usageLines = [...usageForAll, ...(group?.usage ?? [])];
  const usageAt = usageLines.length > 0 ? usageMatcher(usageLines) : null;
  return {
    allows(url) {
      if (!group?.rules.length) return true;
      const path = normalisePath(pathAndQuery(url));
      return path === "/robots.txt" || (ruleFor(path)?.allow ?? true);
    },
    usageOf: (url) => usageAt?.(normalisePath(pathAndQuery(url))) ?? {},
    crawlDelayMs: group?.crawlDelayMs ?? 0,
    sitemaps: [...sitemaps],
  };
}

function* recordsOf(bytes: Uint8Array): Iterable<[Field, string]> {
  // Paths are compared as octets, so bytes that are not UTF-8 must come through unchanged.
  const octets = Buffer.from(bytes.subarray(0, ROBOTS_MAX_BYTES)).toString("latin1");
  const lines = octets.replace(/^\xEF\xBB\xBF/, "").split(/[\r\n]/);
  // Cut short, `Allow: /public` would read `Allow: /`.
  if (bytes.length >= ROBOTS_MAX_BYTES) lines.pop();

  for (const line of lines) {
    const record = trimBlanks(line.split("#", 1)[0] ?? "");
    // Two words with no colon between them are taken as if they had one.
    const [, name = "", value = ""] = /^([^:]*):(.*)$/.exec(record) ?? /^(\S+)[ \t]+(\S+)$/.exec(record) ?? [];
    const field = FIELDS.find(([, spelling]) => spelling.test(name.trim()));
    if (field) yield [field[0], trimBlanks(value)];
  }
}

/** `trim` would also take the octet A0, with which a UTF-8 character such as "à" ends. */
function trimBlanks(octets: string): string {
  return /[^\0- ](?:.*[^\0- ])?/.exec(octets)?.[0] ?? "";
}

function delayMs(seconds: string): number {
  if (!/^(?:\d+(?:\.\d*)?|\.\d+)$/.test(seconds)) return 0;
  return Math.min(Math.round(Number(seconds) * 1000), LONGEST_WAIT_MS);
}

/** `pathname + search` would lose the question mark of an empty query, which `Disallow: /*?` matches. */
function pathAndQuery(url: string): string {
  const { href, protocol } = new URL(url);
  const fragmentAt = href.indexOf("#");
  return href.slice(href.indexOf("/", `${protocol}//`.length), fragmentAt < 0 ? undefined : fragmentAt);
}
