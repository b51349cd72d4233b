/** Reads Content Signals, the IETF's AI preferences, the TDM Reservation Protocol and `noai`. */
import { lazyPackage } from "../util/lazy-package.ts";
import { mediaTypeOf } from "./media-type.ts";
import { robotsDirectives } from "./robots-tags.ts";
import { combineUsage, ROBOTS_USAGE, type Usage, type Use } from "./usage.ts";

const structuredHeaders = lazyPackage<typeof import("structured-headers")>("structured-headers");

const SIGNAL = /(?<![\w-])(search|ai-input|ai-train)\s*=\s*(yes|no)(?![\w-])/g;
const USE_BY_LABEL: Record<string, Use> = { search: "search", "ai-use": "ai-input", "train-ai": "ai-train" };
const MAX_POLICY_LENGTH = 2048;

export function parseContentSignal(value = ""): Usage {
  const signals = value.toLowerCase().matchAll(SIGNAL);
  return combineUsage(Array.from(signals, ([, use = "", answer]) => ({ [use]: answer === "yes" })));
}

export function toContentSignal(usage: Usage): string {
  return Object.entries(usage)
    .map(([use, isAllowed]) => `${use}=${isAllowed ? "yes" : "no"}`)
    .join(",");
}

/** A structured dictionary, which by its specification says nothing at all where it is malformed. */
export function parseContentUsage(value = ""): Usage {
  if (!value) return {};
  const { parseDictionary, Token, ParseError } = structuredHeaders();
  try {
    const dictionary = parseDictionary(value);
    const said = Object.entries(USE_BY_LABEL).map(([label, use]): Usage => {
      const [answer] = dictionary.get(label) ?? [];
      return answer instanceof Token && /^[yn]$/.test(String(answer)) ? { [use]: String(answer) === "y" } : {};
    });
    return combineUsage(said);
  } catch (error) {
    if (error instanceof ParseError) return {};
    throw error;
  }
}

export interface Statements {
  url: string;
  headers: Record<string, string>;
  /** The names and contents of its meta tags. */
  metas: [string, string][];
  userAgent: string;
}

/** A meta tag supersedes the header. */
function tdmReservation({ url, headers, metas }: Statements): Usage {
  const said = (name: string) => [
    ...metas.flatMap(([found, content]) => (found === name ? content : [])),
    headers[name] ?? "",
  ];
  // A header that was sent twice has been joined.
  const values = said("tdm-reservation").flatMap((value) => value.split(","));
  const reservation = values.map((value) => value.trim()).find((value) => value === "0" || value === "1");
  if (reservation !== "1") return reservation ? { tdm: true } : {};
  const written = said("tdm-policy").find(Boolean);
  const policy = written && URL.parse(written, url)?.href;
  return { tdm: false, ...(policy && policy.length <= MAX_POLICY_LENGTH && { "tdm-policy": policy }) };
}

/** Undefined where the site says nothing. */
export function usageOf(statements: Statements): Usage | undefined {
  const { headers, metas, userAgent } = statements;
  const directives = robotsDirectives(userAgent, headers["x-robots-tag"] ?? "", metas);
  const refusesAi =
    directives.includes("noai") || (directives.includes("noimageai") && mediaTypeOf(headers).startsWith("image/"));
  const preferences = combineUsage([
    parseContentSignal(headers[ROBOTS_USAGE]),
    parseContentSignal(headers["content-signal"]),
    parseContentUsage(headers["content-usage"]),
    refusesAi ? { "ai-input": false, "ai-train": false } : {},
  ]);
  const usage = { ...preferences, ...tdmReservation(statements) };
  return Object.keys(usage).length > 0 ? usage : undefined;
}
